import { useEffect, useState } from "preact/hooks";
import type { Thread, ThreadState } from "sele";

/** A thread's state, at most once a frame however fast the model streams. This is all the glue that a UI needs. */
export function useThread(thread: Thread): ThreadState {
  const [state, setState] = useState(thread.state);
  useEffect(() => {
    let frame = 0;
    const unsubscribe = thread.subscribe(() => {
      frame ||= requestAnimationFrame(() => {
        frame = 0;
        // A new handle, after a change of model, has yet to read the journal that is already on show.
        const { status, connection } = thread.state;
        if (status !== "loading" || connection) setState(thread.state);
      });
    });
    return () => {
      unsubscribe();
      cancelAnimationFrame(frame);
    };
  }, [thread]);
  return state;
}

export const isRunning = ({ status }: ThreadState): boolean => status.startsWith("running");
