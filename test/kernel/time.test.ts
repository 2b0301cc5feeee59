import { createAgent, memoryStore, planExecute, reflexion, rewoo, textOf } from "sele";
import { jobTools } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { approve, call, calls, dump, expectSendable, gate, lastText, never, simple } from "../support/kit.ts";

const DAY = 86_400_000;
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());
const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

/** A message such as `pay {"n":1}` has the scripted model make that call. It says back anything else. */
function script(request) {
  expectSendable(request);
  const [part] = request.messages.at(-1).content;
  if (part.type === "tool-result") return `result: ${textOf(part.content)}`;
  const [, name, input] = /^(\w+) (\{.*\})$/.exec(lastText(request)) ?? [];
  return name
    ? calls(call(name, JSON.parse(input)))
    : `heard: ${lastText(request).replace(/^\[.*\]\n/, "(job) ")}`;
}

function world(options = {}) {
  const paid = [];
  const store = memoryStore();
  const waiting = async ({ name, timeout }, scope) => (await scope.waitFor(name, { timeout })) ?? "timed out";
  const tools = [
    simple("pay", ({ n }) => `paid ${paid.push(n) && n}`),
    simple("wait", undefined, { steps: waiting }),
    simple("watch", undefined, { steps: waiting, background: true }),
    simple("nap", undefined, { steps: ({ ms }, scope) => scope.sleep(ms).then(() => "awake") }),
    simple("pay_later", undefined, {
      background: true,
      steps: async ({ ms = 0, n }, scope) =>
        scope.sleep(ms).then(async () => (await scope.call("pay", { n })).text),
    }),
    ...jobTools(),
    ...(options.tools ?? []),
  ];
  const model = scriptedModel(script);
  const agent = (own = store) => createAgent({ model, ...options, store: own, tools });
  /** An agent that sets no timers, as if its page were closed between calls. */
  const closed = () => agent({ ...store, alarm() {} });
  return { paid, store, model, agent, closed, thread: agent().thread("t") };
}

const said = ({ state }) =>
  state.messages
    .filter(({ role }) => role === "assistant")
    .map(({ content }) => textOf(content))
    .filter(Boolean);
const heard = (thread) =>
  said(thread)
    .filter((text) => text.startsWith("heard: "))
    .map((text) => text.slice(7));

describe("the inbox", () => {
  test("starts a run for each message in order, holds one until its time, and drops a repeated id", async () => {
    const { thread, store } = world();
    await Promise.all([
      thread.send("later", { at: Date.now() + 40 * DAY, id: "a" }),
      thread.send("one"),
      thread.send("two", { id: "b" }),
      thread.send("again", { id: "b" }),
    ]);
    await pass(40 * DAY - 1);
    expect([heard(thread), thread.state.inbox]).toMatchObject([["one", "two"], [{ id: "a" }]]);
    await pass(1);
    await thread.send("again", { id: "a" });
    await pass();
    expect([heard(thread), thread.state.inbox, await store.list("w/"), vi.getTimerCount()]).toEqual([
      ["one", "two", "later"],
      [],
      [],
      0,
    ]);
  });

  test("cancels no approval and no wait", async () => {
    const { thread, paid } = world({ interruptOn: { pay: true } });
    const { pending } = await thread.run('pay {"n":1}');
    await thread.send("thanks!");
    await pass(DAY);
    expect(thread.state).toMatchObject({ status: "paused", pending, inbox: [{}] });
    await thread.resume(pending.map(approve));
    await pass();
    expect([paid, said(thread)]).toEqual([[1], ["result: paid 1", "heard: thanks!"]]);
  });

  test("is never busy, whichever process runs the thread, with or without locks", async () => {
    for (const locks of [true, false]) {
      const { opened, open } = gate();
      const { agent, store } = world({ tools: [simple("slow", () => opened)] });
      const { get, list, write } = store;
      const [here, there] = [0, 1].map(() => agent(locks ? store : { get, list, write }).thread("t"));
      const run = here.run("slow {}");
      await pass();
      await there.send("from there");
      await pass(5000);
      open("finished");
      expect((await run).text).toBe("result: finished");
      await pass();
      expect(heard(here)).toEqual(["from there"]);
    }
  });

  test("goes on after a run that failed", async () => {
    const model = scriptedModel([new Error("Down."), "Hello."]);
    const thread = createAgent({ model }).thread("t");
    await Promise.all([thread.send("One."), thread.send("Two.")]);
    await pass();
    expect([thread.state.status, model.requests[1].messages.length]).toEqual(["done", 2]);
  });

  test("takes a message back, and refuses one too many", async () => {
    const { thread } = world({ limits: { maxInbox: 2 } });
    for (const id of ["a", "b"]) await thread.send(id, { id, at: Date.now() + DAY });
    await expect(thread.send("c")).rejects.toMatchObject({ code: "inbox_full" });
    await thread.cancel("a");
    await thread.cancel("no such id");
    await pass(DAY);
    expect(heard(thread)).toEqual(["b"]);
  });
});

describe("a wait in the foreground", () => {
  test("pauses the run, says what for, and goes on by itself", async () => {
    const { thread } = world();
    const result = await thread.run(`nap {"ms":${40 * DAY}}`);
    expect(result).toMatchObject({
      status: "paused",
      pending: [],
      waits: [{ until: Date.now() + 40 * DAY }],
    });
    expect([await thread.resume(), thread.state.waits]).toEqual([result, result.waits]);
    await pass(40 * DAY - 1);
    expect(thread.state.status).toBe("paused");
    await pass(1);
    expect(thread.state).toMatchObject({ status: "done", result: { text: "result: awake" }, waits: [] });
  });

  test("takes one signal, early or late, and drops a repeated id", async () => {
    const { thread } = world();
    for (const data of ["first", "repeat"]) await thread.signal("paid", data, { id: "a" });
    await thread.signal("other", "no");
    expect((await thread.run('wait {"name":"paid"}')).text).toBe("result: first");
    expect((await thread.run('wait {"name":"paid"}')).waits).toMatchObject([{ signal: "paid" }]);
    await thread.signal("paid", { amount: 80 });
    await pass();
    expect(thread.state.result.text).toBe('result: {"amount":80}');
  });

  test.each([
    [DAY - 1, "result: in time"],
    [DAY + 1, "result: timed out"],
  ])("with a signal after %i ms gives %s, however late it is woken", async (after, text) => {
    const { closed, agent, store } = world();
    await closed().thread("t").run(`wait {"name":"a","timeout":${DAY}}`);
    await pass(after);
    // This process stores the signal, and dies before it can resume the run.
    await agent({ ...store, alarm() {}, locks: { held: async () => false, acquire: async () => undefined } })
      .thread("t")
      .signal("a", "in time");
    await pass(2 * DAY);
    expect(await closed().wake()).toBeUndefined();
    expect((await closed().thread("t").load()).result.text).toBe(text);
  });

  const work = [call("nap", { ms: DAY }), call("pay_later", { n: 1, ms: 2 * DAY })];
  const PLANS = {
    "plan-execute": [{ id: "1", task: "Wait.", dependsOn: [] }],
    rewoo: work.map(({ name, input }, index) => ({ id: `#E${index + 1}`, tool: name, input })),
  };
  test.each([planExecute(), rewoo(), reflexion({ evaluate: () => true })])(
    "works under $name, as do jobs",
    async (strategy) => {
      const model = scriptedModel(({ messages, output, tools }) => {
        const hasNews = messages.some(({ content }) => textOf(content).startsWith("[This is not the user"));
        if (output) return JSON.stringify({ steps: hasNews ? [] : PLANS[strategy.name] });
        if (hasNews) return "Noted.";
        return tools.length && messages.at(-1).content[0].type !== "tool-result" ? calls(...work) : "Done.";
      });
      const { thread, paid } = world({ model, strategy });
      expect((await thread.run("Go.")).status).toBe("paused");
      await pass(DAY);
      expect([thread.state.result.text, paid]).toEqual(["Done.", []]);
      await pass(DAY);
      expect([thread.state.result.text, paid]).toEqual(["Noted.", [1]]);
    },
  );
});

describe("a background job", () => {
  test("gives a receipt, outlives the chat and an abort, and reports as not the user", async () => {
    const { thread, model } = world();
    expect((await thread.run('watch {"name":"paid"}')).text).toMatch(/Started as the background job/);
    await pass();
    const [job] = thread.state.jobs;
    expect([job, thread.state.waits]).toMatchObject([
      { name: "watch", status: "waiting" },
      [{ job: job.id }],
    ]);
    await thread.run("thanks!");
    await thread.abort();
    await thread.signal("paid", "80 paid");
    await pass();
    expect([heard(thread), thread.state.jobs, thread.state.calls]).toEqual([
      ["thanks!", "(job) 80 paid"],
      [],
      [],
    ]);
    expect(lastText(model.requests.at(-1))).toMatch(/^\[This is not the user speaking/);
    expect(thread.state.messages.at(-2).fromJob).toBe(job.id);
  });

  test("asks for approval without holding up the run, and takes it while a run is going", async () => {
    const { opened, open } = gate();
    const { thread, paid, agent } = world({
      interruptOn: { pay: true },
      tools: [simple("slow", () => opened)],
    });
    await thread.run('pay_later {"n":1}');
    await pass();
    const { pending } = thread.state;
    expect([thread.state.status, pending]).toMatchObject([
      "done",
      [{ name: "pay", job: thread.state.jobs[0].id }],
    ]);
    expect((await agent().threads()).threads).toMatchObject([{ status: "done", pending: 1, jobs: 1 }]);
    const run = thread.run("slow {}");
    await pass();
    expect(thread.state).toMatchObject({ status: "running", pending });
    await agent().thread("t").resume(pending.map(approve));
    await pass();
    expect([paid, thread.state.status]).toEqual([[1], "running"]);
    open("ok");
    await run;
    await pass();
    await thread.resume(pending.map(approve));
    expect([paid, heard(thread)]).toEqual([[1], ["(job) paid 1"]]);
  });

  test("can be a subagent, which shares the files and is counted in the usage", async () => {
    const { thread } = world({
      subagents: [{ name: "clerk", description: "Files things.", background: true }],
    });
    const description = 'write_file {"file_path":"/a","content":"x"}';
    await thread.run(`task ${JSON.stringify({ subagent_type: "clerk", description })}`);
    await pass();
    expect([
      heard(thread),
      await thread.files.read("/a"),
      thread.state.usage.byAgent.clerk.modelCalls,
    ]).toEqual([["(job) result: Wrote /a"], "x", 2]);
  });

  test("in one process does not keep another from running the thread, and is cancelled from there", async () => {
    const signals = [];
    const hang = simple("hang", (_, { signal }) => signals.push(signal) && never(), { background: true });
    const { thread, agent } = world({ tools: [hang] });
    await thread.run("hang {}");
    await pass();
    const there = agent().thread("t");
    expect((await there.run("hello")).text).toBe("heard: hello");
    await there.cancel(there.state.jobs[0].id);
    await pass();
    expect([signals[0].aborted, (await there.load()).jobs, heard(there)]).toEqual([true, [], ["hello"]]);
  });

  test("that fails, or reaches a limit, says so", async () => {
    const chatter = simple("chatter", undefined, {
      background: true,
      async steps(_, scope) {
        for (;;) await scope.ask("More.");
      },
    });
    const broken = simple("broken", () => Promise.reject(new Error("No luck.")), { background: true });
    const { thread } = world({ tools: [chatter, broken], limits: { maxSteps: 3 } });
    for (const name of ["broken", "chatter"]) await thread.run(`${name} {}`).then(() => pass());
    expect(heard(thread)).toEqual(["(job) No luck.", "(job) It reached the limit max_steps."]);
  });

  test("ends with its thread", async () => {
    const { thread, store, paid } = world({ tools: [simple("hang", never, { background: true })] });
    await thread.run(`pay_later {"n":1,"ms":${DAY}}`);
    await thread.run("hang {}");
    await pass();
    await thread.delete();
    await pass();
    expect([vi.getTimerCount(), await store.list("")]).toEqual([0, []]);
    await pass(2 * DAY);
    expect(paid).toEqual([]);
  });

  test("is set, listed and cancelled by the model", async () => {
    const { thread } = world();
    for (const note of ["tea", "cake"])
      await thread.run(`set_reminder {"minutes":1440,"note":"${note}"}`).then(() => pass());
    const jobs = JSON.parse((await thread.run("list_jobs {}")).text.replace("result: ", ""));
    expect(jobs).toMatchObject([{ input: { note: "tea" }, until: new Date(Date.now() + DAY).toJSON() }, {}]);
    expect((await thread.run(`cancel_job {"id":"${jobs[0].id}"}`)).text).toMatch(/Cancelled/);
    expect((await thread.run(`cancel_job {"id":"${jobs[0].id}"}`)).text).toMatch(/No open job/);
    await pass(DAY);
    expect(heard(thread)).toEqual(["(job) Your reminder: cake"]);
  });
});

describe("an agent that keeps waking itself is stopped", () => {
  const looping = (...list) =>
    scriptedModel((request) =>
      request.messages.at(-1).content[0].type === "tool-result" ? "Done." : calls(...list),
    );
  const limits = { maxWakes: 5, maxJobs: 4, maxRepeats: Infinity };

  test.each([
    ["by a job", [call("pay_later")], 6],
    ["by jobs that multiply", [call("pay_later"), call("pay_later")], 1 + 4 * 5],
    ["by a message", [call("poke")], 6],
  ])("%s", async (_, list, most) => {
    const poke = simple("poke", (_, { thread }) => thread.send("Again."));
    const { thread } = world({ model: looping(...list), limits, tools: [poke] });
    const runs = () => thread.state.events.filter(({ type }) => type === "run_start").length;
    await thread.run("Go.");
    await pass(DAY);
    const first = runs();
    expect([first >= 6, first <= most, thread.state.status, vi.getTimerCount()]).toEqual([
      true,
      true,
      "done",
      0,
    ]);
    await thread.send("Go on.");
    await pass(DAY);
    expect(runs()).toBeGreaterThanOrEqual(first + 6);
  });
});

describe("an approval", () => {
  const interruptOn = { pay: { when: ({ n }) => n > 1, role: "staff", expiresIn: DAY } };

  test("with a role is for those who have it, and records who gave it", async () => {
    const { thread, agent, paid } = world({ interruptOn });
    await thread.run('pay {"n":1}');
    const { pending } = await thread.run('pay {"n":2}');
    expect(pending).toMatchObject([{ role: "staff", expiresAt: Date.now() + DAY }]);
    const decide = (user, action) =>
      agent()
        .thread("t", user)
        .resume([{ id: pending[0].id, action, input: { n: 9 }, actor: "boss" }]);
    for (const action of ["approve", "edit", "reject"])
      await expect(decide({ actor: "customer", roles: [] }, action)).rejects.toMatchObject({
        code: "forbidden",
      });
    await decide({ actor: "sam", roles: ["staff"] }, "approve");
    const decisions = (await thread.load()).events.filter(({ type }) => type === "decision");
    expect([paid, decisions.map(({ actor }) => actor), JSON.stringify(decisions).includes("boss")]).toEqual([
      [1, 2],
      ["sam"],
      false,
    ]);
  });

  test("with a role cannot be used again through a fork or a rewind", async () => {
    const { thread, agent, paid } = world({ interruptOn });
    await thread.resume((await thread.run('pay {"n":2}')).pending.map(approve));
    const customer = agent().thread("t", { roles: [] });
    for (const { seq } of thread.state.events) await (await customer.fork({ at: seq })).resume();
    await customer.rewind(thread.state.messages[2].seq);
    expect([(await customer.resume()).status, paid]).toEqual(["paused", [2]]);
  });

  test("that expires tells the model that nobody answered, and takes no late answer", async () => {
    const { closed, paid } = world({ interruptOn });
    const { pending } = await closed().thread("t").run('pay {"n":2}');
    expect(await closed().wake()).toBe(Date.now() + DAY);
    await pass(DAY);
    const thread = closed().thread("t");
    await expect(thread.resume(pending.map(approve))).rejects.toMatchObject({ code: "invalid_decision" });
    await pass();
    expect([said(thread), paid]).toEqual([[expect.stringContaining("Nobody answered")], []]);
  });
});

describe("what fell due while the thread was closed", () => {
  test("is done by wake, which reads no other thread and gives the next time", async () => {
    const contexts = [];
    const { closed, store, agent } = world({ system: ({ context }) => `${contexts.push(context)}` });
    for (const days of [1, 3])
      await closed()
        .thread(`in ${days}`, { owner: "ada" })
        .send("ring", { at: Date.now() + days * DAY });
    await pass(2 * DAY);
    const read = [];
    const spying = agent({ ...store, alarm() {}, get: (key) => read.push(key) && store.get(key) });
    expect(await spying.wake({ context: ({ owner }) => owner })).toBe(Date.now() + DAY);
    expect([contexts, read.filter((key) => key.includes("in%203"))]).toEqual([["ada"], []]);
  });

  test("happens once when two tabs open it", async () => {
    const { closed, agent, paid } = world();
    await closed().thread("t").run(`pay_later {"n":1,"ms":${DAY}}`);
    await closed()
      .thread("t")
      .send("ring", { at: Date.now() + DAY });
    await pass(2 * DAY);
    const tabs = [agent().thread("t"), agent().thread("t")];
    for (const tab of tabs) tab.subscribe(() => {});
    await pass(2000);
    expect([paid, ...tabs.map((tab) => heard(tab).sort())]).toEqual([
      [1],
      ...Array(2).fill(["(job) paid 1", "ring"]),
    ]);
  });

  test("is given up if it brings its process down every time", async () => {
    const { agent, store, closed } = world({
      tools: [simple("crash", never, { background: true, idempotent: true })],
    });
    const { get, list, write } = store;
    await agent({ get, list, write, singleProcess: true, alarm() {} })
      .thread("t")
      .run("crash {}");
    for (let restarts = 0; restarts < 8; restarts++) {
      agent({ get, list, write, singleProcess: true, alarm() {} }).wake();
      await pass();
    }
    const thread = closed().thread("t");
    await thread.load();
    expect([thread.state.jobs, heard(thread)]).toEqual([[], [expect.stringContaining("stored nothing")]]);
  });
});

describe("a copy", () => {
  test.each([
    ["fork", (thread) => thread.fork()],
    ["import", async (thread, agent) => agent().import(await thread.export(), { id: "copy" })],
  ])("made by %s holds its jobs and messages until it is asked", async (by, copy) => {
    const { thread, agent, paid, store } = world();
    await thread.run(`pay_later {"n":1,"ms":${DAY}}`);
    await thread.send("ring", { at: Date.now() + DAY });
    await thread.signal("early");
    await thread.run(`nap {"ms":${DAY}}`);
    const other = await copy(thread, agent);
    other.subscribe(() => {});
    const before = await dump({ list: () => store.list(`t//${other.id}/`) });
    await pass(2 * DAY);
    expect([paid, await dump({ list: () => store.list(`t//${other.id}/`) })]).toEqual([[1], before]);
    expect(other.state).toMatchObject({
      status: "paused",
      asleep: true,
      jobs: [{}],
      inbox: [{}],
      waits: [{}, {}],
    });
    expect((await other.resume()).text).toBe("result: awake");
    await pass();
    expect([heard(other), other.state.asleep]).toEqual([["ring", "(job) paid 1"], undefined]);
    // The original of a fork may still use the signal.
    expect((await other.run('wait {"name":"early"}')).status).toBe(by === "fork" ? "paused" : "done");
  });
});

test("a rewind ends the jobs that it takes back, and leaves earlier ones and the inbox", async () => {
  const { thread, paid } = world();
  for (const n of [1, 2]) await thread.run(`pay_later {"n":${n},"ms":${DAY}}`).then(() => pass());
  await thread.send("ring", { at: Date.now() + 2 * DAY });
  await thread.rewind(thread.state.messages[4].seq);
  await pass(2 * DAY);
  expect([paid, heard(thread)]).toEqual([[1], ["(job) paid 1", "ring"]]);
});
