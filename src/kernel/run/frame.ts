// The kernel's side of a scope: where its events go, and whether it may go on.

import { ignore, keepOrder, type Limiter, limiter, race } from "../base/async.ts";
import { messageOf, SeleError } from "../base/errors.ts";
import {
  addressed,
  type LiveBody,
  type LiveEvent,
  type Source,
  type StrategyEvent,
} from "../contracts/events.ts";
import type { DataKind } from "../contracts/plugin.ts";
import type { CallContext } from "../contracts/tool.ts";
import type { Conversation } from "../fold/conversation.ts";
import type { StepId } from "../fold/paths.ts";
import type { Entry, Recorded } from "../fold/recorded.ts";
import type { Decide } from "../journal/journal.ts";
import { screenData } from "./hooks.ts";
import type { AgentSpec } from "./setup.ts";
import { StepNumbers } from "./step-numbers.ts";
import { type Stretch, Unwind } from "./stretch.ts";

/** What a scope passes down to its children, unless they are given their own. */
export interface Setting {
  spec: AgentSpec;
  task: string;
  /** How many subagents deep this is. */
  depth: number;
  label?: string;
  /** Fires on abort, and at the timeout of the tool whose steps these are. */
  signal: AbortSignal;
  /** The lane for sequential tools. */
  inOrder: Limiter;
}

export class Frame implements Source {
  readonly stretch: Stretch;
  readonly scope: string;
  readonly agent: string;
  readonly job?: string;
  readonly setting: Setting;
  readonly numbers: StepNumbers;
  /** The branch keys in use. */
  readonly keys = new Set<StepId>();
  /** The steps that have failed since this scope last did anything new. */
  readonly failures: Entry[] = [];
  readonly subagentSlot: Limiter;
  /** The checks of calls may end in any order, but approvals and jobs keep the order of their calls. */
  readonly gateQueue = keepOrder();
  paused = false;

  #closed = false;
  #active = 0;
  #onIdle = ignore;
  readonly #untrack = () => {
    if (--this.#active === 0) this.#onIdle();
  };

  constructor(stretch: Stretch, scope: string, setting: Setting) {
    this.stretch = stretch;
    this.scope = scope;
    this.agent = setting.spec.name;
    this.job = stretch.job;
    this.setting = setting;
    this.numbers = new StepNumbers(stretch.record, scope);
    this.subagentSlot = limiter(stretch.host.setup.limits.maxSubagents);
  }

  get conversation(): Conversation {
    return this.stretch.record.conversations.get(this.scope) as Conversation;
  }

  get callContext(): CallContext {
    const { threadId, owner } = this.stretch.host.address;
    return { threadId, owner, context: this.stretch.context, agent: this.agent };
  }

  /** Tells the app's logs of an error that a call ends with, or goes on from. */
  report(error: unknown, { id, name }: { id: string; name: string }): void {
    this.stretch.host.setup.report(error, { ...this.callContext, tool: name, callId: id });
  }

  append(entries: readonly Entry[] | Decide): Promise<Recorded> {
    return this.stretch.host.journal.append(entries, this, this.stretch);
  }

  /** Lets the plugins see a value that is about to be stored or shown. */
  screen<T>(kind: DataKind, value: T): T | Promise<T> {
    return screenData(this.stretch.host.setup, kind, value, this.callContext);
  }

  async documentText(path: string, bytes: Uint8Array): Promise<string | undefined> {
    const [plugin] = this.stretch.host.setup.having.documentText;
    return this.screen("document", await plugin?.documentText?.(path, bytes));
  }

  async screenEvent(event: StrategyEvent): Promise<StrategyEvent> {
    return event.type === "custom" ? { ...event, data: await this.screen("custom", event.data) } : event;
  }

  /** The error itself, unless a plugin changes its message or refuses it. */
  async screenError(error: SeleError): Promise<SeleError> {
    const message = await Promise.resolve(this.screen("error", error.message)).catch(messageOf);
    return message === error.message ? error : new SeleError(error.code, message, { cause: error });
  }

  emit(body: LiveBody, step?: StepId): void {
    const { host } = this.stretch;
    // Field by field, since this runs for every token and copying objects would be most of its cost.
    const event = addressed(body as LiveEvent, host.address);
    event.agent = this.agent;
    event.scope = this.scope;
    event.step = step;
    if (this.job) event.job = this.job;
    host.emit(event);
  }

  /** Called before anything new happens in this scope. */
  proceed(): Promise<unknown> | undefined {
    this.stretch.check();
    this.setting.signal.throwIfAborted();
    if (this.paused) this.pause();
    if (this.#closed)
      throw new SeleError("strategy_failed", "This scope has ended. Await its steps before returning.");
    // The strategy caught these and went on, so a replay must fail in the same places.
    return this.failures.length ? this.append(this.failures.splice(0)) : undefined;
  }

  pause(): never {
    this.paused = true;
    throw new Unwind("The run has paused.");
  }

  /** Waits for outside code, but not past an abort or a timeout, which that code may ignore. */
  race<T>(work: T | Promise<T>, signal = this.setting.signal): T | Promise<T> {
    return race(work, signal);
  }

  /** Keeps the scope from ending before `work` has. */
  track<T>(work: Promise<T>): Promise<T> {
    this.#active++;
    work.then(this.#untrack, this.#untrack);
    return work;
  }

  /** Runs the scope's body, and ends only when all that it started has ended or paused. */
  async enclose<T>(body: () => T | Promise<T>): Promise<T> {
    try {
      const value = await this.race(body());
      await this.proceed();
      return value;
    } finally {
      this.#closed = true;
      if (this.#active) await new Promise<void>((resolve) => (this.#onIdle = resolve));
      // A pause outranks a value or an error, so no `catch` in the body can swallow it.
      if (this.paused) this.pause();
    }
  }
}
