import { memoryStore, SeleError, textOf } from "sele";
import { scriptedModel } from "sele/testing";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { approve, dump, gate, never, simple } from "../support/kit.ts";
import { DAY, pass, world } from "../support/world.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

describe("a context", () => {
  const interruptOn = { pay: { role: "staff", when: ({ n }) => n === 1 }, pay_later: { role: "staff" } };
  const contexts = (paid) => paid.map(({ context }) => context);
  const PEOPLE = [
    ["actors", { actor: "ada" }, { actor: "sam" }],
    ["roles", { roles: [] }, { roles: ["staff"] }],
    ["nothing else", {}, {}],
  ];

  test.each(PEOPLE)("stays its giver's, for handles that differ by %s", async (_, customer, staff) => {
    const { main, paid, thread } = world({ interruptOn });
    const ada = main.thread("t", { ...customer, context: "ada" });
    const sam = () => main.thread("t", { ...staff, context: "sam" });
    await ada.run('pay_later {"n":0};pay {"n":1}');
    await ada.send('pay {"n":2}');
    await sam().send('pay {"n":3}');
    await main.thread("t").send('pay {"n":4}');
    await pass();
    await sam().resume(thread.state.pending.map(approve));
    await pass();
    expect(contexts(paid.sort((a, b) => a.n - b.n))).toEqual(["ada", "ada", "ada", "sam", undefined]);
  });

  test.each([
    ["is missing after a restart", {}, undefined],
    ["is the thread's after a restart, if there is one", { threadContext: "shop" }, "shop"],
  ])("%s, and never the approver's", async (_, more, expected) => {
    const { main, agent, paid } = world({ interruptOn });
    const { pending } = await main.thread("t", { roles: [], context: "ada" }).run('pay {"n":1}');
    await agent()
      .thread("t", { roles: ["staff"], context: "sam", ...more })
      .resume(pending.map(approve));
    expect(contexts(paid)).toEqual([expected]);
  });

  test.each([
    ["no roles", [], "ada"],
    ["the same roles", ["staff"], "ada"],
    ["the same roles, after a restart", ["staff"], undefined],
  ])(
    "is not lent by an approver with no actor and %s, even at a second click",
    async (_, roles, expected) => {
      const { main, agent, paid } = world({ interruptOn: { order: true } });
      const { pending } = await main.thread("t", { roles, context: "ada" }).run('order {"n":1}');
      const sam = (expected ? main : agent()).thread("t", { roles, context: "sam" });
      await sam.resume(pending.map(approve));
      await sam.resume(pending.map(approve));
      await sam.signal("paid").then(() => pass());
      expect(contexts(paid)).toEqual([expected]);
    },
  );

  test("is given again after a restart by an owner who has neither actor nor roles", async () => {
    const { main, agent, paid } = world({ interruptOn: { pay: true } });
    const { pending } = await main.thread("t", { roles: [], context: "old" }).run('pay {"n":1}');
    await agent().thread("t", { roles: [], context: "new" }).resume(pending.map(approve));
    expect(contexts(paid)).toEqual(["new"]);
  });

  test("is given again by its giver, after a restart or to renew it", async () => {
    const { main, agent, paid } = world({ interruptOn: { pay: true } });
    for (const next of [main, agent()]) {
      const { pending } = await main.thread("t", { actor: "ada", context: "old" }).run('pay {"n":1}');
      await next.thread("t", { actor: "ada", context: "new" }).resume(pending.map(approve));
    }
    expect(contexts(paid)).toEqual(["new", "new"]);
  });
});

test.each([
  [never, "has ended with an unknown outcome"],
  [() => Promise.reject(new Error("Declined.")), "has failed"],
])("a job that may have had its effect is not said to have failed (%#)", async (run, expected) => {
  const { thread, told } = world({ tools: [simple("wire", run, { background: true, timeout: 1000 })] });
  await thread.run("wire {}").then(() => pass(2000));
  expect(told()).toContain(`(wire) ${expected}.`);
});

test("background subagents take turns, as maxSubagents says", async () => {
  const [{ opened, open }, started] = [gate(), []];
  const { thread } = world({
    tools: [simple("slow", () => started.push(1) && opened)],
    subagents: [{ name: "clerk", description: "Works.", background: true }],
    limits: { maxSubagents: 2 },
  });
  await thread.run(Array(5).fill('task {"subagent_type":"clerk","description":"slow {}"}').join(";"));
  await pass(5000);
  expect(started).toHaveLength(2);
  open();
  await pass();
  expect([started.length, thread.state.jobs]).toEqual([5, []]);
});

test("a job whose system function throws says why, and is tried again ever more slowly", async () => {
  let failures = 0;
  let isDown = false;
  const system = () => (isDown ? Promise.reject(new Error(`Settings are down (${++failures}).`)) : "");
  const { thread, told } = world({ system, onError() {} });
  await thread.run("watch {}").then(() => pass());
  isDown = true;
  await thread.signal("paid", "R-1");
  await pass(60_000);
  expect([failures, thread.state.jobs]).toMatchObject([
    6,
    [{ status: "waiting", error: { code: "invalid_config" } }],
  ]);
  isDown = false;
  await pass(60_000);
  expect([told().includes("R-1"), thread.state.jobs]).toEqual([true, []]);
});

describe("a run that failed", () => {
  test("is woken in a copy by the signal that it waits for", async () => {
    let isDown = false;
    const system = () => (isDown ? Promise.reject(new Error("Down.")) : "");
    const { thread, agent, paid } = world({ system, interruptOn: { look: true }, onError() {} });
    const { pending } = await thread.run('look {};order {"n":1}');
    isDown = true;
    await expect(thread.resume(pending.map(approve))).rejects.toThrow("Down.");
    isDown = false;
    const moved = await agent(memoryStore()).import(await thread.export());
    await moved.signal("paid").then(() => pass());
    expect([moved.state.status, paid.length]).toEqual(["done", 1]);
  });

  test.each([
    ["a wait", "order", (thread) => thread.signal("paid")],
    ["an approval", "pay", () => pass(DAY)],
  ])("still has %s come due, and then takes its messages", async (_, name, happen) => {
    let isDown = false;
    const system = () => (isDown ? Promise.reject(new Error("Down.")) : "");
    const interruptOn = { pay: { when: ({ n }) => n === 1, expiresIn: DAY }, look: true };
    const { thread } = world({ system, interruptOn, onError() {} });
    const { pending } = await thread.run(`look {};${name} {"n":${name === "pay" ? 1 : 2}}`);
    isDown = true;
    await expect(thread.resume([approve(pending.find(({ name }) => name === "look"))])).rejects.toThrow(
      "Down.",
    );
    isDown = false;
    await thread.send("Hello?");
    await pass(1000);
    expect([thread.state.status, thread.state.inbox.length]).toEqual(["failed", 1]);
    await happen(thread).then(() => pass());
    expect(thread.state).toMatchObject({
      status: "done",
      inbox: [],
      waits: [],
      pending: [],
      result: { text: "Ok." },
    });
  });
});

describe("a run that a rewind opened again", () => {
  const interruptOn = { pay: { expiresIn: DAY } };
  async function rewound(after = 0) {
    const shop = world({ interruptOn });
    const { thread } = shop;
    await thread.resume((await thread.run('pay {"n":1}')).pending.map(approve));
    await pass(after);
    await thread.send("Later.", { at: Date.now() + 2 * DAY });
    await thread.rewind(thread.state.messages[2].seq);
    return shop;
  }

  test.each([0, 3 * DAY])("has its approval expire, and then takes its messages (%#)", async (after) => {
    const { thread, paid, told } = await rewound(after);
    await pass(DAY - 1);
    expect(thread.state.pending).toHaveLength(after ? 0 : 1);
    await pass(1);
    expect([thread.state.pending, told()]).toEqual([[], expect.stringContaining("paid 1")]);
    expect(thread.state.events.findLast(({ type }) => type === "tool_result").outcome).toBe("expired");
    await pass(DAY);
    expect([thread.state.inbox, told().endsWith("Later."), paid.length]).toEqual([[], true, 1]);
  });

  test("has its sleep end", async () => {
    const run = (scope) => scope.sleep(DAY).then(() => "Awake.");
    const { thread } = world({ strategy: { name: "own", run } });
    await thread.run("Sleep.");
    await thread.steer("Typo.");
    await thread.rewind(thread.state.messages[1].seq);
    await pass(DAY);
    expect(thread.state.result.text).toBe("Awake.");
  });

  test("in mid-turn has its approval expire too, but goes on only when asked", async () => {
    const tools = [simple("peek", () => "seen", { readOnly: true, sequential: true })];
    const { thread, model } = world({ interruptOn, tools });
    await thread.run('pay {"n":1};peek {};peek {}');
    await thread.rewind(thread.state.messages.at(-1).seq);
    expect([thread.state.status, thread.state.pending.length]).toEqual(["interrupted", 1]);
    await pass(DAY);
    expect([thread.state.status, thread.state.pending, model.requests.length]).toEqual([
      "interrupted",
      [],
      1,
    ]);
    expect((await thread.resume()).text).toMatch(/Nobody answered in time/);
  });

  test("stays asleep in a copy", async () => {
    const { thread } = world({ interruptOn });
    await thread.resume((await thread.run('pay {"n":1}')).pending.map(approve));
    const fork = await thread.fork();
    await fork.rewind(fork.state.messages[2].seq).then(() => pass(2 * DAY));
    expect(fork.state.pending).toHaveLength(1);
  });
});

describe("work that is resumed again and again", () => {
  test("fails with the error that kept it from being stored", async () => {
    const store = memoryStore();
    const write = (batch) =>
      JSON.stringify(batch).includes("TOO LARGE")
        ? Promise.reject(new SeleError("quota_exceeded", "The disk is full."))
        : store.write(batch);
    const { thread } = world({
      store: { ...store, write },
      model: scriptedModel(() => "TOO LARGE"),
      onError() {},
    });
    await thread.send("Go.");
    await pass(DAY);
    expect(thread.state.error).toEqual({
      code: "quota_exceeded",
      message: expect.stringMatching(/5 times.*disk is full/),
    });
  });

  test("is recovered by wake on a store that asks for it, and names the call that it dies in", async () => {
    const { get, list, write } = memoryStore();
    const store = { get, list, write, alarm() {}, singleProcess: true, recovers: () => true };
    const { agent, paid } = world({ store, onError() {} });
    const errors = [];
    agent().thread("t").run('hang {"n":1}');
    await pass();
    expect((await agent().thread("t").load()).status).toBe("interrupted");
    for (let restarts = 0; restarts < 5; restarts++) {
      agent().wake({ attempts: 2, onError: ({ message }) => errors.push(message) });
      await pass();
    }
    expect([paid.length, errors, await list("w/")]).toEqual([
      3,
      [expect.stringContaining("a call of hang")],
      [],
    ]);
  });
});

describe("signals that nobody waits for", () => {
  async function full() {
    const { thread } = world({ limits: { maxInbox: 2 } });
    for (const id of ["a", "b"]) await thread.signal("other", null, { id });
    return thread;
  }

  test("do not keep out the one that is awaited", async () => {
    const thread = await full();
    await thread.run("wait {}");
    await thread.signal("paid", "R-1").then(() => pass());
    expect(thread.state.result.text).toBe("result: R-1");
  });

  test.each([
    ["after a day", () => pass(DAY)],
    ["when one is cancelled", (thread) => thread.cancel("b")],
  ])("make room for an early one %s", async (_, happen) => {
    const thread = await full();
    await expect(thread.signal("paid", "R-1")).rejects.toMatchObject({ code: "inbox_full" });
    await happen(thread);
    await thread.signal("paid", "R-1");
    expect((await thread.run("wait {}")).text).toBe("result: R-1");
  });
});

test("the app's messages are never the agent waking itself", async () => {
  let finish = (_value) => {};
  const work = simple("work", () => new Promise((resolve) => (finish = resolve)));
  const { thread } = world({ tools: [work], limits: { maxWakes: 2, maxRepeats: Infinity } });
  for (let count = 0; count < 6; count++) {
    await thread.send("work {}");
    finish("done");
    await pass();
  }
  expect(thread.state.messages.filter(({ content }) => textOf(content) === "work {}")).toHaveLength(6);
});

test("a tool that works on after its thread was erased cannot bring it back", async () => {
  const handles = [];
  const late = simple("late", (_, { thread }) => handles.push(thread) && never(), { background: true });
  const { main, store } = world({ tools: [late] });
  await main
    .thread("t", { owner: "ada" })
    .run("late {}")
    .then(() => pass());
  await main.erase("ada");
  await expect(handles[0].send("Ada's address")).rejects.toThrow();
  await expect(handles[0].signal("address", "Ada's")).rejects.toThrow();
  expect(await dump(store)).toBe("");
});

test("a job that loses a race to write, and then cannot read what it missed, goes on later", async () => {
  const inner = memoryStore();
  let [races, failsNext] = [1, false];
  const store = {
    ...inner,
    async get(key) {
      if (!failsNext) return inner.get(key);
      failsNext = false;
      throw new Error("The database is restarting.");
    },
    async write(batch) {
      if (!/tool_call.*"pay\\"/.test(JSON.stringify(batch)) || !races--) return inner.write(batch);
      failsNext = true;
      return false;
    },
  };
  const { thread, paid } = world({ store, onError() {} });
  await thread.run('order_later {"n":1}');
  await thread.signal("paid").then(() => pass(10_000));
  expect([races < 0, paid.length, thread.state.jobs]).toEqual([true, 1, []]);
});
