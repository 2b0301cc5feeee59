// Instances that share nothing but a store's get, list and write. The models are scripted.
import { allThreads, createAgent, memoryStore } from "sele";
import { createAgent as createCore } from "sele/core";
import { connect, createHandler } from "sele/http";
import { scriptedModel } from "sele/testing";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { errands } from "../support/errands.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const pass = (time) => vi.advanceTimersByTimeAsync(time);

/** One instance's way to the database. As the manual allows, it has a place for each space of keys, and no other. */
class Plain {
  queries = 0;
  down = false;
  readonly #database;

  constructor(database) {
    this.#database = database;
  }
  get(key) {
    return this.#reach("get", [key], key);
  }
  list(prefix, options) {
    return this.#reach("list", [prefix], prefix, options);
  }
  write(batch) {
    return this.#reach("write", [...(batch.put ?? []).map(([key]) => key), ...(batch.delete ?? [])], batch);
  }
  async #reach(method, keys, ...args) {
    this.queries++;
    if (this.down) throw new Error("The database is down.");
    expect([...new Set(keys.map((key) => key.slice(0, 2)))].join()).toMatch(/^[tifw]\/$/);
    return this.#database[method](...args);
  }
}

const WORDS = Array.from({ length: 50 }, (_, index) => `w${index} `);

/** It writes a word every 20 ms. */
const talker = {
  id: "scripted",
  async generate({ signal }, onDelta) {
    for (const text of WORDS) {
      signal.throwIfAborted();
      onDelta({ type: "text", text });
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
    return { content: [{ type: "text", text: WORDS.join("") }], stop: "end" };
  },
};

async function instances(open = (store) => createCore({ model: talker, store })) {
  const database = memoryStore();
  const [a, b, c] = [0, 1, 2].map(() => {
    const store = new Plain(database);
    const agent = open(store);
    return { store, agent, thread: agent.thread("t", { owner: "ann" }) };
  });
  // This loads the leases, which takes real time.
  for (const { agent } of [a, b, c]) await agent.erase("nobody");
  return { database, a, b, c };
}

function listenTo(thread) {
  const heard = { text: "" };
  thread.on("text", ({ text }) => (heard.text += text));
  thread.on("reset", () => (heard.text = ""));
  return heard;
}

test("a client whose stream and request land on two instances gets the text as it is written", async () => {
  const { a, b } = await instances();
  const [posts, gets] = [a, b].map(({ agent }) => createHandler(agent, { authorize: () => "ann" }));
  const fetch = (url, init) => (init.method === "POST" ? posts : gets)(new Request(url, init));
  const thread = connect("http://agent.test", { fetch }).thread("t");
  const heard = listenTo(thread);
  await pass(60_000);
  const result = thread.run("Go.");
  await pass(900);
  expect([thread.state.status, heard.text]).toEqual(["running", expect.stringMatching(/^w0 w1 .* w25 /)]);
  await pass(500);
  expect([await Promise.race([result, "late"]), heard.text]).toMatchObject([
    { status: "done" },
    WORDS.join(""),
  ]);
});

test("one instance runs, past its first lease, while another is refused, steers and aborts", async () => {
  const model = scriptedModel(
    ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject)),
  );
  const { a, b } = await instances((store) => createCore({ model, store }));
  const result = a.thread.run("Go.");
  await pass(25_000);
  await expect(b.thread.run("Me too.")).rejects.toMatchObject({ code: "thread_busy" });
  await b.thread.steer("Faster.");
  await pass(150);
  expect(a.thread.state.events.at(-1)).toMatchObject({ type: "steer", text: "Faster." });
  const aborting = b.thread.abort();
  await pass(150);
  expect(await Promise.race([result, "late"])).toMatchObject({ reason: "aborted" });
  await pass(150);
  await aborting;
});

test("an idle instance makes two queries a second, however many threads it watches, and leaves nothing", async () => {
  const { database, a } = await instances();
  const stops = Array.from({ length: 100 }, (_, index) => a.agent.thread(`${index}`).subscribe(() => {}));
  await pass(5000);
  a.store.queries = 0;
  await pass(20_000);
  expect(a.store.queries).toBe(40);
  for (const stop of stops) stop();
  await pass(0);
  expect([await database.list(""), vi.getTimerCount()]).toEqual([[], 0]);
});

test("a run that nobody follows writes no token, and leaves no lease or timer", async () => {
  const { database, a } = await instances();
  const write = vi.spyOn(database, "write");
  await Promise.all([a.thread.run("Go."), pass(1100)]);
  expect(JSON.stringify(write.mock.calls).match(/w7 /g)).toHaveLength(1);
  expect([await database.list("t/@"), vi.getTimerCount()]).toEqual([[], 0]);
});

test("a script that closes its database straight after a run is not kept alive", async () => {
  const { a } = await instances();
  await Promise.all([a.thread.run("Go.").then(() => (a.store.down = true)), pass(1100)]);
  expect(vi.getTimerCount()).toBe(0);
});

test("wake() on two instances resumes, once, a run whose caller died with its process", async () => {
  const { a, b, c } = await instances();
  a.thread.run("Go.").catch(() => {});
  await pass(200);
  a.store.down = true;
  await pass(10_000);
  await Promise.all([b.agent.wake(), c.agent.wake(), pass(1100)]);
  const { status, events } = await b.thread.load();
  expect([status, events.filter(({ type }) => type === "run_resume").length]).toEqual(["done", 1]);
});

test("a thread and its listing agree, wherever a deletion falls in another instance's first message", async () => {
  for (let place = 0; place < 5; place++) {
    const { database, a, b } = await instances();
    const write = a.store.write.bind(a.store);
    let writes = 0;
    a.store.write = async (batch) => {
      if (writes++ === place) await b.thread.delete();
      return write(batch);
    };
    await a.thread.send("Later.", { at: Date.now() + 60_000 });
    await pass(0);
    const exists = (await database.get("t/ann/t/head")) !== undefined;
    expect([place, (await database.list("i/")).length]).toEqual([place, Number(exists)]);
  }
});

test("a dead instance keeps its thread until its lease ends, and what it left is cleared", async () => {
  const { database, a, b, c } = await instances();
  a.thread.subscribe(() => {});
  a.thread.run("Go.").catch(() => {});
  await pass(200);
  a.store.down = true;
  await pass(9000);
  expect((await b.thread.load()).status).toBe("running_elsewhere");
  await pass(1000);
  await Promise.all([b.thread.resume(), pass(1100)]);
  expect([b.thread.state.status, (await database.list("t/@notes/")).length > 0]).toEqual(["done", true]);
  await pass(130_000);
  await c.thread.update({ title: "Later" });
  await pass(0);
  expect(await database.list("t/@")).toEqual([]);
});

test("after an outage the thread is free at once, and a watcher catches up", async () => {
  const { a, b } = await instances();
  b.thread.subscribe(() => {});
  const failed = a.thread.run("Go.").catch((error) => error.code);
  await pass(200);
  a.store.down = b.store.down = true;
  await pass(2000);
  a.store.down = false;
  expect(await failed).toBe("store_error");
  await Promise.all([a.thread.resume(), pass(1100)]);
  await a.thread.update({ title: "Done" });
  b.store.down = false;
  await pass(600);
  expect(b.thread.state).toMatchObject({ status: "done", title: "Done" });
});

test("erase leaves nothing of an owner, not even with an instance that died listening", async () => {
  const { database, a, b } = await instances();
  listenTo(b.thread);
  const result = a.thread.run("Go.");
  await pass(400);
  b.store.down = true;
  await Promise.all([result, pass(1000)]);
  await Promise.all([a.agent.erase("ann"), pass(1000)]);
  expect(JSON.stringify(await database.list(""))).not.toMatch(/\/ann\/|w49/);
});

test("an operator lists the failed, interrupted or waiting threads of all owners", async () => {
  const { a, b } = await instances(errands().open);
  const runs = { "ann/a": "ask a", "a b/é": "watch w", "/c": "Hello." };
  for (const [name, input] of Object.entries(runs))
    await a.agent.thread(name.split("/")[1], { owner: name.split("/")[0] }).run(input);
  const failing = createAgent({ model: scriptedModel([]), store: b.store, retry: { attempts: 1 } });
  await failing
    .thread("f", { owner: "zoe" })
    .run("Go.")
    .catch(() => {});
  const list = async (status) => {
    const found = [];
    for await (const { owner, id } of allThreads(a.store, { status })) found.push(`${owner}/${id}`);
    return found;
  };
  expect([await list("failed"), await list(["waiting"]), await list(undefined)]).toEqual([
    ["zoe/f"],
    ["a b/é", "ann/a"],
    ["/c", "a b/é", "ann/a", "zoe/f"],
  ]);
  await expect(list("broken")).rejects.toMatchObject({ code: "invalid_input" });
});
