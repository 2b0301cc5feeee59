import { useEffect, useMemo, useState } from "preact/hooks";
import type { DurableEvent } from "sele";

/** The milliseconds that a thread has spent running, without its waits for a person or a reload. */
export function useElapsed(events: readonly DurableEvent[], running: boolean): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = running ? setInterval(() => tick(Date.now()), 100) : undefined;
    return () => clearInterval(timer);
  }, [running]);

  const recorded = useMemo(() => {
    let total = 0;
    let since: number | undefined;
    for (const { type, time } of events) {
      if (type === "run_start" || type === "run_resume") since = time;
      else if (since !== undefined && type !== "decision" && type !== "file") {
        total += time - since;
        since = type.startsWith("run_") ? undefined : time;
      }
    }
    return total;
  }, [events]);
  return recorded + (running ? Math.max(0, Date.now() - (events.at(-1)?.time ?? Date.now())) : 0);
}
