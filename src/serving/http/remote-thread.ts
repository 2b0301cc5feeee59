// A thread on a server, with the interface of a local one.

import { ignore } from "../../kernel/base/async.ts";
import { demandInput } from "../../kernel/base/checks.ts";
import { randomId } from "../../kernel/base/ids.ts";
import type { ThreadEvent } from "../../kernel/contracts/events.ts";
import { joinParts } from "../../kernel/contracts/export-parts.ts";
import type { FileInfo, Files } from "../../kernel/contracts/files.ts";
import type { Claim } from "../../kernel/contracts/result.ts";
import type { UnsentCall } from "../../kernel/contracts/state.ts";
import type { EventsOptions, Thread, ThreadOptions } from "../../kernel/contracts/thread.ts";
import type { Listener } from "../../kernel/observe/bus.ts";
import { follow, streamRun } from "../../kernel/observe/follow.ts";
import { checkContent } from "../../plugins/files/text.ts";
import type { Feed } from "./feed.ts";
import { EXPORT, partsIn } from "./remote-parts.ts";
import { abort, command, drive } from "./remote-run.ts";
import { expectType } from "./transport.ts";

/** A thread on a server. Its state and events come from the same view as a local thread's. */
export function remoteThread(feed: Feed, open: (id: string, options: ThreadOptions) => Thread): Thread {
  const { view, inTurn } = feed;
  const load = () => inTurn(() => feed.sync());

  const post = (route: string, json: object) => feed.request(route, { method: "POST", json });

  /** Whoever looks at the state finds a change there once its promise resolves, and until then as unsent. */
  async function change(call: UnsentCall, send: () => Promise<unknown>): Promise<void> {
    const sent = view.sending(call, () => inTurn(send));
    sent.catch(ignore);
    await inTurn(async () => {
      await sent;
      if (view.loaded) await feed.sync();
    });
  }

  async function* events(options: EventsOptions = {}): AsyncGenerator<ThreadEvent> {
    const lost = new AbortController();
    const stops = [feed.onFailure((error) => lost.abort(error)), view.onChange(ignore)];
    try {
      await load();
      const signal = AbortSignal.any([lost.signal, options.signal ?? lost.signal]);
      yield* follow(view, { ...options, signal });
      lost.signal.throwIfAborted();
    } finally {
      for (const stop of stops) stop();
    }
  }

  const fileRoute = (path: string, text?: boolean) =>
    `/file?${new URLSearchParams(text ? { path, as: "text" } : { path })}`;
  const download = (path: string, text?: boolean) =>
    feed.request(fileRoute(path, text), {}, async (response) => {
      expectType(response, "application/octet-stream");
      return new Uint8Array(await response.arrayBuffer());
    });
  const files: Files = {
    read: (path) =>
      inTurn(async () => new TextDecoder("utf-8", { ignoreBOM: true }).decode(await download(path, true))),
    readBytes: (path) => inTurn(() => download(path)),
    write: (path, content) =>
      change({ type: "write_file", path }, async () => {
        checkContent(content);
        await feed.request(fileRoute(path, typeof content === "string"), {
          method: "PUT",
          body: content as BodyInit,
        });
      }),
    delete: (path) =>
      change({ type: "delete_file", path }, () => feed.send(fileRoute(path), { method: "DELETE" })),
    list: (dir = "/") =>
      inTurn(
        async () =>
          (await feed.request<{ files: FileInfo[] }>(`/files?${new URLSearchParams({ dir })}`)).files,
      ),
  };

  const thread: Thread = {
    id: feed.id,
    get state() {
      return view.state;
    },
    files,
    run: (input, { id = randomId(), signal, note } = {}) =>
      view.held(
        drive(feed, { type: "run", id, input, ...(note !== undefined && { note }) }, { signal }),
        signal,
      ),
    resume: (decisions = [], options = {}) =>
      view.held(drive(feed, { type: "resume", decisions }, options), options.signal),
    async *stream(input, { id = randomId(), signal, note } = {}) {
      await load();
      yield* streamRun(view, () => thread.run(input, { id, signal, note }), id);
    },
    abort: (options?: { runId?: string }) => change({ type: "abort" }, () => abort(feed, options?.runId)),
    steer: (text: string, { id = randomId() }: { id?: string } = {}) =>
      change({ type: "steer", text }, () => feed.during(() => command(feed, "/steer", { text, id }))),
    async send(input, { id = randomId(), at, note } = {}) {
      // JSON would make it `null`, and the message would go at once.
      demandInput(at === undefined || Number.isFinite(at), "at must be a time in milliseconds since 1970.");
      await change({ type: "send", id, input }, () => post("/send", { input, id, at, note }));
    },
    signal: (name, data, { id = randomId() } = {}) =>
      change({ type: "signal" }, () => post("/signal", { name, data, id })),
    cancel: (id) => change({ type: "cancel" }, () => post("/cancel", { id })),
    rewind: (seq) => change({ type: "rewind" }, () => command(feed, "/rewind", { seq })),
    update: (changes) => change({ type: "update" }, () => post("/update", changes)),
    // Not in turn, since a claim must be renewed while an answer waits to be sent.
    claim: async (id, options) =>
      (await feed.request<{ claim?: Claim }>("/claim", { method: "POST", json: { ...options, id } })).claim,
    holdResults: (hold) => view.holdResults(hold),
    on: (type: string, listener: Listener) => view.on(type, listener),
    events,
    subscribe: (listener) => view.subscribe(listener),
    load: () => load().then(() => view.state),
    async fork({ at, id } = {}) {
      const send = () => feed.send<{ id: string }>("/fork", { method: "POST", json: { at, id } });
      return open((await view.sending({ type: "fork" }, () => inTurn(send))).id, { turns: feed.turns });
    },
    export: () => inTurn(() => feed.request(EXPORT, {}, (response) => joinParts(partsIn(response)))),
    async *exportInParts() {
      yield* await inTurn(() => feed.request(EXPORT, {}, async (response) => partsIn(response)));
    },
    delete: () => change({ type: "delete" }, () => feed.request("", { method: "DELETE" })),
  };
  return thread;
}
