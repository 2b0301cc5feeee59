// A snapshot: the history as it stood at the start of a run, so that a server need not read all that came before.
// It is only a cache. Without one, or with an old one, more of the journal is read, and the result is the same.

import { hash } from "../base/ids.ts";
import type { Message } from "../contracts/model.ts";
import { History } from "../fold/history.ts";
import type { Recorded } from "../fold/recorded.ts";
import { RunRecord } from "../fold/run-record.ts";

/** Raise it when `Snapshot` changes. Others are then ignored, and replaced in time. */
export const SNAPSHOT_VERSION = 1;

const TITLE_LENGTH = 80;

export type Snapshot = ReturnType<typeof snapshotOf>;

/** The latest event must be the start of a run, and no job may be open. */
export function snapshotOf(history: History) {
  const { messages, todos, prefix, preface, reported, warned } = history.main;
  const { memory, details, createdAt, timed, turns, firstInput, results } = history;
  return {
    start: history.run?.start as Recorded<"run_start">,
    main: { messages, todos, prefix, preface, reported, warned },
    plain: { memory, details, createdAt, timed, turns, firstInput: firstInput?.slice(0, TITLE_LENGTH) },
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
  const history: History = Object.assign(new History(), snapshot.plain);
  for (const name of ["files", "inbox", "signals", "jobQuestions", "results"] as const)
    Object.assign(history, { [name]: new Map<string, unknown>(snapshot[name]) });
  for (const name of ["folders", "commandIds", "olderRuns"] as const)
    Object.assign(history, { [name]: new Set(snapshot[name]) });
  for (const id of snapshot.callIds) history.olderCalls.add(id);
  const { start, main } = snapshot;
  Object.assign(history.main, main, { task: main.messages.at(-1), seq: start.seq });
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
