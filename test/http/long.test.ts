// Long threads on a server: what a request reads, a remote thread that has only the latest turns, and moving one in parts.
import { HttpAgent } from "@ag-ui/client";
import { createAgent, memoryStore, textOf } from "sele";
import { agUiHandler } from "sele/ag-ui";
import { resumeInterrupted } from "sele/deno";
import { connect, createHandler } from "sele/http";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../integrations/loopback.ts";
import { collect, lastText, never, next, simple } from "../support/kit.ts";
import { bearer, serve } from "./wire.ts";

const PADDING = "x".repeat(2000);
const CALLS = {
  todo: (task) => ["write_todos", { todos: [{ task, status: "pending" }] }],
  watch: () => ["watch", {}],
};

/** Scripted. The first word of a message may name one of the calls above. */
const model = {
  id: "scripted",
  async generate(request) {
    const [word, tag] = lastText(request).split(" ");
    const [name, input] = Object.hasOwn(CALLS, word) ? CALLS[word](tag) : [];
    const content = [name ? { type: "tool-call", id: "", name, input } : { type: "text", text: "Noted." }];
    return { content, stop: "end", usage: { inputTokens: request.messages.length * 300, outputTokens: 3 } };
  },
};
const options = {
  tools: [simple("watch", undefined, { background: true, steps: (_, scope) => scope.waitFor("news") })],
  compaction: { summarizeAt: 4000, keepMessages: 2 },
};
const open = (store) => createAgent({ model, store, ...options });

let entries: [string, string][];
beforeAll(async () => {
  const store = memoryStore();
  const thread = open(store).thread("t", { owner: "ann" });
  await thread.update({ title: "Diary" });
  await thread.send("Some day.", { id: "first", at: Date.now() + 1e9 });
  await thread.run("todo old");
  for (let turn = 0; turn < 600; turn++) await thread.run(`${turn} ${PADDING}`, { id: `run-${turn}` });
  await thread.send("Some day.", { id: "second", at: Date.now() + 1e9 });
  entries = await store.list("");
  await thread.delete();
});

/** A server on a copy of the long thread. `read` is how many characters it has read since it started. */
async function longSite(handlerOptions = {}) {
  // With an alarm, the agent sets no timer that would outlast the test.
  const store = { ...memoryStore(), alarm() {} };
  await store.write({ put: entries });
  const site = { ...serve(model), read: 0, store, counted: store, restart };
  const count = (value) => {
    site.read += value?.length ?? 0;
    return value;
  };
  site.counted = {
    ...store,
    get: (key) => store.get(key).then(count),
    list: async (...args) => (await store.list(...args)).map(([key, value]) => [key, count(value)]),
  };
  function restart() {
    site.read = 0;
    site.line.handler = createHandler(open(site.counted), { authorize: bearer, ...handlerOptions });
    site.line.cut();
  }
  restart();
  return Object.assign(site, { whole: open(store).thread("t", { owner: "ann" }) });
}

/** The journal takes 1.4 MB. */
const LITTLE = 200_000;

describe("a server that has just started", () => {
  test("reads little for every request that does not ask for the past", async () => {
    const site = await longSite({ allowSignals: true });
    const { seq } = await (await site.send("GET", "/threads/t/status")).json();
    expect(seq).toBe((await site.whole.load()).events.length);
    const requests = [
      ["GET", "/status"],
      ["GET", "?turns=3"],
      ["GET", "/events?follow=false&turns=3"],
      ["GET", `/events?follow=false&after=${seq - 3}`],
      ["GET", "/files?dir=/none"],
      ["POST", "/run", { input: "One more." }],
      ["POST", "/resume", { since: seq }],
      ["POST", "/abort", { since: seq }],
      ["POST", "/send", { input: "Later.", id: "later", at: Date.now() + 1e9 }],
      ["POST", "/cancel", { id: "later" }],
      ["POST", "/signal", { name: "news" }],
      ["POST", "/update", { title: "Journal" }],
    ];
    for (const [method, route, body] of requests) {
      site.restart();
      const response = await site.send(method, `/threads/t${route}`, body);
      await response.text();
      expect([route, response.ok, site.read < LITTLE]).toEqual([route, true, true]);
    }
  });

  test("still gives the whole state, early events and an old run's result", async () => {
    const { send, restart, whole } = await longSite();
    const { events, messages } = await whole.load();
    const state = await (await send("GET", "/threads/t")).json();
    expect([state.messages, state.seq]).toEqual([messages, events.length]);
    for (const after of [0, 5, 700]) {
      restart();
      const text = await (await send("GET", `/threads/t/events?follow=false&after=${after}`)).text();
      const seqs = Array.from(text.matchAll(/^id: (\d+)/gm), ([, seq]) => Number(seq));
      expect(seqs).toEqual(events.slice(after).map(({ seq }) => seq));
    }
    restart();
    const again = await send("POST", "/threads/t/run", { input: "Again.", id: "run-3" });
    expect([(await again.json()).runId, (await whole.load()).events.length]).toEqual([
      "run-3",
      events.length,
    ]);
  });

  test("reads little to recover a run", async () => {
    const site = await longSite();
    // A process that has no lock looks dead to the others.
    const stuck = { id: "scripted", generate: never };
    const recovers = () => true;
    const lockless = { ...site.store, locks: undefined, singleProcess: true, recovers };
    const dying = createAgent({ model: stuck, store: lockless }).thread("t", { owner: "ann" });
    await Promise.race([next(dying, "model_start"), dying.run("One more.")]);
    const store = { ...site.counted, recovers };
    const agent = open(store);
    onTestFinished(resumeInterrupted(agent, store));
    expect((await next(agent, "run_end")).result.text).toBe("Noted.");
    expect(site.read).toBeLessThan(LITTLE);
  });

  test("does not read photos that were summarised away", async () => {
    const site = await longSite();
    for (let count = 0; count < 20; count++) {
      const data = `iVBORw0KGgoA${String(count).padStart(4, "0")}`.padEnd(200_000, "A");
      await site.whole.run([{ type: "file", mediaType: "image/png", data }]);
    }
    for (let count = 0; count < 10; count++) await site.whole.run(PADDING);
    expect((await site.send("POST", "/threads/t/run", { input: "One more." })).status).toBe(200);
    expect(site.read).toBeLessThan(1_000_000);
  });

  test("reads little for an AG-UI client that has the history, which it keeps", async () => {
    const site = await longSite();
    await site.whole.cancel("second");
    const handler = agUiHandler(() => open(site.counted), { authorize: () => "ann" });
    const { url, close } = await listen(handler);
    onTestFinished(close);
    const [client, fresh] = [0, 1].map(() => new HttpAgent({ url, threadId: "t" }));
    await client.runAgent();
    expect(client.messages.length).toBeGreaterThan(1200);

    for (const id of ["one", "two"]) {
      site.read = 0;
      client.addMessage({ id, role: "user", content: `todo ${id}` });
      await client.runAgent();
      expect(site.read).toBeLessThan(LITTLE);
    }
    await fresh.runAgent();
    expect(client.messages).toEqual(fresh.messages);
    expect(client.state).toEqual(fresh.state);
  });
});

/** The state is the whole thread's, but for whole turns at its start. */
function expectLatest(thread, whole, turns) {
  const { earlier = 0, events, messages, ...rest } = thread.state;
  const { events: allEvents, messages: allMessages, ...wholeRest } = whole;
  expect(events.map(({ seq }) => seq)).toEqual(allEvents.slice(earlier).map(({ seq }) => seq));
  expect(messages).toEqual(allMessages.filter(({ seq }) => seq > earlier));
  expect(rest).toEqual(wholeRest);
  const inputs = messages.filter(({ role, content }) => role === "user" && textOf(content));
  expect(inputs.length).toBeGreaterThanOrEqual(turns);
}

describe("a remote thread with turns", () => {
  test("pages back, whether or not it is watched", async () => {
    const site = await longSite();
    const { remote } = site;
    const whole = await site.whole.load();
    const thread = remote.thread("t", { turns: 2 });
    await thread.load();
    expect([thread.state.messages.length, site.read < LITTLE]).toEqual([4, true]);
    expectLatest(thread, whole, 2);

    await remote.thread("t", { turns: 10 }).load();
    expect(thread.state.messages).toHaveLength(20);
    const heard = [];
    onTestFinished(thread.on("*", (event) => heard.push(event)));
    await remote.thread("t", { turns: 200 }).load();
    expect(thread.state.messages).toHaveLength(400);
    expectLatest(thread, whole, 200);
    await remote.thread("t").load();
    expect({ ...thread.state }).toEqual({ ...whole });
    expect(heard).toEqual([]);
    expect(() => remote.thread("t", { turns: -1 })).toThrow("turns must be");
  });

  test("gets a run's result and events while it pages back, and starts afresh after a deletion", async () => {
    const { remote, whole } = await longSite();
    const thread = remote.thread("t", { turns: 0 });
    onTestFinished(thread.on("run_start", () => remote.thread("t", { turns: 5 })));
    const streamed = (await collect(thread.stream("todo new"))).filter(({ seq }) => seq);
    expect(streamed).toEqual((await whole.load()).events.slice(streamed[0].seq - 1));
    expect(streamed.at(-1).result.text).toBe("Noted.");

    await whole.delete();
    await whole.run("Anew.");
    await vi.waitFor(() => expectLatest(thread, whole.state, 1));
    expect(thread.state.earlier).toBeUndefined();
  });

  test.each([1, 2, 3])("stays right through rewinds, jobs and restarts (seed %i)", async (seed) => {
    function random(count) {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % count;
    }
    const { remote, whole, restart } = await longSite();
    const thread = remote.thread("t", { turns: 2 });
    // The server may be the one that takes up a job.
    const statuses = async () => (await whole.load()).jobs.map(({ status }) => status);
    const quiet = () =>
      vi.waitFor(async () => expect(await statuses()).not.toContain("running"), {
        interval: 1,
        timeout: 10_000,
      });
    const changes = [
      () => whole.run(`todo t${seed}`),
      () => whole.run("watch").then(quiet),
      () => whole.cancel(whole.state.jobs[0]?.id ?? "first"),
      () => whole.rewind(whole.state.messages.at(-1 - random(14)).seq),
      () => whole.rewind(whole.state.messages.at(-1 - random(14)).seq),
      () => whole.run(PADDING.repeat(3)),
    ];
    await whole.load();
    for (let step = 0; step < 10; step++) {
      await thread.load();
      // Half of the time the changes are heard live, and otherwise after a reconnect.
      const stop = random(2) ? thread.subscribe(() => {}) : restart;
      if (stop !== restart) await thread.load();
      for (let count = random(4); count >= 0; count--) await changes[random(changes.length)]();
      if (stop === restart) restart();
      await thread.load();
      expectLatest(thread, await whole.load(), 2);
      expect(thread.state.earlier).toBeGreaterThan(1000);
      stop();
    }
  });

  test("stays right when its first turn was rewound and the snapshot has moved on", async () => {
    const { remote, whole, restart } = await longSite();
    const thread = remote.thread("t", { turns: 1 });
    await thread.load();
    await whole.rewind((await whole.load()).messages.at(-9).seq);
    for (let turn = 0; turn < 80; turn++) await whole.run(PADDING);
    restart();
    await thread.load();
    expectLatest(thread, whole.state, 80);
    await remote.thread("t", { turns: 90 }).load();
    expectLatest(thread, whole.state, 90);
  });
});

describe("a thread in parts", () => {
  async function overLoopback(handlerOptions) {
    const site = await longSite(handlerOptions);
    const { url, close } = await listen((request) => site.line.handler(request));
    onTestFinished(close);
    return { site, remote: connect(url, { headers: { authorization: "Bearer ann" } }) };
  }
  const ids = async (remote) => (await remote.threads()).threads.map(({ id }) => id);

  test("moves though it is larger than a request may be", async () => {
    const { site, remote } = await overLoopback({ allowImport: true, maxBodyBytes: 600_000 });
    const source = remote.thread("t", { turns: 0 });
    const data = await site.whole.export();
    expect(JSON.stringify(await source.export()) === JSON.stringify(data)).toBe(true);
    await expect(remote.import(data, { id: "copy" })).rejects.toMatchObject({ code: "request_too_large" });
    const copy = await remote.import(source.exportInParts(), { id: "copy" });
    expect(copy.state.messages).toEqual(site.whole.state.messages);
  });

  test("is read from the store only as fast as the client takes it", async () => {
    const site = await longSite();
    const { remote } = site;
    const sizes = [];
    for await (const _ of remote.thread("t").exportInParts()) sizes.push(site.read);
    expect(sizes.length).toBeGreaterThan(4);
    expect(sizes[0]).toBeLessThan(sizes.at(-1) * 0.7);
  });

  test("is refused, and leaves nothing, if it is too large or breaks off", async () => {
    const { remote, send, whole } = await longSite({ allowImport: true, maxImportBytes: 1_500_000 });
    await expect(remote.import(whole.exportInParts(), { id: "large" })).rejects.toMatchObject({
      code: "request_too_large",
    });
    const [first] = await collect(whole.exportInParts());
    async function* failing() {
      yield first;
      throw new Error("The disk is gone.");
    }
    await expect(remote.import(failing(), { id: "failed" })).rejects.toThrow("The disk is gone.");
    const type = { "content-type": "application/x-ndjson" };
    for (const body of [`${JSON.stringify(first)}\n`, "", "[]\n", '{"end":true}\n', "{\n"])
      expect((await send("POST", "/threads/cut/import", body, type)).status).toBe(400);
    expect(await ids(remote)).toEqual(["t"]);
  });

  test("fails, and does not end early, when the server's store does", async () => {
    const site = await longSite({ onError() {} });
    const parts = site.remote.thread("t").exportInParts()[Symbol.asyncIterator]();
    await parts.next();
    site.counted.list = site.counted.get = () => Promise.reject(new Error("secret detail"));
    const error = await collect({ [Symbol.asyncIterator]: () => parts }).catch((error) => error);
    expect([error.code, error.message.includes("secret")]).toEqual(["store_error", false]);
  });
});
