import { askUser, memoryStore, planExecute, reAct, reflexion, rewoo, storeFiles, textOf } from "sele";
import { guard } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { staysDone, timeline } from "sele/timeline";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { approve, never, simple } from "../support/kit.ts";
import { DAY, pass, seqOf, world } from "../support/world.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const first = ({ state }) => state.messages[0].seq;
const retry = async (thread, input) => {
  await thread.rewind(first(thread));
  return thread.run(input);
};
const notesIn = (model) =>
  model.requests
    .at(-1)
    .messages.map(({ content }) => textOf(content))
    .filter((text) => text.includes("taken back"));
const lastOutcome = ({ state }) => state.events.findLast(({ type }) => type === "tool_result").outcome;

/** Forks a thread at every event, and has each fork go on as far as it can with nobody deciding. */
async function forkEverywhere(thread) {
  for (const { seq } of thread.state.events) {
    await (await thread.fork({ at: seq }))
      .resume()
      .catch(({ code }) => expect(code).toBe("nothing_to_resume"));
    await pass(DAY);
  }
}

describe("what a rewind drops", () => {
  test("is told to the model once, however often it is taken back, and to a UI beforehand", async () => {
    const { thread, model, agent } = world({ mounts: { "/m/": storeFiles(memoryStore(), "m") } });
    const write = (path) => `write_file {"file_path":"${path}","content":"x"}`;
    await thread.run(`pay {"n":1};look {};${write("/own")};${write("/m/a")};ls {}`);
    expect(staysDone(thread.state, first(thread))).toMatchObject([
      { type: "call", name: "pay", input: { n: 1 }, text: "paid 1" },
      { name: "write_file", input: { file_path: "/m/a" } },
    ]);
    await retry(thread, 'pay {"n":2}');
    expect(staysDone(thread.state, first(thread))).toMatchObject([{ input: { n: 2 } }]);
    await thread.rewind(first(thread));
    await agent().thread("t").run("Hello.");
    const [note, ...others] = notesIn(model);
    expect([note.split("\n").length, others]).toEqual([4, []]);
    expect(note).toMatch(/paid 1.*\/m\/a.*paid 2/s);
    expect((await thread.load()).messages.map(({ content }) => textOf(content))).toEqual(["Hello.", "Ok."]);
  });

  test("makes no note if nothing was done, and a short one if much was", async () => {
    const { thread, model } = world();
    await thread.run("look {}");
    await retry(
      thread,
      Array.from({ length: 80 }, (_, n) => `pay {"n":"${n}${"x".repeat(2000)}"}`).join(";"),
    );
    expect(notesIn(model)).toEqual([]);
    await retry(thread, "Hello.");
    expect(notesIn(model)[0]).toMatch(/7\d earlier ones.*"79x/s);
    expect(notesIn(model)[0].length).toBeLessThan(6000);
  });

  test.each([
    [(text) => text.replaceAll("4242", "####"), "####"],
    [(text) => (text.includes("4242") ? Promise.reject(new Error("No cards.")) : text), "withheld"],
  ])("passes the guards (%#)", async (input, expected) => {
    const { thread, store } = world();
    await thread.run('pay {"n":4242}');
    const guarded = world({ store, plugins: [guard({ input })] });
    await guarded.thread.load();
    await retry(guarded.thread, "Hello.");
    expect([guarded.told().includes(expected), guarded.told().includes("4242")]).toEqual([true, false]);
  });

  test("includes a signal that was used, which ends no second wait", async () => {
    const { thread, told } = world();
    await thread.run("wait {}");
    await thread.signal("paid", { receipt: "R-1" });
    await pass();
    expect((await retry(thread, "wait {}")).status).toBe("paused");
    expect(told()).toContain('The signal paid came, with {"receipt":"R-1"}');
  });

  test("includes the outcome of a job that began earlier, in a fork too", async () => {
    const { thread, told } = world();
    const { runId } = await thread.run("watch {}");
    await thread.run("Typo.");
    await thread.signal("paid", "R-2");
    await pass();
    const fork = await thread.fork({ at: runId });
    await thread.rewind(seqOf(thread, "Typo."));
    for (const each of [thread, fork]) {
      await each.run("Mended.");
      expect([/The job \w+, watch.*R-2/.test(told()), each.state.jobs]).toEqual([true, []]);
    }
  });

  test("includes a job that was rejected, under the id that the model knows", async () => {
    const { thread, told } = world({ interruptOn: { pay_later: true } });
    await thread.run('pay_later {"n":1}');
    await thread.run("Typo.").then(() => pass());
    const [{ id }] = thread.state.jobs;
    await thread.resume([{ id: thread.state.pending[0].id, action: "reject" }]).then(() => pass());
    await thread.rewind(seqOf(thread, "Typo."));
    await thread.run("Mended.");
    expect(told()).toContain(`The job ${id}, pay_later({"n":1}), failed with "The user rejected`);
  });

  test("includes a call that a client answered without a claim, but no question to the user", async () => {
    const { thread, told } = world({ tools: [simple("move"), askUser] });
    const { pending } = await thread.run('move {"n":1};ask_user {"question":"Why?"}');
    await thread.resume(pending.map(({ id, name }) => ({ id, action: "answer", value: `${name} done` })));
    await retry(thread, "Hello.");
    expect([told().includes('move({"n":1}), gave "move done"'), told().includes("ask_user")]).toEqual([
      true,
      false,
    ]);
  });

  test("names a hidden tool, and shows neither its input nor its result", async () => {
    const charge = simple("charge", () => "secret out", { hidden: true });
    const steps = (_, scope) => scope.call("charge", { card: "secret in" }).then(() => "Bought.");
    const { thread, told } = world({ tools: [charge, simple("buy", undefined, { steps })] });
    await thread.run("buy {}");
    await retry(thread, "Hello.");
    expect(told()).toMatch(/buy.*Bought.*charge/s);
    expect(told()).not.toContain("secret");
  });

  test("leaves out what an earlier release stored without marking it harmless", async () => {
    const { thread, told, agent } = world({ mounts: { "/m/": storeFiles(memoryStore(), "m") } });
    const write = (path) => `write_file {"file_path":"${path}","content":"x"}`;
    await thread.run(`pay {"n":1};look {};${write("own")};${write("m/a")};ls {}`);
    const data = await thread.export();
    const events = data.events.map(({ giver, harmless, ...event }) => event);
    await retry(await agent(memoryStore()).import({ ...data, events }), "Hello.");
    expect(told().match(/(?<=, )\w+(?=\()|m\/a(?=")/g)).toEqual(["pay", "write_file", "m/a", "m/a"]);
  });

  test.each([
    ["planExecute", planExecute(), '{"steps":[{"id":"1","task":"Greet.","dependsOn":[]}]}'],
    ["rewoo", rewoo(), '{"steps":[{"id":"#E1","tool":"look","input":{}}]}'],
    ["reflexion", reflexion(), '{"feedback":"","passed":true,"score":10}'],
  ])("is in every request of %s", async (_, strategy, reply) => {
    const { thread, store } = world();
    await thread.run('pay {"n":1}');
    await thread.rewind(first(thread));
    const next = world({ store, strategy, model: scriptedModel(() => reply) });
    await next.thread.run("Hello.");
    const heard = next.model.requests.map(({ messages }) => JSON.stringify(messages).includes("paid 1"));
    expect([heard.length > 1, heard.includes(false)]).toEqual([true, false]);
  });

  test("reaches a branch that was open at a fork's cut", async () => {
    const run = (scope) => scope.delegate("work", reAct());
    const { thread, model } = world({ strategy: { name: "own", run } });
    await thread.run('pay {"n":1}');
    const asked = model.requests.length;
    const { seq } = thread.state.events.find(({ type }) => type === "tool_start");
    await (await thread.fork({ at: seq })).resume();
    expect(JSON.stringify(model.requests[asked].messages)).toContain("paid 1");
  });

  test("outlasts a summary in the run that hears of it", async () => {
    const compaction = { summarizeAt: 3000, keepMessages: 1, model: scriptedModel(() => "Nothing.") };
    const { thread, told } = world({ compaction });
    await thread.run("Hello.");
    await thread.run('pay {"n":1}');
    await thread.rewind(seqOf(thread, 'pay {"n":1}'));
    await thread.run("word ".repeat(4000));
    expect(told()).toMatch(/were summarised.*paid 1/s);
  });

  test("is still known to a fork that is rewound further", async () => {
    const { thread, told } = world();
    const { runId } = await thread.run("Hello.");
    await thread.run('pay {"n":1}');
    await retry(await thread.fork({ at: runId }), "Hi.");
    expect(told()).toContain("paid 1");
  });

  test("is the runs' files, and not the app's or a job's that goes on", async () => {
    const note = simple("note", undefined, {
      background: true,
      steps: (_, scope, { files }) => scope.waitFor("paid").then(() => files.write("/job", "job")),
    });
    const { thread, agent } = world({ tools: [note] });
    const write = (path) => thread.run(`write_file {"file_path":"${path}","content":"run"}`);
    await thread.files.write("/deleted", "app");
    await thread.run("note {}");
    await thread.run("From here.");
    await write("/run");
    await thread.files.write("/both", "app");
    await write("/both");
    await thread.files.delete("/deleted");
    await thread.files.write("/job", "app");
    await thread.signal("paid");
    await pass();
    const contents = async ({ files }) =>
      Promise.all((await files.list()).map(async ({ path }) => `${path} ${await files.read(path)}`));
    await thread.rewind(seqOf(thread, "From here."));
    expect(await contents(agent().thread("t"))).toEqual(["/both app", "/job job"]);
    await thread.rewind(first(thread));
    expect(await contents(thread)).toEqual(["/both app", "/job app"]);
  });
});

describe("a call that is made again", () => {
  test.each(["pay", "pay_later"])(
    "has the key that %s had, once, whatever the order of its input",
    async (name) => {
      const { thread, paid, agent } = world();
      await thread.run(`${name} {"n":1,"to":"a"}`).then(() => pass());
      await thread.rewind(first(thread));
      const again = `${name} {"to":"a","n":1}`;
      await agent()
        .thread("t")
        .run(`${name} {"n":2};${again};${again}`)
        .then(() => pass());
      expect(paid.map(({ key }) => key === paid[0].key).sort()).toEqual([false, false, true, true]);
      expect(paid.find(({ n }) => n === 2).key).not.toBe(paid[0].key);
    },
  );

  test("has it in a fork at any event, and in a fork of a fork", async () => {
    const { thread, keys, paid } = world();
    await thread.run('pay {"n":1}');
    await forkEverywhere(thread);
    await retry(await (await thread.fork()).fork(), 'pay {"n":1}');
    expect([paid.length > 2, keys()]).toEqual([true, 1]);
  });

  test("has it after a rewind to a steer that came in mid-call, which drops the call whole", async () => {
    const keys = [];
    const wire = simple("wire", async (_, { idempotencyKey, thread }) => {
      if (keys.push(idempotencyKey) === 1) await thread.steer("Typo.");
      return "wired";
    });
    const { thread, told } = world({ tools: [wire] });
    await thread.run("wire {}");
    const seq = seqOf(thread, "Typo.");
    expect(staysDone(thread.state, seq)).toMatchObject([{ name: "wire", text: "wired" }]);
    await thread.rewind(seq);
    expect(thread.state.messages).toHaveLength(1);
    await thread.resume();
    expect([told(), keys]).toEqual([expect.stringContaining('wire({}), gave "wired"'), [keys[0], keys[0]]]);
  });

  test("is asked of the model, and not repeated by a resume alone", async () => {
    const { thread, model, told } = world();
    await thread.run('pay {"n":1}');
    await thread.rewind(thread.state.messages[2].seq);
    expect(thread.state.messages).toHaveLength(1);
    await thread.resume();
    expect([model.requests.length, told()]).toEqual([4, expect.stringContaining("paid 1")]);
  });
});

describe("what was spent stays spent", () => {
  test.each([
    'pay {"n":1}',
    'pay_later {"n":1}',
    'task {"description":"pay {\\"n\\":1}"}',
    'order {"n":1,"ms":1000}',
    'order_later {"n":1,"ms":1000}',
  ])("an approval for %s, in every fork and after every rewind", async (input) => {
    const { thread, paid } = world({ interruptOn: { pay: true, pay_later: true } });
    await thread.signal("paid");
    await thread.run(input);
    await pass(1000);
    await thread.resume(thread.state.pending.map(approve));
    await pass();
    await forkEverywhere(thread);
    for (let last = thread.state.messages.length - 1; last > 0; last--) {
      await thread.rewind(thread.state.messages[last]?.seq).then(
        () => thread.resume(),
        () => {},
      );
      await pass(DAY);
    }
    expect(paid).toHaveLength(1);
  });

  test.each(["order", "order_later"])(
    "a signal that %s took, also while it is still paused",
    async (name) => {
      const { thread, paid } = world();
      await thread.run(`${name} {"n":1,"ms":${400 * DAY}}`);
      await thread.signal("paid");
      await pass();
      await forkEverywhere(thread);
      await pass(400 * DAY);
      await forkEverywhere(thread);
      expect(paid).toHaveLength(1);
    },
  );

  test.each([
    ["approval", (scope) => scope.checkpoint("go", {})],
    ["signal", (scope) => scope.waitFor("paid")],
  ])("a strategy's own %s, also if the run was stopped or asked something since", async (_, ask) => {
    async function run(scope) {
      await ask(scope);
      await scope.sleep(400 * DAY);
      if (scope.task === "Ask.") await scope.checkpoint("why", {}, undefined, { needs: "answer" });
      return (await scope.call("pay", { n: 1 })).text;
    }
    for (const input of ["Go.", "Stop.", "Ask."]) {
      const { thread, paid } = world({ strategy: { name: "own", run } });
      await thread.resume((await thread.run(input)).pending.map(approve));
      await thread.signal("paid");
      await pass();
      if (input === "Stop.") await thread.abort();
      await forkEverywhere(thread);
      await pass(400 * DAY);
      await thread.resume(thread.state.pending.map(({ id }) => ({ id, action: "answer", value: "So." })));
      await forkEverywhere(thread);
      expect([input, paid.length]).toEqual([input, input === "Stop." ? 0 : 1]);
    }
  });

  const thinkAndPay = async (scope) =>
    scope
      .ask("Well?")
      .then(() => scope.ask("Sure?"))
      .then(() => scope.call("pay", { n: 1 }))
      .then(({ text }) => text);
  const after = (ask) => ({ name: "own", run: (scope) => ask(scope).then(() => thinkAndPay(scope)) });
  const buy = (steps) => [simple("buy", undefined, { steps: (_, scope) => steps(scope) })];

  test.each([
    ["a call's approval", { tools: buy(thinkAndPay), interruptOn: { buy: true } }],
    ["a call's signal", { tools: buy(after((scope) => scope.waitFor("paid")).run) }],
    ["a strategy's approval", { strategy: after((scope) => scope.checkpoint("go", {})) }],
    ["a strategy's signal", { strategy: after((scope) => scope.waitFor("paid")) }],
  ])("%s, in a fork of a run that a limit stopped", async (_, options) => {
    const { thread, paid } = world({ ...options, limits: { maxSteps: 1 } });
    await thread.signal("paid");
    const { reason } = await thread.resume((await thread.run("buy {}")).pending.map(approve));
    const results = [];
    for (const each of [await thread.fork(), thread]) {
      const { text } = await each.resume([], { limits: { maxSteps: 9 } });
      results.push(text.endsWith("paid 1"));
    }
    expect([reason, results, paid.length]).toEqual(["max_steps", [false, true], 1]);
  });

  test("a strategy's approval, in a fork of a stopped run that is then rewound", async () => {
    async function run(scope) {
      await scope.checkpoint("go", {});
      await scope.think();
      await scope.sleep(DAY);
      return (await scope.call("pay", { n: 1 })).text;
    }
    const { thread, paid } = world({ strategy: { name: "own", run } });
    await thread.resume((await thread.run("Go.")).pending.map(approve));
    await thread.abort();
    for (const each of [await thread.fork(), thread]) {
      await each.rewind(each.state.messages[1].seq);
      await each.resume().then(() => pass(DAY));
    }
    expect(paid).toHaveLength(1);
  });

  test("the approval of a paused call, which a move takes along and a fork does not", async () => {
    const { thread, paid, agent } = world({ interruptOn: { order: true } });
    await thread.resume((await thread.run('order {"n":1}')).pending.map(approve));
    const [fork, moved] = [await thread.fork(), await agent(memoryStore()).import(await thread.export())];
    await fork.signal("paid").then(() => pass());
    expect([fork.state.status, fork.state.waits, lastOutcome(fork), paid]).toEqual([
      "done",
      [],
      "unknown",
      [],
    ]);
    await moved.signal("paid").then(() => pass());
    expect(moved.state.result.text).toBe("result: paid 1");
  });
});

describe("a copy", () => {
  const copies = [
    ["fork", (thread) => thread.fork()],
    ["import", async (thread, agent) => agent(memoryStore()).import(await thread.export())],
  ];

  test.each(copies)("by %s knows a call that was under way as unknown", async (_, copy) => {
    const { thread, paid, agent } = world();
    thread.run('task {"description":"hang {\\"n\\":1}"}');
    await pass();
    const other = await copy(thread, agent);
    expect([(await other.resume()).status, lastOutcome(other), paid.length]).toEqual(["done", "unknown", 1]);
  });

  const shownJob = ({ state }) => {
    const { status, outcome } = timeline(state).find(({ job }) => job);
    return [state.events.find(({ type }) => type === "job_end").outcome, status, outcome];
  };

  test.each(copies)(
    "by %s knows a job that was under way as unknown, and not as cancelled",
    async (_, copy) => {
      const { thread, agent, told } = world({ tools: [simple("wire", never, { background: true })] });
      await thread.run("wire {}").then(() => pass());
      const other = await copy(thread, agent);
      expect(shownJob(other)).toEqual(["unknown", "failed", "unknown"]);
      await other.resume().then(() => pass());
      expect(told()).toContain("(wire) has ended with an unknown outcome");
    },
  );

  test.each(["pay_later", "wire"])(
    "knows %s as unknown if only the original went on with it",
    async (name) => {
      const tools = [simple("wire", never, { background: true })];
      const { thread } = world({ tools, interruptOn: { [name]: true } });
      await thread.run(`${name} {"n":1}`).then(() => pass());
      const at = thread.state.events.length;
      await thread.resume(thread.state.pending.map(approve)).then(() => pass());
      expect(shownJob(await thread.fork({ at }))).toEqual(["unknown", "failed", "unknown"]);
    },
  );

  test.each(copies)("by %s runs a message once, when it is sent again", async (_, copy) => {
    const { thread, agent } = world();
    const later = { id: "m", at: Date.now() + DAY };
    await thread.send("Later.", later);
    const other = await copy(thread, agent);
    await other.run("Chatting wakes nothing.");
    await pass(2 * DAY);
    expect([other.state.asleep, other.state.inbox.length]).toEqual([true, 1]);
    await other.send("Later.", later).then(() => pass());
    expect(other.state.messages.filter(({ content }) => textOf(content) === "Later.")).toHaveLength(1);
  });

  test("of a run keeps all of it, and its job, though the original has cancelled that since", async () => {
    const { thread, told } = world();
    const { runId } = await thread.run('set_reminder {"minutes":60,"note":"Tea."}');
    await pass();
    const { messages, jobs } = thread.state;
    await thread.cancel(jobs[0].id);
    const fork = await thread.fork({ at: runId });
    expect([fork.state.status, fork.state.messages]).toEqual(["done", messages]);
    await fork.resume().then(() => pass(DAY));
    expect(told()).toContain("Your reminder: Tea.");
    await thread.rewind(messages.at(-1).seq);
    expect(thread.state.messages).toEqual(messages.slice(0, -1));
  });

  test.each(copies)("by %s has a reminder that comes back", async (_, copy) => {
    const { thread, agent, told } = world();
    await thread.run('set_reminder {"minutes":60,"note":"Tea."}');
    const other = await copy(thread, agent);
    await thread.delete();
    await other.resume().then(() => pass(DAY));
    expect([told().includes("Your reminder: Tea."), other.state.jobs]).toEqual([true, []]);
  });
});

describe("at ten times the size", () => {
  function metered() {
    const store = memoryStore();
    const count = { read: 0, written: 0 };
    const reading =
      (method) =>
      async (...args) => {
        const value = await store[method](...args);
        count.read += JSON.stringify(value ?? "").length;
        return value;
      };
    const write = (batch) => {
      count.written += JSON.stringify(batch).length;
      return store.write(batch);
    };
    return { count, store: { ...store, get: reading("get"), list: reading("list"), write } };
  }

  test("a thread with an open job reads no more to open, and the job goes on from the snapshot", async () => {
    const { count, store } = metered();
    const { thread, agent, told } = world({ store, compaction: { summarizeAt: 8000 } });
    await thread.run("watch {}");
    const reads = [];
    for (let turn = 1; turn <= 200; turn++) {
      await thread.run("word ".repeat(2000));
      if (turn !== 20 && turn !== 200) continue;
      count.read = 0;
      await agent().thread("t", { turns: 2 }).load();
      reads.push(count.read);
    }
    expect(reads[1]).toBeLessThan(2 * reads[0]);
    const short = agent({ ...store, channel: undefined, singleProcess: true }).thread("t", { turns: 0 });
    const { jobs, waits, earlier } = await short.load();
    expect([jobs, waits, earlier > 0]).toEqual([thread.state.jobs, thread.state.waits, true]);
    await short.signal("paid", "R-3").then(() => pass());
    expect(told()).toContain("R-3");
    expect((await agent().thread("t", { turns: 2 }).load()).jobs).toEqual([]);
  });

  test("rewinds write about ten times as much", async () => {
    const { count, store } = metered();
    const { thread, agent } = world({ store });
    await thread.run("word ".repeat(6000));
    const written = [];
    for (let turn = 1; turn <= 300; turn++) {
      // Every tenth comes from a new process, as on a server.
      const own = turn % 10 ? thread : agent().thread("t", { turns: 0 });
      await own.run(`Try. ${"word ".repeat(400)}`);
      await own.rewind(own.state.messages.at(-2).seq);
      if (turn === 30 || turn === 300) written.push(count.written);
    }
    expect(written[1]).toBeLessThan(12 * written[0]);
  });
});
