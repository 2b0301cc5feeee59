// Pairs each event of a replay with its recorded twin, and notes where they differ.

import type { ToolCall } from "../../kernel/contracts/model.ts";
import { addUsage, noUsage } from "../../kernel/contracts/result.ts";
import { jobScope } from "../../kernel/fold/paths.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import { callText, type Difference, describe, excerpts, isAlike, kindOf, shapeOf } from "./describe.ts";
import {
  callsIn,
  isChange,
  isSideEffect,
  type Lane,
  laneOf,
  newWork,
  type Recording,
  type Work,
} from "./recording.ts";

/** How far along a lane a twin is looked for. */
const WINDOW = 256;
/** Whatever may be an id that the kernel made up. */
const ID = /[\w-]{9,}/g;
/** No more comes in a lane after these. */
const LAST = ["scope_end", "run_end", "run_error", "job_end"];
/** If these read otherwise, what follows may still go as it did. */
const WORDING: Difference["kind"][] = ["reply", "prompt", "result", "end", "system", "tools", "messages"];

export class Matcher {
  readonly differences: Difference[] = [];
  /** The replay has left the recorded course, so the recorded order no longer holds. */
  isOffCourse = false;
  /** The replay has asked for something that the record cannot answer. */
  isOver = false;
  /** What happens now is no part of the replay. */
  isMuted = false;
  /** The recorded twin of each of the replay's events, by its `seq`. */
  readonly twins = new Map<number, Recorded>();

  /** The recorded replies and values that have been promised to a step. */
  readonly taken = new Set<Recorded>();
  /** What the replay has spent in its latest run. */
  usage = noUsage();

  readonly #recording: Recording;
  readonly #isLive: boolean;
  /** The replay's scopes and ids, and what the record calls them. */
  readonly #names = new Map<string, string>([["", ""]]);
  /** The other way round, for ids. */
  readonly #ownIds = new Map<string, string>();
  /** The job that each of the replay's scopes and calls belongs to. */
  readonly #jobs = new Map<Lane, string | undefined>();
  /** By the replay's job. The run has none. */
  readonly #works = new Map<string | undefined, Work>();
  readonly #troubled = new Set<Work>();
  readonly #done = new Set<Recorded>();
  readonly #waived = new Set<Recorded>();
  /** How many events at the start of each lane are done. */
  readonly #passed = new Map<Recorded[], number>();
  /** The calls that started with the recorded input. */
  readonly #answerable = new Set<string>();
  /** The `seq` of the latest twin in each run or job. */
  readonly #reached = new Map<Work, number>();

  constructor(recording: Recording, isLive: boolean) {
    this.#isLive = isLive;
    this.#recording = recording;
  }

  recordedName = (name: string): string | undefined => this.#names.get(name);
  ownId = (recordedId: string): string | undefined => this.#ownIds.get(recordedId);
  jobOf = (lane: Lane): string | undefined => this.#jobs.get(lane);
  isAnswerable = (callId: string): boolean => this.#answerable.has(callId);

  /** Whether the replay has yet to store this recorded event. */
  isAwaited = (event: Recorded): boolean =>
    !this.#done.has(event) &&
    !this.#waived.has(event) &&
    !isSideEffect(event) &&
    !this.#recording.copyEndings.has(event) &&
    // The cause of a failure that a resume got past may be gone.
    !(event.type === "run_error" && this.#recording.resumed.has(event));

  /** Whether this is a change that a plugin stored before a model call. With a live model, plugins make their own. */
  isAwaitedChange = (event: Recorded): boolean =>
    isChange(event) &&
    !this.#isLive &&
    !this.#done.has(event) &&
    !this.#waived.has(event) &&
    this.#recording.commitOf(event).at(-1)?.type !== "reply";

  /** The replay need not store this event, though it may. */
  waive(event: Recorded): void {
    this.#waived.add(event);
  }

  /** The recorded events of one of the replay's lanes, those that have had their twin too. */
  lane(lane: Lane): Recorded[] {
    const name = this.#names.get(lane) as string;
    return this.#recording.callLanes.get(name) ?? this.workOf(lane).lanes.get(name) ?? [];
  }

  /** The next recorded events of one of the replay's lanes. */
  ahead(lane: Lane): Recorded[] {
    const events = this.lane(lane);
    let passed = this.#passed.get(events) ?? 0;
    while (this.#done.has(events[passed] as Recorded)) passed++;
    this.#passed.set(events, passed);
    return events.slice(passed, passed + WINDOW).filter((event) => !this.#done.has(event));
  }

  /** Whether the record ends in this lane only because its work was stopped. */
  isCutOff(lane: Lane): boolean {
    return this.workOf(lane).isCutOff && !this.ahead(lane).some(this.isAwaited);
  }

  /** Whether two texts are the same but for the ids that the replay made up. */
  isSame(expected: string, got: string): boolean {
    return expected === got || expected === got.replace(ID, (id) => this.#names.get(id) ?? id);
  }

  withOwnIds(text: string): string {
    return text.replace(ID, (id) => this.ownId(id) ?? id);
  }

  note(seq: number, kind: Difference["kind"], expected: string, got: string): void {
    const difference = { seq, kind, ...excerpts(expected, got) };
    // A prompt that has changed would otherwise be reported for every request.
    const isKnown = (other: Difference) =>
      other.kind === kind && other.expected === difference.expected && other.got === difference.got;
    if (
      this.isOver ||
      this.isMuted ||
      ((kind === "system" || kind === "tools") && this.differences.some(isKnown))
    )
      return;
    this.differences.push(difference);
    this.isOffCourse ||= !WORDING.includes(kind);
  }

  /** Ends the replay at something that the record cannot answer. */
  giveUp(lane: Lane, got: string, expected = this.#expected(lane)): void {
    if (!this.#troubled.has(this.workOf(lane)) || !this.isOffCourse)
      this.note(
        expected?.seq ?? this.#seqIn(lane),
        "step",
        expected ? describe(expected) : "nothing more",
        got,
      );
    this.isOver ||= !this.isMuted;
  }

  /** Reports the first thing on record that never came, unless a difference explains that. */
  finish(): void {
    const missing = this.#recording.events.find(
      (event) => laneOf(event) !== undefined && this.isAwaited(event),
    );
    if (missing && !this.isOffCourse) this.note(missing.seq, kindOf(missing), describe(missing), "nothing");
  }

  see(got: Recorded): void {
    const lane = laneOf(got);
    for (const name of [got.scope, ...callsIn(got).map(({ id }) => id)])
      if (got.type !== "inbox") this.#jobs.set(name, got.job);
    if (got.type === "run_start") this.#begin(got);
    if ("usage" in got && !got.job) this.usage = addUsage(this.usage, got);
    if (lane === undefined) return;

    const ahead = this.ahead(lane);
    const twin = this.#twinOf(got, ahead);
    if (!isSideEffect(got) || got.type === "scope_end") this.#compare(lane, got, twin, ahead);
    if (twin) this.#pair(got, twin, ahead);
    this.#nameCalls(got, twin);
    // Nobody would ever answer it.
    if (!twin && (got.type === "pending" || got.type === "wait") && !this.isCutOff(lane)) this.isOver = true;
  }

  /** The main agent's work goes on from this recorded start of a run, or rewind. */
  enter(start?: Recorded): void {
    this.#works.set(undefined, this.#recording.works.get(start as Recorded) ?? newWork());
  }

  /** What was under way is forgotten, and so is a failure that the replay had not reached by this event. */
  restartAt({ seq }: Recorded): void {
    this.taken.clear();
    for (const event of this.#recording.events.slice(0, seq)) if ("error" in event) this.#done.add(event);
  }

  #begin(got: Recorded<"run_start">): void {
    const messageId = this.#names.get(got.messageId as string) ?? got.messageId;
    const twin = [...this.#recording.works.keys()].find(
      (start) =>
        start.type === "run_start" &&
        !this.#done.has(start) &&
        (messageId ? start.messageId === messageId : start.runId === got.runId),
    );
    this.enter(twin);
    this.usage = noUsage();
    if (!twin) return;
    this.#pair(got, twin, []);
    this.#name(got.runId, (twin as typeof got).runId);
    if (describe(twin) !== describe(got)) this.note(twin.seq, "step", describe(twin), describe(got));
  }

  workOf(lane: Lane): Work {
    return this.#works.get(this.#jobs.get(lane)) ?? newWork();
  }

  #seqIn(lane: Lane): number {
    return this.#reached.get(this.workOf(lane)) ?? this.workOf(lane).start?.seq ?? 1;
  }

  /** A lane that has nothing more on record was expected to end, with its run or job. */
  #expected(lane: Lane): Recorded | undefined {
    const { lanes } = this.workOf(lane);
    const isLast = (event: Recorded) => LAST.includes(event.type) && this.isAwaited(event);
    return this.ahead(lane).find(this.isAwaited) ?? [...lanes.values()].flat().find(isLast);
  }

  #twinOf(got: Recorded, ahead: Recorded[]): Recorded | undefined {
    const shape = shapeOf(got);
    const alike = ahead.filter((event) => shapeOf(event) === shape);
    if (got.type === "reply" || isSideEffect(got)) return alike[0];
    if (got.type === "run_error") return alike.find(({ seq }) => seq > this.#seqIn(got.scope)) ?? alike[0];
    const text = describe(got);
    const isSame = (event: Recorded) => this.isSame(describe(event), text);
    const inPlace = alike.find((event) => event.step === got.step && this.isAwaited(event));
    return inPlace && isSame(inPlace) ? inPlace : (alike.find(isSame) ?? inPlace ?? alike[0]);
  }

  #compare(lane: Lane, got: Recorded, twin: Recorded | undefined, ahead: Recorded[]): void {
    // What the record has no lane for was reported where it began.
    if (!this.#names.has(lane)) return;
    const work = this.workOf(lane);
    const isFirst = !this.#troubled.has(work);
    const report = (expected?: Recorded) => {
      this.#troubled.add(work);
      const was = expected ? describe(expected) : "nothing more";
      const now = got.type === "scope_end" ? (got.error?.message ?? "the end of its branch") : describe(got);
      this.note(expected?.seq ?? this.#seqIn(lane), kindOf(expected, got), was, now);
    };

    const skipped = ahead.find((event) => event !== twin && this.isAwaited(event));
    if (got.type === "scope_end" && (!twin || !skipped || got.error)) return;
    if (!twin || (skipped && this.#isOutOfTurn(lane, got, twin, skipped))) {
      if (!twin && this.isCutOff(lane)) return;
      // Once a step is added or left out, all that follow it are out of turn.
      if (isFirst || (!LAST.includes(got.type) && got.step === undefined) || !twin)
        report(this.#expected(lane));
      this.isOffCourse = true;
    } else if (!this.isSame(describe(twin), describe(got)) && !isAlike(twin, got)) {
      // An answer, or a subagent's, is the model's last reply, which was reported.
      const isEcho = !isFirst && (got.type === "run_end" ? !got.reason : kindOf(got) === "result");
      if (!isEcho && !this.#isRefusedAlike(lane, got, twin)) report(twin);
    }
  }

  #isOutOfTurn(lane: Lane, got: Recorded, twin: Recorded, skipped: Recorded): boolean {
    if (got.step === undefined || this.#recording.callLanes.has(this.#names.get(lane) as string))
      return skipped.seq < twin.seq && got.type !== "reply";
    // Steps that overlap get their numbers by timing.
    const overlaps = ({ raced, step, next = 0 }: Recorded) => raced || next > Number(step) + 1;
    return got.step !== twin.step && !this.lane(lane).some(overlaps);
  }

  /** A call that did not start has an error in the words of Sele or of a validator, which a release may change. */
  #isRefusedAlike(lane: Lane, got: Recorded, twin: Recorded): boolean {
    const isError = (event: Recorded) => event.type === "tool_result" && event.isError;
    return Boolean(
      isError(got) && isError(twin) && !this.lane(lane).some(({ type }) => type === "tool_start"),
    );
  }

  #pair(got: Recorded, twin: Recorded, ahead: Recorded[]): void {
    this.twins.set(got.seq, twin);
    this.#done.add(twin);
    this.#reached.set(this.workOf(got.scope), twin.seq);
    // A failure that did not come again is behind us.
    for (const event of ahead)
      if (event.seq < twin.seq && "error" in event && event.step === undefined) this.#done.add(event);

    if (got.type === "scope_start") this.#names.set(got.scope, twin.scope);
    else if (got.type === "tool_start" && this.isSame(describe(twin), describe(got)))
      this.#answerable.add(got.id);
    else if (got.type === "wait" || got.type === "pending" || got.type === "inbox")
      this.#name(got.id, (twin as typeof got).id);
    else if (got.type === "job_start") {
      this.#names.set(jobScope(got.id), jobScope((twin as typeof got).id));
      this.#works.set(got.id, this.#recording.works.get(twin) as Work);
    }
  }

  /** A call is a recorded one of the same run or job, if that has the same tool and input. */
  #nameCalls(got: Recorded, twin?: Recorded): void {
    for (const call of callsIn(got)) {
      const isSame = (other: ToolCall) =>
        !this.#ownIds.has(other.id) &&
        other.name === call.name &&
        this.isSame(callText(other), callText(call));
      const recorded = (twin && callsIn(twin).find(isSame)) ?? this.workOf(call.id).calls.find(isSame);
      if (recorded) this.#name(call.id, recorded.id);
    }
  }

  #name(id: string, recordedId: string): void {
    this.#names.set(id, recordedId);
    this.#ownIds.set(recordedId, id);
  }
}
