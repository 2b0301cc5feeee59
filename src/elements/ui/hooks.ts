import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";

export const isRunning = ({ status }: ThreadState): boolean => status.startsWith("running");

/** A thread's state, at most once a frame however fast the model streams. */
export function useThreadState(thread: Thread): ThreadState | undefined {
  const [state, setState] = useState<ThreadState>();
  useLayoutEffect(() => {
    let frame = 0;
    let latest: ThreadState | undefined;
    const show = () => {
      cancelAnimationFrame(frame);
      frame = 0;
      // Another handle for the same thread has yet to read the journal that is on show.
      setState((shown) => (shown && latest?.status === "loading" && !latest.connection ? shown : latest));
    };
    const unsubscribe = thread.subscribe((next) => {
      const isUrgent = next.status !== latest?.status || next.pending !== latest.pending;
      latest = next;
      // A hidden tab has no frames.
      if (isUrgent) show();
      else frame ||= requestAnimationFrame(show);
    });
    return () => {
      unsubscribe();
      cancelAnimationFrame(frame);
    };
  }, [thread]);
  return state;
}

/** Gives `action` in a form that does nothing while an earlier call is under way, and says whether one is. */
export function useOnce<Args extends unknown[]>(
  action: (...args: Args) => Promise<unknown>,
): [act: (...args: Args) => Promise<void>, busy: boolean] {
  // A ref as well as state, since a second call may come before the next render.
  const underWay = useRef(false);
  const [busy, setBusy] = useState(false);
  async function act(...args: Args) {
    if (underWay.current) return;
    underWay.current = true;
    setBusy(true);
    try {
      await action(...args);
    } finally {
      underWay.current = false;
      setBusy(false);
    }
  }
  return [act, busy];
}

/** What `load` gives or throws. It is asked again when `inputs` change, and a late answer is dropped. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[]): { value?: T; error?: unknown } {
  const [outcome, setOutcome] = useState({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setOutcome({ value }),
      (error) => wanted && setOutcome({ error }),
    );
    return () => {
      wanted = false;
    };
  }, inputs);
  return outcome;
}

/** The time, anew each second while `ticking`. */
export function useNow(ticking = true): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => tick(Date.now()), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}

/** Handlers for an element that takes dropped files, and whether some are being dragged over it. */
export function useFileDrop(onDrop: ((files: File[]) => void) | false) {
  const [dragging, setDragging] = useState(false);
  function handle(event: DragEvent) {
    if (!onDrop || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover");
    if (event.type === "drop") onDrop([...event.dataTransfer.files]);
  }
  return [{ onDragOver: handle, onDragLeave: handle, onDrop: handle }, dragging] as const;
}
