// The object that `agent.thread(id)` gives. Each method is a line here, and does its work in the file beside this.

import { ignore } from "../base/async.ts";
import { checkLabel, demandInput } from "../base/checks.ts";
import { threadBusy } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import type { ForkOptions, Thread } from "../contracts/thread.ts";
import { deleteThread } from "../journal/deletion.ts";
import { throwStoreError } from "../journal/format.ts";
import type { Listener } from "../observe/bus.ts";
import { follow, streamRun } from "../observe/follow.ts";
import type { User } from "../time/driver.ts";
import { cancel, send, signal } from "../time/inbox.ts";
import { claim } from "./claims.ts";
import { abort, afterAbort, resume, run, steer } from "./commands.ts";
import { filesOf, update } from "./edits.ts";
import type { Writer } from "./writer.ts";

export function handleOf(writer: Writer, user: User): Thread {
  const { view, journal, address, lock } = writer;
  const { store } = writer.setup;
  const { loadPast } = writer.registry;
  checkLabel("The actor", user.actor ?? "");
  demandInput(Array.isArray(user.roles ?? []), "roles must be a list.");
  const { turns = Infinity } = user;
  demandInput(turns >= 0, "turns must be a number, 0 or more.");
  journal.turns = Math.max(journal.turns, Math.ceil(turns));
  if (!user.by) writer.contexts.meet(user);
  writer.visit(user);
  const start: Thread["run"] = (input, options) =>
    view.held(run(writer, user, input, options), options?.signal);
  const load = () => writer.read(() => view.state);

  async function remove(): Promise<void> {
    const jobs = [...writer.live.values()];
    const work = async () => {
      for (const { stretch } of jobs) stretch.lose(threadBusy());
      await Promise.all(jobs.map(({ result }) => result.catch(ignore)));
      await deleteThread(store, address).catch(throwStoreError);
      await lock.sync();
      await journal.outside;
      writer.stir();
    };
    await lock.holding(work, true);
  }

  return {
    id: address.threadId,
    get state() {
      return view.state;
    },
    files: filesOf(writer, user),
    run: start,
    resume: (decisions, options) => view.held(resume(writer, user, decisions, options), options?.signal),
    async *stream(input, options) {
      await writer.read(ignore);
      yield* streamRun(view, () => start(input, options), options?.id);
    },
    abort: (options?: { runId?: string }) => abort(writer, options ?? {}),
    steer: (text: string, options?: { id?: string }) => steer(writer, user, text, options),
    send: (input, options) => send(writer, user, input, options),
    signal: (name, data, options) => signal(writer, user, name, data, options),
    cancel: (id) => cancel(writer, user, id),
    rewind: (seq) => writer.command(async () => (await loadPast()).rewind(writer, user, seq)),
    update: (changes) => update(writer, user, changes),
    claim: (id, options) => claim(writer, user, id, options),
    holdResults: (hold) => view.holdResults(hold),
    on: (type: string, listener: Listener) => view.on(type, listener),
    async *events(options = {}) {
      await writer.read(ignore);
      yield* follow(view, options);
    },
    subscribe(listener) {
      // Another handle may have loaded fewer turns than this one wants.
      if (view.state.earlier) lock.refresh().catch(ignore);
      return view.subscribe(listener);
    },
    load,
    fork: ({ at, id = randomId() }: ForkOptions = {}) =>
      writer.read(async () => (await loadPast()).fork(writer, user, id, at)),
    export: () => writer.read(async () => (await loadPast()).exportWhole(writer)),
    async *exportInParts() {
      yield* (await writer.read(loadPast)).exportInParts(writer);
    },
    delete: () => afterAbort(writer, remove),
  };
}
