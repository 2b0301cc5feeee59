// Keeps a replay in the recorded order. All that timing decides comes from the record: when a reply or a result
// arrives, and when an input does. Each is held back until what came before it has happened again, so parallel work,
// guidance and timeouts come out as they did. Once the replay is off course, answers come at once, and each input
// waits until the thread has nothing left to do.

import { ignore } from "../../kernel/base/async.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Thread, ThreadOptions } from "../../kernel/contracts/thread.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import { inputOf, type Stage, type ThreadInput } from "./inputs.ts";
import type { Matcher } from "./matcher.ts";
import { type Lane, laneOf, type Recording } from "./recording.ts";

/** Code that does the same in another order would wait for ever. After this many milliseconds the order is given up. */
const PATIENCE = 2000;

/** An input to give, or an event that the replay must store. */
type Cue = ThreadInput | { event: Recorded; give?: undefined };

interface Held {
  /** `Infinity` for what the record never answers. */
  seq: number;
  job?: string;
  isDue?(): boolean;
  release(): void;
}

export class Conductor {
  /** How many calls to a live model are under way. */
  liveCalls = 0;
  isFinished = false;

  readonly #recording: Recording;
  readonly #matcher: Matcher;
  readonly #cues: Cue[] = [];
  #position = 0;
  #stage!: Stage;
  #now: number;
  #held: Held[] = [];
  /** The jobs that are running, and `undefined` for the run. */
  readonly #running = new Set<string | undefined>();
  /** The input that has been given, and not yet taken. */
  #giving?: ThreadInput;
  #gaveUpOrder = false;
  #timer?: ReturnType<typeof setTimeout>;
  /** Whether the thread has looked for due work since its latest event. */
  #look: "due" | "under way" | "done" = "due";
  #looks = 0;
  #onEnd = ignore;

  constructor(recording: Recording, matcher: Matcher) {
    this.#recording = recording;
    this.#matcher = matcher;
    this.#now = recording.events[0]?.time ?? 0;
    for (const event of recording.events) {
      const input = inputOf(event, recording);
      if (input) this.#cues.push(input);
      if (event.type === "run_start" || laneOf(event) !== undefined) this.#cues.push({ event });
    }
  }

  get #isInOrder(): boolean {
    return !this.#gaveUpOrder && !this.#matcher.isOffCourse && !this.#matcher.isOver;
  }

  /** The recorded event of the input that is being given. */
  get giving(): Recorded | undefined {
    return this.#giving?.event;
  }

  /** The time at which the next event was recorded, or for a reply, when the model was asked. */
  now(): number {
    const cue = this.#cues[this.#position];
    if (cue && !cue.give && this.#isInOrder)
      this.#approach(cue.event.time - (cue.event.type === "reply" ? cue.event.duration || 0 : 0));
    return this.#now;
  }

  /** Resolves when it is this event's turn, or sooner if `isDue` says so. */
  turnOf(lane: Lane, { seq }: Pick<Recorded, "seq">, isDue?: () => boolean): Promise<void> {
    if (this.isFinished) throw new Error("The replay is over, so nothing can answer this.");
    return new Promise((release) => {
      this.#held.push({
        seq: this.#matcher.isOver ? Infinity : seq,
        job: this.#matcher.jobOf(lane),
        isDue,
        release,
      });
      this.advance();
    });
  }

  /** For what the record never answers. Only an abort ends the wait. */
  never(lane: Lane): Promise<never> {
    return this.turnOf(lane, { seq: Infinity }) as Promise<never>;
  }

  /** Resolves when the record is played, and nothing is running. */
  async play(agent: Agent, thread: Thread, user: ThreadOptions): Promise<void> {
    this.#stage = {
      agent,
      thread,
      user,
      recording: this.#recording,
      matcher: this.#matcher,
      skipTo: (time) => {
        this.#now = Math.max(this.#now, time);
      },
      reset: () => {
        this.#running.clear();
        this.#held = [];
      },
    };
    await new Promise<void>((resolve, reject) => {
      this.#onEnd = resolve;
      agent.on("*", (event) => {
        if (event.seq === undefined || this.isFinished || this.#matcher.isMuted) return;
        try {
          this.#matcher.see(event);
          this.#hear(event);
        } catch (error) {
          reject(error);
        }
      });
      this.advance();
    }).finally(() => this.#stop());
  }

  #hear(event: Recorded): void {
    const { type, job } = event;
    if (/^(run_start|run_resume|job_resume)$/.test(type)) this.#running.add(job);
    else if (/^(run|job)_(pause|end|error)$/.test(type)) {
      this.#running.delete(job);
      this.#held = this.#held.filter((held) => held.job !== job);
    }
    if (type === this.#giving?.event.type && !this.#recording.copyEndings.has(this.#giving.event)) {
      // A rewind may name it.
      if (type === "steer") this.#matcher.twins.set(event.seq, this.#giving.event);
      this.#taken(this.#giving);
    }
    this.#look = "due";
    // At once, so that an input gets ahead of what the thread would start by itself, as it did then.
    this.advance();
  }

  advance(): void {
    clearTimeout(this.#timer);
    if (this.#giving || this.isFinished) return;
    const cue = this.#nextCue();
    // Even off course, guidance comes before the run's next answer.
    const isBehindCue = ({ seq, job }: Held) =>
      seq > (cue?.event.seq ?? Infinity) &&
      (this.#isInOrder || (!job && cue?.give && cue.when === "guidance"));
    this.#release((held) => held.seq < Infinity && (!isBehindCue(held) || Boolean(held.isDue?.())));

    if (cue?.give && this.#isReady(cue)) this.#give(cue);
    else if (!cue && this.#isQuiet()) this.#onEnd();
    else if (this.#isInOrder && !this.liveCalls && (this.#held.length || !this.#running.size))
      this.#timer = setTimeout(() => {
        this.#gaveUpOrder = true;
        this.advance();
      }, PATIENCE);
  }

  #nextCue(): Cue | undefined {
    if (this.#matcher.isOver) this.#position = this.#cues.length;
    for (; ; this.#position++) {
      const cue = this.#cues[this.#position];
      if (!cue || cue.give) return cue;
      if (this.#isInOrder && (this.#matcher.isAwaited(cue.event) || this.#matcher.isAwaitedChange(cue.event)))
        return cue;
    }
  }

  #release(test: (held: Held) => boolean): void {
    const released = this.#held.filter(test).sort((a, b) => a.seq - b.seq);
    this.#held = this.#held.filter((held) => !released.includes(held));
    for (const { release } of released) release();
  }

  #isReady({ when, event }: ThreadInput): boolean {
    const job = event.type === "job_pause" ? event.job : undefined;
    const isHeld = this.#held.some((held) => held.job === job);
    if (!this.#isInOrder) return (when === "guidance" && isHeld) || this.#isQuiet();
    if (!when || !this.#running.has(job)) return true;
    if (when !== "deciding") return isHeld;
    // The recorded run was interrupted here. This one takes a decision only when its other calls have ended.
    this.#release(({ job, seq }) => !job && seq < Infinity);
    return false;
  }

  #give(input: ThreadInput): void {
    const { thread } = this.#stage;
    const isBusy = this.#running.has(undefined);
    this.#giving = input;
    this.#approach(input.event.time);
    // A run that is still held here is one whose process died.
    if (isBusy && input.when === "superseding") thread.abort().catch(ignore);
    const given = isBusy && input.when === "resuming" ? undefined : input.give(this.#stage);
    const goOn = () => {
      if (this.#giving !== input) return;
      this.#taken(input);
      this.#look = "due";
      this.advance();
    };
    // Off course, an input may no longer apply.
    if (given) given.then(goOn, goOn);
    else goOn();
  }

  #taken(input: ThreadInput): void {
    if (this.#cues[this.#position] === input) this.#position++;
    this.#giving = undefined;
  }

  /** Moves the clock towards a time, but ends no wait: the record says when each does. */
  #approach(time: number): void {
    if (time <= this.#now) return;
    const { waits, pending } = this.#stage.thread.state;
    const ends = [...waits.map(({ until }) => until), ...pending.map(({ expiresAt }) => expiresAt)];
    this.#now = Math.max(this.#now, Math.min(time, ...ends.map((end = Infinity) => end - 1)));
  }

  /** Whether the thread will do nothing more by itself. */
  #isQuiet(): boolean {
    const isStuck = (job?: string) => this.#held.some((held) => held.job === job && held.seq === Infinity);
    if (this.#running.size) return [...this.#running].every(isStuck);
    if (this.#look !== "due") return this.#look === "done";
    this.#look = "under way";
    const look = ++this.#looks;
    this.#stage.agent.wake({ onError: ignore }).then(() => {
      if (look === this.#looks && this.#look === "under way") this.#look = "done";
      this.advance();
    });
    return false;
  }

  /** Stops what waits for an answer that will not come. */
  async #stop(): Promise<void> {
    const { agent, thread } = this.#stage;
    clearTimeout(this.#timer);
    this.isFinished = true;
    // Otherwise they would start runs that nothing can answer.
    const waiting = this.#running.has(undefined) ? thread.state.inbox : [];
    for (const { id } of waiting) await thread.cancel(id);
    await Promise.all([...this.#running].map((job) => (job ? thread.cancel(job) : thread.abort())));
    await agent.wake({ onError: ignore });
    await thread.load();
  }
}
