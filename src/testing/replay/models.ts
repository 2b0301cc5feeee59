// The models of a replay. A recorded reply comes with all that plugins did about it: summaries, repairs and notes.

import { ignore, race } from "../../kernel/base/async.ts";
import { jsonForm } from "../../kernel/base/json.ts";
import type { ContextSize } from "../../kernel/contracts/events.ts";
import type { Model, ModelRequest, Reply } from "../../kernel/contracts/model.ts";
import { textOf } from "../../kernel/contracts/parts.ts";
import type { ModelCall, Plugin, PluginEvent } from "../../kernel/contracts/plugin.ts";
import { stepPath } from "../../kernel/fold/paths.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import { fileChange } from "../../kernel/journal/file-versions.ts";
import { Limits } from "./limits.ts";
import { isLimitStop } from "./recording.ts";
import type { Replay } from "./replay.ts";
import { Requests } from "./requests.ts";

type OnDelta = Parameters<Model["generate"]>[1];

const NO_REPLY = "the model is asked, and the record has no reply";

export class Models {
  readonly #replay: Replay;
  readonly #isLive: boolean;
  readonly #requests: Requests;
  readonly #limits: Limits;
  /** The call that a request belongs to, by its messages. */
  readonly #calls = new WeakMap<object, ModelCall>();
  /** What the record has for each call that has reached a model. */
  readonly #answers = new WeakMap<ModelCall, Recorded | undefined>();

  constructor(replay: Replay, isLive: boolean) {
    this.#replay = replay;
    this.#isLive = isLive;
    this.#limits = new Limits(replay);
    this.#requests = new Requests(replay.recording, replay.matcher);
  }

  get hooks(): Pick<Plugin, "fit" | "request" | "recover"> {
    return {
      fit: (call) => this.#fit(call),
      request: async ({ messages }, call) => {
        this.#calls.set(messages, call);
        if (!this.#isLive && !this.hasReached(call)) await this.#limits.reach(call, this.#next(call.scope));
      },
      recover: async (_, call) => {
        // The attempts to get past a refusal may be what reached the limit.
        const isLast = this.#replay.matcher.ahead(call.scope).slice(1).every(isLimitStop);
        if (!this.#isLive && isLast && this.#answers.get(call)?.type === "reply")
          await this.#limits.reach(call, this.#next(call.scope)).catch(ignore);
      },
    };
  }

  hasReached = (call: ModelCall): boolean => this.#answers.has(call);

  standIn = (model: Model): Model => ({
    ...model,
    id: model.id,
    contextWindow: model.contextWindow,
    price: model.price,
    accepts: model.accepts?.bind(model),
    generate: (request, onDelta) => {
      const call = this.#calls.get(request.messages);
      if (call) return this.#generate(call, model, request, onDelta);
      if (this.#isLive && !this.#replay.conductor.isFinished) return this.#ask(model, request, onDelta);
      return this.#replay.noAnswer("", NO_REPLY);
    },
  });

  /** The next reply in a scope, or the failure that came in its place. */
  #next(scope: string): Recorded | undefined {
    const { matcher, recording } = this.#replay;
    const path = stepPath(matcher.recordedName(scope) as string, "");
    const isOwnStep = (step: string) => step.startsWith(path) && !step.includes("/", path.length);
    const ahead = matcher.ahead(scope);
    return ahead.find((event) => {
      if (matcher.taken.has(event)) return false;
      if (event.type === "reply" || this.#isLive) return event.type === "reply";
      if (event.type === "step_failed") return event.kind === "reply";
      // The resumed run tried again, if it had not gone on from the failure.
      if (recording.lostFailures.has(event) && ahead.at(-1) !== event) return false;
      if (!("error" in event) || event.error?.code === "strategy_failed") return false;
      return event.retry?.some(isOwnStep) ?? true;
    });
  }

  async #fit(call: ModelCall): Promise<ContextSize | undefined> {
    const { matcher, conductor, recording } = this.#replay;
    for (const event of matcher.ahead(call.scope)) {
      // The recorded call began after this guidance, which in a replay may come just too late for it.
      const isGuidance = event.type === "message" && event.source === "steer";
      if (isGuidance && matcher.isOffCourse) break;
      if (isGuidance || matcher.isAwaitedChange(event)) {
        await race(conductor.turnOf(call.scope, event), call.signal);
        // A summary's tokens must not hold up a call that was already under way in another branch.
        if (this.#limits.stopBefore(call.scope)) await new Promise((resolve) => setTimeout(resolve));
        await call.store(...(await this.#eventsOf(isGuidance ? [event] : recording.commitOf(event), call)));
        return this.#fit(call);
      }
      // A summary before the run's first step has failed.
      if (
        event.type === "run_error" &&
        event.error.code === "compaction_failed" &&
        !event.retry?.length &&
        !this.#isLive
      )
        return race(this.#replay.fail(call.scope, event), call.signal);
      if (event.type === "message" || matcher.isAwaited(event) || event === this.#next(call.scope)) break;
    }
    const reply = this.#isLive ? undefined : this.#next(call.scope);
    if (reply?.type !== "reply") return undefined;
    call.note = reply.note ?? reply.preface;
    return reply.contextSize;
  }

  /** Recorded events, as a plugin would give them. */
  #eventsOf(events: Recorded[], call: ModelCall): Promise<PluginEvent[]> {
    return Promise.all(
      events.map(async (event) => {
        if (event.type === "file" && !event.deleted)
          return fileChange(call.stored, event.path, await this.#replay.recording.file(event.seq));
        const { seq, time, agent, scope, job, joined, threadId, owner, ...body } = event;
        return { ...body, request: undefined } as PluginEvent;
      }),
    );
  }

  async #generate(call: ModelCall, model: Model, request: ModelRequest, onDelta: OnDelta): Promise<Reply> {
    const { matcher, conductor, recording } = this.#replay;
    const { scope } = call;
    const isRetry = this.#answers.has(call);
    const answer = isRetry ? this.#answers.get(call) : this.#next(scope);
    this.#answers.set(call, answer);
    if (answer?.type === "reply" && answer.cutShort) {
      onDelta({ type: "text", text: textOf(answer.content) });
      matcher.waive(answer);
      return conductor.never(scope);
    }
    if (this.#isLive) {
      if (matcher.isOver || matcher.isMuted || conductor.isFinished || (!answer && matcher.isCutOff(scope)))
        return conductor.never(scope);
      if (answer && !isRetry) await this.#requests.compare(answer, request, async () => request);
      const reply = await this.#ask(model, request, onDelta);
      if (answer) await conductor.turnOf(scope, answer);
      return reply;
    }

    const stop = this.#limits.stopBefore(scope, answer);
    if (!answer || (stop && !matcher.isOffCourse)) return this.#replay.noAnswer(scope, NO_REPLY, stop);
    matcher.taken.add(answer);
    if (answer.type !== "reply") return this.#replay.fail(scope, answer);
    // The kernel itself repeats a change in the scopes above.
    const own = recording
      .commitOf(answer)
      .filter((event) => event !== answer && event.scope === answer.scope);
    const emitted = await this.#eventsOf(own, call);
    await this.#requests.compare(answer, request, () => call.request(emitted));
    await conductor.turnOf(scope, answer);
    await this.#limits.reached();
    call.emit(...emitted);
    const { content, usage, cost, refusal } = jsonForm({ ...answer, request: undefined });
    return { content, stop: answer.stop, refusal, model: answer.model, ...priced(usage, cost) };
  }

  async #ask(model: Model, request: ModelRequest, onDelta: OnDelta): Promise<Reply> {
    const { conductor } = this.#replay;
    conductor.liveCalls++;
    conductor.advance();
    try {
      return await model.generate(request, onDelta);
    } finally {
      conductor.liveCalls--;
    }
  }
}

/** A usage, with the price that makes it cost this much. */
function priced(usage: Reply["usage"], cost?: number): Pick<Reply, "usage" | "price"> {
  const tokens = usage && usage.inputTokens + usage.outputTokens;
  const each = tokens && cost !== undefined ? (cost * 1e6) / tokens : undefined;
  return { usage, price: each === undefined ? undefined : { input: each, output: each } };
}
