// What a rewind cannot take back, for a UI to show beforehand.

import type { ThreadState } from "../kernel/contracts/state.ts";
import { firstDropped } from "../kernel/fold/cut.ts";
import { type Fact, factsLost } from "../kernel/fold/facts.ts";
import { standingEvents } from "../kernel/fold/kept.ts";

/**
 * The calls, job outcomes and signals that stay done if the thread is rewound to the message with this `seq`.
 *
 * @example
 * const done = staysDone(thread.state, message.seq).map(({ name }) => name);
 * if (!done.length || confirm(`These stay done: ${done.join(", ")}.`)) await thread.rewind(message.seq);
 */
export function staysDone({ events }: ThreadState, seq: number): Fact[] {
  const from = firstDropped(events, seq);
  const standing = standingEvents(events);
  const kept = standingEvents(standing.filter((event) => event.seq < from));
  return factsLost(standing, kept, from, from - 1);
}
