// A snapshot: the history as it stood at the start of a run, so that a server need not read all that came before.
// It is only a cache. Without one, or with an old one, more of the journal is read, and the result is the same.

import { hash } from "../base/ids.ts";
import type { Message } from "../contracts/model.ts";
import { History } from "../fold/history.ts";
import type { Recorded } from "../fold/recorded.ts";
import { RunRecord } from "../fold/run-record.ts";

/** Raise it when `Snapshot` changes. A release ignores those of a later one. Version 1 lacks the jobs and the keys. */
export const SNAPSHOT_VERSION = 2;

const TITLE_LENGTH = 80;

export type Snapshot = ReturnType<typeof snapshotOf>;

/** The latest event must be the start of a run. */
export function snapshotOf(history: History) {
  const { messages, todos, pastNote, prefix, preface, reported, warned } = history.main;
  const { memory, details, createdAt, timed, turns, asleepBefore, firstInput, results } = history;
  return {
    start: history.run?.start as Recorded<"run_start">,
    main: { messages, todos, pastNote, prefix, preface, reported, warned },
    plain: {
      memory,
      details,
      createdAt,
      timed,
      turns,
      asleepBefore,
      firstInput: firstInput?.slice(0, TITLE_LENGTH),
    },
    jobs: Array.from(
      history.jobs.values(),
      ({ start, root, conversations, events, status, ready, dormant }) => ({
        start,
        task: conversations.get(root)?.task,
        events,
        now: { status, ready, dormant },
      }),
    ),
    spareKeys: [...history.spareKeys],
    files: [...history.files],
    inbox: [...history.inbox],
    signals: [...history.signals],
    jobQuestions: Array.from(
      history.jobQuestions,
      ([id, { decision, approval }]) => [id, { decision, approval }] as const,
    ),
    results: [...results].slice(-1),
    folders: [...history.folders],
    callIds: [...history.olderCalls, ...Array.from(history.callIds, hash)],
    commandIds: [...history.commandIds],
    olderRuns: [...new Set([...history.olderRuns, ...Array.from(results.keys(), hash)])],
  };
}

export function historyOf(snapshot: Snapshot): History {
  const history = new History();
  for (const { start, task, events, now } of snapshot.jobs ?? []) {
    history.startJob(start, task);
    for (const event of events) {
      history.scopes.restore(event, event.seq);
      // A job that this one started is in the list too, unless it has ended.
      if (event.type !== "job_start") history.apply(event);
    }
    Object.assign(history.jobs.get(start.id) as RunRecord, now);
  }
  const openQuestions = history.jobQuestions;
  history.callIds.clear();
  Object.assign(history, snapshot.plain);
  for (const name of ["spareKeys", "files", "inbox", "signals", "jobQuestions", "results"] as const)
    Object.assign(history, { [name]: new Map<string, unknown>(snapshot[name]) });
  for (const name of ["folders", "commandIds", "olderRuns"] as const)
    Object.assign(history, { [name]: new Set(snapshot[name]) });
  for (const [id, call] of openQuestions) history.jobQuestions.set(id, call);
  for (const id of snapshot.callIds) history.olderCalls.add(id);
  const { start, main } = snapshot;
  Object.assign(history.main, main, { task: main.messages.at(-1), appNote: start.note, seq: start.seq });
  history.run = new RunRecord(start, "", history.main);
  history.kept = [start];
  return history;
}

/** The parts of messages, and of the results in them. */
export const partsIn = (messages: readonly Message[]): Set<object> =>
  new Set(
    messages
      .flatMap(({ content }) => content)
      .flatMap((part) => (part.type === "tool-result" ? part.content : part)),
  );
