// What an object does with no request: its alarm recovers a run, wakes what is due, and deletes an idle thread.

import { demandInput } from "../../kernel/base/checks.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Address } from "../../kernel/contracts/events.ts";
import type { Store } from "../../kernel/contracts/store.ts";
import type { WakeOptions } from "../../kernel/contracts/thread.ts";
import { headKey } from "../../kernel/journal/format.ts";
import { addressOf, dueKey, THREADS, threadKey } from "../../kernel/journal/keys.ts";
import { listDue, markDue } from "../../kernel/time/due.ts";
import { deleteIfIdle, type KeepOptions } from "../http/keep-for.ts";
import type { OpenThread } from "../http/past.ts";
import { FRONTEND_TOOLS } from "./ag-ui.ts";
import { Alarms } from "./alarms.ts";
import type { ObjectState } from "./platform.ts";

/** An earlier release kept the address of a thread with a run going here, and not among what is due. */
const RUNNING = "running";
/** Holds it for as long as `keepFor` has the thread to delete. */
const KEPT = "sele-kept";
/** A time that passed this many milliseconds ago may have done so after the thread last looked. */
const JUST_NOW = 500;

export interface UpkeepOptions extends Pick<WakeOptions, "attempts" | "onError">, KeepOptions {
  /** While a run or a job is going, an alarm checks on it this often, in milliseconds. Default 10,000. */
  alarmEvery?: number;
}

/** The agent that lives in the object. */
export interface Resident {
  agent(address: Required<Address>): Promise<Agent>;
  /** The same, if it has been created. */
  created(): Agent | undefined;
  opener(address: Required<Address>): Promise<OpenThread>;
  contextOf(address: Required<Address>): unknown;
  /** Is awaited before anything that may change the thread. */
  beforeChange(): Promise<void> | undefined;
}

export class Upkeep {
  readonly #state: ObjectState;
  readonly #local: Store;
  readonly #resident: Resident;
  readonly #options: UpkeepOptions;
  readonly #alarms: Alarms;

  constructor(state: ObjectState, local: Store, resident: Resident, options: UpkeepOptions) {
    this.#state = state;
    this.#local = local;
    this.#resident = resident;
    this.#options = options;
    this.#alarms = new Alarms(state.storage, Boolean(state.storage.kv.get(RUNNING)));
  }

  /** Does what is due. It also keeps a working object from being evicted, and resumes one that was evicted anyway. */
  async ring(onOwnAlarm: () => void | Promise<void>): Promise<void> {
    const { expiry = Infinity, app = Infinity } = this.#alarms.times;
    const now = Date.now();
    const { kv } = this.#state.storage;
    const running = kv.get<Address>(RUNNING);
    if (running) await markDue(this.#local, running).then(() => kv.delete(RUNNING));
    // First, so that the next alarm is set whatever fails.
    await this.arm(true);
    await this.#work().catch(this.#report);
    if (expiry <= now) await this.#expire().catch(this.#report);
    if (app > now) return;
    await onOwnAlarm();
    await this.#alarms.change((times) => (times.app === app ? { app: undefined } : {}));
  }

  async setOwnAlarm(time: number | undefined): Promise<void> {
    demandInput(
      time === undefined || (time > 0 && time < Infinity),
      "An alarm takes a time in milliseconds since 1970.",
    );
    await this.#alarms.change(() => ({ app: time }));
  }

  readonly #report = (error: unknown): void => (this.#options.onError ?? console.error)(error);

  /** Sets the alarm by what the storage says is running or due. Until it has `rung`, a check is not put off. */
  arm(rung = false): Promise<void> {
    return this.#alarms.change(async ({ agent: before = Infinity }) => {
      const now = Date.now();
      const check = Math.min(now + (this.#options.alarmEvery ?? 10_000), rung ? Infinity : before);
      const times = this.#state.storage.kv.get(RUNNING) ? [check] : [];
      for (const { address, time } of await listDue(this.#local)) {
        if (time > now) times.push(time);
        // Work is under way, and the stored time does not show the timers behind it.
        else times.push(check, time > now - JUST_NOW ? now + JUST_NOW : this.#nextTimer(address, now));
      }
      return { agent: times.length ? Math.min(...times) : undefined };
    });
  }

  #nextTimer({ owner, threadId }: Required<Address>, now: number): number {
    const agent = this.#resident.created();
    if (!agent) return Infinity;
    const { waits, inbox, pending } = agent.thread(threadId, { owner, turns: 0 }).state;
    const times = [
      waits.map(({ until }) => until),
      inbox.map(({ at }) => at),
      pending.map(({ expiresAt }) => expiresAt),
    ];
    return Math.min(...times.flat().map((time = 0) => (time > now ? time : Infinity)));
  }

  async #work(): Promise<void> {
    const due = await listDue(this.#local);
    if (!due.some(({ time }) => time <= Date.now())) return;
    await this.#resident.beforeChange();
    // If a tool here has written to another thread, that one may be all that is due.
    const [head] = this.#resident.created() ? [] : await this.#local.list(THREADS, { limit: 1 });
    const own = (head && addressOf(head[0])) ?? (due[0]?.address as Required<Address>);
    const agent = await this.#resident.agent(own);
    // It lasts as long as the work does, and no other alarm could ring while this one waited for it.
    const woken = agent.wake({
      context: this.#resident.contextOf,
      attempts: this.#options.attempts,
      onError: this.#report,
    });
    this.#state.waitUntil(woken.catch(this.#report));
    await this.arm();
  }

  /** Starts the count of `keepFor`, once the thread exists. */
  async keep(address: Required<Address>): Promise<void> {
    const { keepFor = Infinity } = this.#options;
    if (keepFor === Infinity || this.#alarms.times.expiry) return;
    if (!(await this.#local.get(headKey(threadKey(address.owner, address.threadId))))) return;
    this.#state.storage.kv.put(KEPT, address);
    await this.#alarms.change(() => ({ expiry: Date.now() + keepFor }));
  }

  async #expire(): Promise<void> {
    const { keepFor = Infinity } = this.#options;
    const address = this.#state.storage.kv.get<Required<Address>>(KEPT);
    if (!address || keepFor === Infinity) return this.#alarms.change(() => ({ expiry: undefined }));
    // A deletion that fails is tried again, and not at once.
    await this.#alarms.change(() => ({ expiry: Date.now() + Math.min(keepFor, 3_600_000) }));
    await this.#resident.beforeChange();
    const expiry = await deleteIfIdle((await this.#resident.opener(address))(0), keepFor);
    if (expiry) await this.#alarms.change(() => ({ expiry }));
  }

  /** Removes what the object kept beside a thread that has been deleted. */
  async forget({ owner, threadId }: Required<Address>): Promise<void> {
    // A request that was waiting may have begun it again.
    if (await this.#local.get(headKey(threadKey(owner, threadId)))) return;
    for (const key of [RUNNING, KEPT, FRONTEND_TOOLS]) this.#state.storage.kv.delete(key);
    await this.#local.write({ delete: [dueKey(owner, threadId)] });
    await this.#local.erase?.(owner);
    await this.#alarms.change(() => ({ expiry: undefined }));
    await this.arm();
    await this.vacate();
  }

  /** An object whose storage was only emptied still exists, and is billed for. */
  async vacate(): Promise<void> {
    const { storage } = this.#state;
    // This stores an alarm of the app's, which would go with the rest.
    await this.#alarms.change(() => ({}));
    if (![...storage.kv.list({ limit: 1 })].length) await storage.deleteAll();
  }
}
