// A host that freezes between requests and limits their time. The models are scripted, and the clock is fake.
import { createAgent } from "sele";
import { agUiHandler } from "sele/ag-ui";
import { connect, createHandler, deadlineIn } from "sele/http";
import { scriptedModel } from "sele/testing";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { DATABASES } from "../support/databases.ts";
import { call, calls, simple } from "../support/kit.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const LIMIT = 60_000;
const pass = (time) => vi.advanceTimersByTimeAsync(time);
const sleep = (time) => new Promise((resolve) => setTimeout(resolve, time));

/** The message `tool count` has that tool called so many times. A model call takes 4 seconds, and a payment 9. */
function shop() {
  const paid = [];
  const model = scriptedModel(async ({ messages }) => {
    const index = messages.findLastIndex(({ content }) => content[0].type === "text");
    const [name, count = 0] = messages[index].content[0].text.split(" ");
    const made = (messages.length - 1 - index) / 2;
    await sleep(name === "ponder" ? 2 * LIMIT : 4000);
    return made < Number(count) ? calls(call(name, { n: made })) : "Done.";
  });
  const payments = async (_, scope) => {
    for (let n = 0; n < 8; n++) await scope.call("pay", { n });
  };
  const tools = [
    simple("pay", ({ n }) => sleep(9000).then(() => paid.push(n))),
    simple("batch", undefined, { background: true, steps: payments }),
    simple("nap", undefined, { steps: (_, scope) => scope.sleep(5000) }),
    simple("doze", undefined, { steps: (_, scope) => scope.sleep(10 * LIMIT) }),
  ];
  return { paid, model, tools };
}

/**
 * Each request gets a new instance, which lives until its response and its `waitUntil` are over. `faults` has what the
 * platform would not allow: a request past its limit, or a write to a thread from an instance that is frozen.
 */
async function platform(makeHandler = createHandler) {
  const database = await DATABASES.SQLite();
  const { paid, ...options } = shop();
  const faults = [];
  const host = { paid, faults, awake: 0, model: options.model, fetch, cron, load };

  async function invoke(serve) {
    const began = Date.now();
    const store = database.store();
    let frozen = false;
    const write = (batch) => (frozen ? Promise.reject(faults.push(batch)) : store.write(batch));
    const work = [];
    host.awake++;
    const result = await serve(createAgent({ ...options, store: { ...store, write } }), work);
    void Promise.all(work).then(() => {
      frozen = true;
      host.awake--;
      if (Date.now() - began > LIMIT) faults.push("too long");
    });
    return result;
  }

  function fetch(url, init) {
    return invoke(async (agent, work) => {
      const settings = { authorize: () => "ann", timeLimit: LIMIT, onError: (error) => faults.push(error) };
      const handler = makeHandler(agent, { ...settings, waitUntil: (each) => work.push(each) });
      return handler(new Request(url, init));
    });
  }
  function cron() {
    return invoke((agent) =>
      agent.wake({ deadline: deadlineIn(LIMIT), onError: (error) => faults.push(error) }),
    );
  }
  function load() {
    const store = { ...database.store(), alarm() {} };
    return createAgent({ ...options, store })
      .thread("t", { owner: "ann", deadline: { lastStart: 0, cutOff: 0 } })
      .load();
  }
  return host;
}

const post = (host, route, body) =>
  host.fetch(`http://host.test${route}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
const upTo = (count) => Array.from({ length: count }, (_, n) => n);
const cutCalls = ({ events }) => events.filter(({ outcome }) => outcome === "unknown");

test("a client's run outlasts many requests, with no step cut off or done twice", async () => {
  const host = await platform();
  const result = connect("http://host.test", { fetch: host.fetch }).thread("t").run("pay 15");
  await pass(4 * LIMIT);
  expect(await Promise.race([result, "late"])).toMatchObject({ status: "done" });
  expect([host.paid, host.model.requests.length, cutCalls(await host.load())]).toEqual([upTo(15), 16, []]);
  expect([host.faults, host.awake]).toEqual([[], 0]);
});

test("with no client, it stops between two steps, and any later request goes on at once", async () => {
  const host = await platform();
  const answer = post(host, "/threads/t/run", { input: "pay 5" });
  await pass(45_000);
  expect([(await answer).status, (await (await answer).json()).error.code]).toEqual([503, "time_limit"]);
  expect([(await host.load()).status, host.paid, host.awake]).toEqual(["interrupted", upTo(3), 0]);
  await host.fetch("http://host.test/threads/t/status");
  await pass(30_000);
  expect([(await host.load()).status, host.paid, host.faults]).toEqual(["done", upTo(5), []]);
});

test("three cron calls at once carry on a job, and pay nothing twice", async () => {
  const host = await platform();
  await post(host, "/threads/t/send", { input: "batch 1" });
  for (let minute = 0; minute < 3; minute++) {
    await pass(LIMIT);
    for (const _ of upTo(3)) void host.cron();
  }
  await pass(LIMIT);
  const state = await host.load();
  expect([state.status, state.jobs, state.inbox, cutCalls(state)]).toEqual(["done", [], [], []]);
  expect([host.paid, host.faults, host.awake]).toEqual([upTo(8), [], 0]);
});

test("a request stays for a timer that is near, and leaves a later one to cron", async () => {
  const host = await platform();
  await post(host, "/threads/t/send", { input: "nap 1" });
  await pass(14_000);
  expect([(await host.load()).status, host.awake]).toEqual(["done", 0]);
  await post(host, "/threads/t/send", { input: "doze 1" });
  await pass(5000);
  expect([host.awake, vi.getTimerCount()]).toEqual([0, 0]);
  await pass(10 * LIMIT);
  await Promise.all([host.cron(), pass(5000)]);
  expect([(await host.load()).status, host.faults]).toEqual(["done", []]);
});

test("a step that can never fit fails its run, and is not paid for without end", async () => {
  const host = await platform();
  const result = connect("http://host.test", { fetch: host.fetch })
    .thread("t")
    .run("ponder")
    .catch((error) => error);
  await pass(4 * LIMIT);
  expect(await Promise.race([result, "late"])).toMatchObject({
    code: "time_limit",
    message: expect.stringContaining("One step takes longer"),
  });
  expect([(await host.load()).status, host.model.requests.length, host.faults]).toEqual(["failed", 3, []]);
});

test("an AG-UI run stops in time too, and goes on with the next request", async () => {
  const host = await platform(agUiHandler);
  const messages = [{ id: "m", role: "user", content: "pay 5" }];
  async function ask(runId) {
    const text = post(host, "/", { threadId: "t", runId, messages }).then((response) => response.text());
    await pass(LIMIT);
    return text;
  }
  expect(await ask("1")).toContain("time_limit");
  expect(await ask("2")).toContain("RUN_FINISHED");
  expect([host.paid, host.faults]).toEqual([upTo(5), []]);
});

test("a deadline that is over does not bind a handle that has none", async () => {
  const { paid, ...options } = shop();
  const agent = createAgent(options);
  const plain = agent.thread("t");
  const limited = agent
    .thread("t", { deadline: deadlineIn(LIMIT) })
    .run("pay 9")
    .catch((error) => error.code);
  await pass(LIMIT);
  await Promise.all([plain.resume(), pass(2 * LIMIT)]);
  expect([await limited, paid]).toEqual(["time_limit", upTo(9)]);
});

test("a time limit in seconds, or a deadline that is a number, is refused", () => {
  const agent = createAgent({ model: scriptedModel([]) });
  expect(() => createHandler(agent, { authorize: () => "ann", timeLimit: 60 })).toThrow(/in milliseconds/);
  expect(() => agent.thread("t", { deadline: Date.now() })).toThrow(/deadlineIn/);
});
