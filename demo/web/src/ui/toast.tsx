import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./icon.tsx";
import { Notice } from "./notice.tsx";

const SHOWN_FOR = 10_000;

/** An error that has no better place. It is a popover, since nothing else can lie over an open drawer. */
export function Toast({ text, onDismiss }: { text: string; onDismiss(): void }) {
  const toast = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => toast.current?.showPopover(), []);
  useEffect(() => {
    // It stays while it is being read, and has nothing to say about another view.
    const timer = setInterval(
      () => toast.current?.matches(":hover, :focus-within") || onDismiss(),
      SHOWN_FOR,
    );
    addEventListener("hashchange", onDismiss);
    return () => {
      clearInterval(timer);
      removeEventListener("hashchange", onDismiss);
    };
  }, []);
  return (
    <div ref={toast} class="toast" popover="manual">
      <Notice tone="error" title="Something went wrong">
        {text}
      </Notice>
      <IconButton icon="close" label="Dismiss" onClick={onDismiss} />
    </div>
  );
}
