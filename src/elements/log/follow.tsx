/** @jsxImportSource preact */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useChat } from "../context.ts";
import { IconButton } from "../ui/controls.tsx";

/** In pixels. Within this of the end, the reader is at the end. */
const NEAR = 48;

interface Props {
  /** The column goes to its end, and follows again, whenever this changes. */
  returnOn: unknown;
  children: ComponentChildren;
}

/** A scrolling column that follows its content as it grows, until the reader scrolls up or opens something. */
export function Follow({ returnOn, children }: Props) {
  const { t } = useChat();
  const scroller = useRef<HTMLElement>(null);
  const following = useRef(true);
  const [away, setAway] = useState(false);

  function toEnd() {
    following.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }

  useLayoutEffect(toEnd, [returnOn]);
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const atEnd = () => element.scrollHeight - element.scrollTop - element.clientHeight < NEAR;
    let [top, height] = [0, 0];
    element.addEventListener("scroll", () => {
      // Content that shrinks moves the position up too, and that is not the reader's doing.
      if (atEnd()) following.current = true;
      else if (element.scrollTop < top && element.scrollHeight >= height) following.current = false;
      [top, height] = [element.scrollTop, element.scrollHeight];
      setAway(!following.current);
    });
    // Opening something stops the following, unless all of it is in view afterwards.
    element.addEventListener("click", ({ target }) => {
      if (!(target as Element).closest("[aria-expanded]")) return;
      following.current = false;
      requestAnimationFrame(() => (following.current = atEnd()));
    });
    const observer = new ResizeObserver(() => (following.current ? toEnd() : setAway(!atEnd())));
    for (const each of [element, ...element.children]) observer.observe(each);
    return () => observer.disconnect();
  }, []);

  return (
    <div class="follow">
      <section
        ref={scroller}
        class="scroller"
        part="conversation"
        aria-label={t("conversation")}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
        tabIndex={0}
      >
        <div class="column" part="column">
          {children}
        </div>
      </section>
      {away && <IconButton icon="down" label={t("latest")} class="to-end" onClick={toEnd} />}
    </div>
  );
}
