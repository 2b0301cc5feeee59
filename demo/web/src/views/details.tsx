// The panel beside a thread: `<sele-inspector>`, with a tab and a form of this page's own.
import { useEffect, useState } from "preact/hooks";
import type { Thread } from "sele";
import { usePage } from "../page.ts";
import type { Subject } from "../program/program.ts";
import { IconButton } from "../ui/icon.tsx";
import { lazy } from "../ui/lazy.tsx";

const CodePanel = lazy(async () => (await import("../program/code-panel.tsx")).CodePanel);

const TABS = ["Code"];

interface Props {
  thread: Thread;
  /** Absent until the thread has begun. */
  title?: string;
  subject: Subject;
  /** Its token counts are a script's. */
  estimated: boolean;
}

export function Details({ thread, title, subject, estimated }: Props) {
  const { report } = usePage();
  const [tab, setTab] = useState<string>();
  const [loaded, setLoaded] = useState(false);
  useEffect(() => void import("sele/inspector").then(() => setLoaded(true), report), []);

  function rename(event: Event) {
    event.preventDefault();
    const typed = String(new FormData(event.target as HTMLFormElement).get("title")).trim();
    if (typed) thread.update({ title: typed }).catch(report);
  }

  return (
    // On a narrow screen this is a popover, which gives it Escape, a backdrop and its place in the tab order.
    <aside id="inspector" class="inspector" data-tab={tab} popover="auto" aria-label="Thread details">
      {loaded && (
        <sele-inspector
          thread={thread}
          tabs={TABS}
          ontabchange={({ currentTarget }) => setTab(currentTarget.tab)}
        >
          <div slot="head" class="when-inspector-hides">
            <IconButton
              icon="close"
              label="Close details"
              onClick={() => document.getElementById("inspector")?.hidePopover()}
            />
          </div>
          {title && (
            <form slot="overview" class="rename" onSubmit={rename}>
              <label class="field">
                <span>Title</span>
                <input key={title} type="text" name="title" required maxLength={80} defaultValue={title} />
              </label>
              <button type="submit" class="button">
                Rename
              </button>
            </form>
          )}
          {estimated && (
            <p slot="overview" class="footnote">
              Tokens are estimated from the script's text.
            </p>
          )}
          <div slot="Code">{tab === "Code" && <CodePanel subject={subject} />}</div>
        </sele-inspector>
      )}
    </aside>
  );
}
