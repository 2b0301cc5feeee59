// One stretch of a run or a job in this process: from its start or resume until it pauses or ends.
// All its scopes share it, so it holds what concerns them all: the limits, and why it has to stop.

import { limiter } from "../base/async.ts";
import { coded, SeleError } from "../base/errors.ts";
import type { Address, LiveEvent } from "../contracts/events.ts";
import type { FileSession, FileUser } from "../contracts/files.ts";
import type { Usage } from "../contracts/model.ts";
import type { StopReason } from "../contracts/result.ts";
import type { Deadline, Thread } from "../contracts/thread.ts";
import type { Contexts } from "../fold/contexts.ts";
import type { RunRecord } from "../fold/run-record.ts";
import type { Author, Journal } from "../journal/journal.ts";
import type { Agents, Setup } from "./setup.ts";
import { SilenceTimer } from "./silence.ts";
import type { WaitGraph } from "./wait-graph.ts";

/**
 * Unwinds a strategy when its run pauses or stops. Catching it changes nothing: the pause or stop is kernel state,
 * and the next step throws again.
 */
export class Unwind extends Error {}

/** With `maxCost` or `maxTokens`, and so the most calls by which a run can pass either. */
const CALLS_AT_ONCE = 8;

/** What a stretch needs from its thread. */
export interface Host {
  readonly setup: Setup;
  readonly address: Address;
  readonly journal: Journal;
  readonly contexts: Contexts;
  readonly waitGraph: WaitGraph;
  emit(event: LiveEvent): void;
  /** The text of the reply that is being streamed in a scope. */
  textSoFar(scope: string): string;
  openFiles(user?: FileUser): FileSession;
  /** The handle for a stretch's tools. */
  handle(stretch: Stretch): Thread;
}

export class Stretch implements Author {
  readonly host: Host;
  /** The job's id, if this is not the run. */
  readonly job?: string;
  /** The tool calls under way, by id. */
  readonly running = new Map<string, Promise<unknown>>();
  /** The steps that each error came out of. */
  readonly failedSteps = new Map<unknown, string[]>();
  readonly silence = new SilenceTimer();
  /** These two are there once the stretch is open in the journal. */
  record!: RunRecord;
  agents!: Agents;
  /** The epoch of the thread that it works on. */
  epoch?: string;
  /** Whose work it is. */
  giver?: string;
  deadline?: Deadline;
  /** The first reason to stop. */
  reason?: StopReason;
  /** A failure that no strategy may catch. */
  fatal?: SeleError;
  /** That failure is the store's, so the outcome cannot be stored either. */
  unstored = false;
  /** That failure is one that trying again has not mended. */
  givenUp = false;
  lost = false;
  /** The outcome is decided, and is being stored. */
  ending = false;

  readonly #controller = new AbortController();
  #thread?: Thread;
  #asked?: Promise<Agents>;
  #used?: { calls: number; tokens: number; cost: number };
  readonly #slot = limiter(CALLS_AT_ONCE);

  constructor(host: Host, job?: string) {
    this.host = host;
    this.job = job;
  }

  get context(): unknown {
    return this.host.contexts.of(this.giver);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get locked(): boolean {
    return !this.job && !this.ending;
  }

  get halted(): boolean {
    return Boolean(this.reason || this.fatal);
  }

  /** The agent's limits, or those that this run was resumed with. */
  get limits(): Setup["limits"] {
    const { limits } = this.host.setup;
    return this.record.limits ? { ...limits, ...this.record.limits } : limits;
  }

  get thread(): Thread {
    this.#thread ??= this.host.handle(this);
    return this.#thread;
  }

  /** Asks the `system` and `tools` functions, once. */
  findAgents(): Promise<Agents> {
    const { setup, address } = this.host;
    this.#asked ??= setup.agents({ ...address, context: this.context }).catch((error) => {
      throw coded(error, "invalid_config", "The system or tools function failed");
    });
    return this.#asked;
  }

  /** Throws if no step may start. */
  check(): void {
    if (this.halted) throw new Unwind("The run has stopped.");
  }

  /** The same, before work that may take long. Past the deadline nothing is stored, so the run stays due. */
  checkTime(): void {
    if (this.deadline && !this.halted && Date.now() >= this.deadline.lastStart) this.onFailure(outOfTime());
    this.check();
  }

  /** A step that has been cut off again and again will never fit. */
  cutOff(): void {
    this.unstored = false;
    if (this.record?.stalls > 1) this.giveUp(outOfTime("One step takes longer than that."));
    else this.onFailure(outOfTime());
    this.#controller.abort();
  }

  /** Stops at once. A limit or a failure, by contrast, lets what is running finish. */
  abort(): void {
    this.reason = "aborted";
    this.#controller.abort();
  }

  fail(error: SeleError): never {
    this.fatal ??= error;
    throw new Unwind(error.message);
  }

  giveUp(error: SeleError): void {
    this.fatal = error;
    this.givenUp = true;
  }

  /** Code that could not be loaded is no fault of the call that needed it, and a resume tries again. */
  failIfUnloaded(error: unknown): void {
    if (error instanceof SeleError && error.code === "load_failed") this.fail(error);
  }

  onFailure(error: SeleError): void {
    if (!this.unstored) this.fatal = error;
    this.unstored = true;
  }

  /** With no journal to take their results, calls in flight have no point. */
  lose(error: SeleError): void {
    this.lost = true;
    this.onFailure(error);
    this.#controller.abort();
  }

  /** Runs a model call. What it costs is known only afterwards, so a run with a budget has few at once. */
  inSlot<T>(call: () => Promise<T>): Promise<T> {
    const { maxTokens, maxCost } = this.limits;
    return maxTokens < Infinity || maxCost < Infinity ? this.#slot(call) : call();
  }

  /** Counts a model call against the limits. */
  spend(): void {
    this.check();
    const { maxSteps, maxTokens, maxCost } = this.limits;
    const { modelCalls, inputTokens, outputTokens, cost = 0 } = this.record.usage;
    // Calls in flight count too, and tokens that are not stored yet, or parallel branches would overshoot.
    this.#used ??= { calls: modelCalls, tokens: inputTokens + outputTokens, cost };
    const used = this.#used;
    if (used.calls >= maxSteps) this.reason = "max_steps";
    else if (Math.max(used.tokens, inputTokens + outputTokens) >= maxTokens) this.reason = "max_tokens";
    else if (Math.max(used.cost, cost) >= maxCost) this.reason = "max_cost";
    this.check();
    used.calls++;
  }

  count({ inputTokens, outputTokens }: Usage, cost = 0): void {
    if (!this.#used) return;
    this.#used.tokens += inputTokens + outputTokens;
    this.#used.cost += cost;
  }

  /** Takes back a call that brought no reply. */
  refund(): void {
    if (this.#used) this.#used.calls--;
  }
}

const outOfTime = (next = "The next request or wake() goes on.") =>
  new SeleError("time_limit", `The run has reached its host's time limit. ${next}`);

export const replayMismatch = (stored: string, found: string): SeleError =>
  new SeleError(
    "replay_mismatch",
    `This run was stored with ${stored} where the code now has ${found}. Restore that code, or start a new run.`,
  );
