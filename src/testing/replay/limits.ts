// Stops a replay where the recorded run stopped at a limit. A replay asks no summariser and throws no reply away, so
// it spends less. At that point it spends the rest, and the kernel then stops it if today's limit is no higher.

import { ignore, race } from "../../kernel/base/async.ts";
import type { Model } from "../../kernel/contracts/model.ts";
import type { ModelCall } from "../../kernel/contracts/plugin.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import { isLimitStop } from "./recording.ts";
import type { Replay } from "./replay.ts";

export class Limits {
  readonly #replay: Replay;
  #reaching?: { isDue(): boolean; done: Promise<void> };

  constructor(replay: Replay) {
    this.#replay = replay;
  }

  /** The stop at a limit that came before a scope had its next `reply`. */
  stopBefore(scope: string, reply?: Recorded): Recorded<"run_end"> | undefined {
    const { matcher } = this.#replay;
    if (matcher.jobOf(scope)) return undefined;
    const stop = matcher.lane("").filter(isLimitStop).find(matcher.isAwaited);
    return stop && stop.seq < (reply?.seq ?? Infinity) ? stop : undefined;
  }

  /** Reaches the limit in this call, if the recorded one got no `reply` before the stop. */
  async reach(call: ModelCall, reply?: Recorded): Promise<void> {
    const { matcher, conductor } = this.#replay;
    const stop = this.stopBefore(call.scope, reply);
    if (!stop || matcher.isOffCourse) return;
    const before = this.#begunBefore(stop);
    const isDue = () => before.every((event) => matcher.taken.has(event) || !matcher.isAwaited(event));
    const done = Promise.resolve(race(conductor.turnOf(call.scope, stop, isDue), call.signal)).then(() =>
      this.#spendRest(call, stop),
    );
    this.#reaching = { isDue, done: done.catch(ignore) };
    return done;
  }

  /** A reply that was under way at the stop waits for this, so that its calls do not start. */
  reached(): Promise<void> | undefined {
    return this.#reaching?.isDue() ? this.#reaching.done : undefined;
  }

  /** After a limit nothing new begins, but a tool's `run` that is under way ends. */
  #begunBefore(stop: Recorded): Recorded[] {
    const { matcher, recording } = this.#replay;
    const { lanes, calls } = matcher.workOf("");
    const ofCalls = calls.flatMap(({ id }) => {
      const lane = recording.callLanes.get(id) ?? [];
      const hasSteps = lane.some(({ type }) => type === "scope_start");
      return lane.filter(({ type }) => type !== "inbox" && (hasSteps || type !== "tool_result"));
    });
    return [...lanes.values(), ofCalls].flat().filter(({ seq }) => seq < stop.seq);
  }

  async #spendRest(call: ModelCall, stop: Recorded<"run_end">): Promise<void> {
    const [was, now] = [stop.result.usage, this.#replay.matcher.usage];
    const rest = (count: "inputTokens" | "outputTokens" | "cost") =>
      Math.max(0, (was[count] ?? 0) - (now[count] ?? 0));
    const usage = { inputTokens: rest("inputTokens"), outputTokens: rest("outputTokens") };
    // Rounding must not leave the cost just under its limit.
    const cost = was.cost && rest("cost") + was.cost * 1e-12;
    await call.store({ type: "usage", model: call.model.id, usage, cost } as never);
    const silent: Model = { id: call.model.id, generate: async () => ({ content: [], stop: "end" }) };
    for (let count = 0; count <= was.modelCalls; count++)
      await call.ask(silent, { system: "", messages: [] });
  }
}
