import DOMPurify from "dompurify";
import { Marked, type Token } from "marked";
import { useMemo } from "preact/hooks";

/** Some Markdown takes quadratic time to parse, so longer text is shown as it is. */
const MAX_LENGTH = 30_000;

const escaped = (text: string) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const marked = new Marked({
  // HTML is never recognised, so it shows as the text that it is.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    // Fetching an image would send its URL, and whatever a model put in it, to a stranger.
    image: ({ text }) => `<em>[image${text && ": "}${escaped(text)}]</em>`,
    checkbox: ({ checked }) => (checked ? "☑ " : "☐ "),
  },
});

const POLICY = {
  ALLOWED_TAGS:
    "p br hr h1 h2 h3 h4 h5 h6 a em strong del code pre blockquote ul ol li table thead tbody tr th td".split(
      " ",
    ),
  ALLOWED_ATTR: ["href", "align", "start"],
  ADD_URI_SAFE_ATTR: ["align", "start"],
  ALLOWED_URI_REGEXP: /^https?:\/\//i,
};

DOMPurify.addHook("afterSanitizeAttributes", (node) => {
  if (!node.hasAttribute("href")) return;
  node.setAttribute("target", "_blank");
  node.setAttribute("rel", "noopener noreferrer");
  node.setAttribute("title", node.getAttribute("href") as string);
});

function blocksOf(text: string): Token[] | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  try {
    return marked.lexer(text).filter(({ type }) => type !== "space" && type !== "def");
  } catch {
    // Thousands of nested quotes overflow the lexer's stack.
    return undefined;
  }
}

/** While a reply streams, only its last block changes, so only that one is drawn again. */
function Block({ token }: { token: Token }) {
  const html = useMemo(() => {
    try {
      return DOMPurify.sanitize(marked.parser([token]), POLICY);
    } catch {
      return escaped(token.raw);
    }
  }, [token.raw]);
  return <div dangerouslySetInnerHTML={{ __html: html }} />;
}

/** Untrusted Markdown: no HTML, no images, and only web links. */
export function Markdown({ text }: { text: string }) {
  const blocks = useMemo(() => blocksOf(text), [text]);
  return (
    <div class={blocks ? "prose" : "prose plain"}>
      {blocks?.map((token, index) => <Block key={index} token={token} />) ?? text}
    </div>
  );
}
