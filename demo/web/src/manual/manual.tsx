// The manual, from the repository's own Markdown, so that it comes with the page wherever that is hosted.
import { Marked } from "marked";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { usePage } from "../page.ts";
import styles from "../styles/manual.css?inline";
import { adopt } from "../ui/adopt.ts";
import { TopBar } from "../views/top-bar.tsx";

adopt(styles);

const ROOT = "../../../../";
const PAGES = import.meta.glob<string>(["../../../../docs/**/*.md", "../../../../{README,CHANGELOG}.md"], {
  query: "?raw",
  import: "default",
});

/** As GitHub makes it, since that is what the pages' links go by. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

/** Only the manual's own pages get here, so its HTML can be trusted. */
function toHtml(markdown: string, path: string): string {
  const marked = new Marked({
    renderer: {
      heading({ tokens, depth, text }) {
        return `<h${depth} id="at-${anchorOf(text)}">${this.parser.parseInline(tokens)}</h${depth}>`;
      },
      link({ href, tokens }) {
        const text = this.parser.parseInline(tokens);
        const { protocol, pathname, hash } = new URL(href, `file:///${path}`);
        if (protocol !== "file:") return false;
        const manual = pathname.slice(1);
        // A link to the source has nowhere to go from here.
        if (!PAGES[ROOT + manual]) return text;
        return `<a href="#${new URLSearchParams({ manual, ...(hash && { at: hash.slice(1) }) })}">${text}</a>`;
      },
      image: () => "",
    },
  });
  // What scrolls sideways must take the focus.
  return marked.parse(markdown, { async: false }).replace(/<(pre|table)>/g, '<$1 tabindex="0">');
}

export function Manual({ path, heading }: { path: string; heading?: string }) {
  const { report } = usePage();
  const [shown, setShown] = useState({ path, html: "" });
  useEffect(() => {
    let wanted = true;
    const load = PAGES[ROOT + path] ?? (async () => "# The manual has no such page");
    load().then((markdown) => wanted && setShown({ path, html: toHtml(markdown, path) }), report);
    return () => {
      wanted = false;
    };
  }, [path]);
  useLayoutEffect(() => document.getElementById(`at-${heading}`)?.scrollIntoView(), [shown, heading]);

  const contents = (
    <a class="button quiet" href="#manual=README.md">
      All pages
    </a>
  );
  return (
    <main class="view">
      <TopBar title="Manual" actions={contents}>
        <strong>Manual</strong>
      </TopBar>
      <div class="scroller" key={shown.path}>
        <article class="column manual" dangerouslySetInnerHTML={{ __html: shown.html }} />
      </div>
    </main>
  );
}
