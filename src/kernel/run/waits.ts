// The events that end a wait, or a question that has expired.

import type { History } from "../fold/history.ts";
import type { Entry } from "../fold/recorded.ts";
import type { RunRecord } from "../fold/run-record.ts";
import { signalFor } from "../time/due.ts";

/** For all that is over by now in these runs and jobs. Each signal ends one wait. */
export function waitEnds(
  history: History,
  now: number,
  ...records: Pick<RunRecord, "waiting" | "asking">[]
): Entry[] {
  const signals = new Set(history.signals.values());
  const ends: Entry[] = [];
  for (const { waiting, asking } of records) {
    for (const wait of waiting.values()) {
      const { id, agent, scope, job, until = Infinity } = wait;
      const signal = signalFor(signals, wait);
      if (signal) signals.delete(signal);
      if (signal || until <= now)
        ends.push({ type: "wait_end", agent, scope, job, id, signalId: signal?.id, data: signal?.data });
    }
    for (const { id, agent, scope, job, expiresAt = Infinity } of asking.values()) {
      if (expiresAt <= now)
        ends.push({ type: "decision", agent, scope, job, decision: { id, action: "reject" }, expired: true });
    }
  }
  return ends;
}
