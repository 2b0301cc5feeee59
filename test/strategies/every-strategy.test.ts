// Every strategy gets its durability, pauses and limits from the kernel. The models here are scripted.
import {
  createAgent,
  direct,
  memoryStore,
  planExecute,
  reAct,
  reflexion,
  rewoo,
  SeleError,
  treeOfThoughts,
} from "sele";
import { anthropic } from "sele/anthropic";
import { scriptedModel } from "sele/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { faultyStore } from "../support/faulty-store.ts";
import { approve, call, calls, expectSendable, gate, never, simple } from "../support/kit.ts";
import { startMessagesApi } from "../support/messages-stand-in.ts";
import { blueprint, byRole, json, judgement, plan, replyFrom, situation, textsOf } from "./kit.ts";

const TASK = "Tell Ann and Bob.";
const ANSWER = "Both were told.";

const sendTo =
  (...names) =>
  ({ results }) =>
    results.length ? ANSWER : calls(...names.map((to) => call("send", { to })));

/** Two steps in parallel, one cut short, one that waits for them, and a second plan. */
const planning = {
  plan: plan(["1", "ann"], ["2", "overlong"], ["3", "unreached", "1", "2"]),
  replan: plan(["4", "bob", "1"]),
  step: (now) => {
    if (now.step === "overlong") return { text: "Well", stop: "length" };
    return sendTo(now.all.includes("Lessons") ? `${now.step} again` : now.step)(now);
  },
  answer: ANSWER,
};

const reflecting = {
  judge: ({ all, repairs }) => (repairs.length ? judgement(all.includes("Lessons")) : "Looks fine to me."),
  reflect: "Tell them both.",
};

const CASES = [
  {
    name: "reAct",
    strategy: reAct,
    script: { task: sendTo("ann", "bob") },
    sent: ["ann", "bob"],
    modelCalls: 2,
  },
  { name: "planExecute", strategy: planExecute, script: planning, sent: ["ann", "bob"], modelCalls: 8 },
  {
    name: "rewoo",
    strategy: rewoo,
    script: {
      rewoo: blueprint(
        ["#E1", "send", { to: "ann" }],
        ["#E2", "ask_model", { prompt: "Who else?" }],
        ["#E3", "send", { to: "#E2" }, ["#E1"]],
      ),
      task: "bob",
      answer: ANSWER,
    },
    sent: ["ann", "bob"],
    modelCalls: 3,
  },
  {
    name: "reflexion",
    strategy: () => reflexion({ file: "/lessons.md" }),
    script: { task: sendTo("ann"), retry: sendTo("bob"), ...reflecting },
    sent: ["ann", "bob"],
    modelCalls: 9,
  },
  {
    name: "treeOfThoughts",
    strategy: () => treeOfThoughts({ depth: 2 }),
    script: {
      propose: json({ thoughts: ["left", "right"] }),
      score: ({ prompt }) => json({ reason: "", score: prompt.split("right\n").length }),
      answer: ANSWER,
    },
    sent: [],
    modelCalls: 10,
  },
  {
    name: "treeOfThoughts, scoring by a tool",
    strategy: () =>
      treeOfThoughts({
        depth: 1,
        propose: () => ["ann", "bob"],
        score: async ([to], { scope }) => (await scope.call("send", { to })).text.length,
      }),
    script: { answer: ANSWER },
    sent: ["ann", "bob"],
    modelCalls: 1,
  },
  { name: "direct", strategy: direct, script: { task: ANSWER }, sent: [], modelCalls: 1 },
  {
    name: "reflexion over planExecute",
    strategy: () => reflexion({ actor: planExecute() }),
    script: { ...planning, ...reflecting },
    sent: ["ann", "ann again", "bob", "bob again"],
    modelCalls: 21,
  },
];

const structureOf = ({ state: { plan, todos, trials, tree } }) => ({ plan, todos, trials, tree });

describe.each(CASES)("$name", ({ strategy, script, sent, modelCalls }) => {
  /** A store and an outside world. Each `open` is a new process on them. */
  function world() {
    const store = memoryStore();
    const outbox = new Map();
    const deliver = ({ to }, { idempotencyKey }) => {
      outbox.set(idempotencyKey, to);
      return `Sent to ${to}.`;
    };
    const tools = [simple("send", deliver, { idempotent: true })];
    const open = (options = {}) =>
      createAgent({ model: byRole(script), strategy: strategy(), store, tools, ...options }).thread("t");
    return { store, open, sent: () => [...outbox.values()].sort() };
  }

  const answered = { status: "done", text: ANSWER };
  const done = { ...answered, usage: { modelCalls } };

  test("answers, and a follow-up sees the answer", async () => {
    const model = byRole(script);
    const here = world();
    const thread = here.open({ model });
    expect(await thread.run(TASK)).toMatchObject(done);
    expect(here.sent()).toEqual(sent);
    expect(thread.state.messages.at(-1).content).toEqual([{ type: "text", text: ANSWER }]);

    const before = model.requests.length;
    await thread.run("Once more.");
    expect(textsOf(model.requests[before])).toEqual(expect.arrayContaining([TASK, ANSWER, "Once more."]));
    model.requests.forEach(expectSendable);
  });

  /** For each write, before and after it commits: a run that died there, and how its resume came out. */
  async function* killedAtEveryWrite(options = () => ({})) {
    for (let at = 1; ; at++) {
      for (const commit of [false, true]) {
        const here = world();
        const same = options();
        const store = faultyStore(here.store, { at, commit });
        await here
          .open({ ...same, store })
          .run(TASK)
          .catch(() => {});
        if (!store.dead) return expect(at).toBeGreaterThan(2);

        const thread = here.open(same);
        await thread.load();
        const result = await (thread.state.status === "idle" ? thread.run(TASK) : thread.resume());
        yield { here, thread, result, where: `write ${at}, committed: ${commit}` };
      }
    }
  }

  test("is killed at every write, and resumes to the same end", { timeout: 60_000 }, async () => {
    const reference = world().open();
    await reference.run(TASK);
    for await (const { here, thread, result, where } of killedAtEveryWrite()) {
      expect(result, where).toMatchObject(done);
      expect(here.sent(), where).toEqual(sent);
      expect(structureOf(thread), where).toEqual(structureOf(reference));
    }
  });

  test("is killed at every write, and repeats no call that is unsafe to repeat", {
    timeout: 60_000,
  }, async () => {
    let outbox = [];
    function unsafeTool() {
      outbox = [];
      return { tools: [simple("send", ({ to }) => outbox.push(to))] };
    }
    for await (const { result, where } of killedAtEveryWrite(unsafeTool)) {
      expect(result, where).toMatchObject(answered);
      expect(outbox, where).toEqual([...new Set(outbox)]);
    }
  });

  test("pauses for each approval, and resumes on a fresh agent", async () => {
    const here = world();
    const model = byRole(script);
    // A last checkpoint gives a pause to the strategies that use no tools, and makes each replay to its end.
    const reviewed = {
      name: "reviewed",
      async run(scope) {
        const answer = await strategy().run(scope);
        await scope.checkpoint("answer", answer);
        return answer;
      },
    };
    const open = () => here.open({ model, strategy: reviewed, interruptOn: { send: true } });
    let result = await open().run(TASK);
    for (let approved = 0; approved <= sent.length; approved++) {
      expect(result.status).toBe("paused");
      expect(here.sent()).toHaveLength(approved);
      result = await open().resume([approve(result.pending.at(-1))]);
    }
    expect(result).toMatchObject(done);
    expect(here.sent()).toEqual(sent);
    expect(model.requests).toHaveLength(modelCalls);
  });

  /** A model that follows the script, except in call number `at`. */
  function except(at, instead) {
    let count = 0;
    return scriptedModel((request) => (++count === at ? instead() : replyFrom(script, situation(request))));
  }

  test("fails on an outage in any model call, and resumes on a fresh agent", async () => {
    for (let at = 1; at <= modelCalls; at++) {
      const here = world();
      const model = except(at, () => new SeleError("model_unreachable", "No network."));
      await expect(here.open({ model }).run(TASK)).rejects.toMatchObject({ code: "model_unreachable" });
      expect(await here.open().resume(), `call ${at}`).toMatchObject(done);
      expect(here.sent()).toEqual(sent);
    }
  });

  test("is aborted in any model call, and takes a new message", async () => {
    for (let at = 1; at <= modelCalls; at++) {
      const reached = gate();
      const model = except(at, () => {
        reached.open();
        return never();
      });
      const thread = world().open({ model });
      const running = thread.run(TASK);
      await reached.opened;
      await thread.abort();
      expect(await running).toMatchObject({ status: "stopped", reason: "aborted" });
      expect(await thread.run(TASK)).toMatchObject(answered);
      model.requests.forEach(expectSendable);
    }
  });

  test("stops at any step limit", async () => {
    for (let maxSteps = 0; maxSteps < modelCalls; maxSteps++) {
      const model = byRole(script);
      const result = await world().open({ model, limits: { maxSteps } }).run(TASK);
      expect(result).toMatchObject({ status: "stopped", reason: "max_steps" });
      expect(model.requests).toHaveLength(maxSteps);
    }
    expect(
      await world()
        .open({ limits: { maxSteps: modelCalls } })
        .run(TASK),
    ).toMatchObject(done);
  });

  test("runs as a subagent", async () => {
    const delegating = ({ results }) =>
      results[0] ?? calls(call("task", { description: TASK, subagent_type: "helper" }));
    const here = world();
    const thread = here.open({
      model: byRole({ task: delegating }),
      strategy: reAct(),
      subagents: [{ name: "helper", description: "Helps.", model: byRole(script), strategy: strategy() }],
    });
    expect(await thread.run("Delegate.")).toMatchObject({ status: "done", text: ANSWER });
    expect(here.sent()).toEqual(sent);
    expect(structureOf(thread)).toEqual({ plan: [], todos: [], trials: [], tree: [] });
  });

  test("passes the strict Messages stand-in, with signed thinking and a follow-up", async () => {
    const api = await startMessagesApi(({ messages }) => {
      // Neighbouring user messages arrive joined, so each block is taken as a message of its own.
      const apart = messages.flatMap(({ role, content }) =>
        content.map((block) => ({ role, content: [{ ...block, type: block.type.replace("_", "-") }] })),
      );
      const reply = replyFrom(script, situation({ messages: apart }));
      if (typeof reply === "string") return { thinking: "Hm.", text: reply };
      return { thinking: "", ...reply, stop: reply.stop && "max_tokens" };
    });
    onTestFinished(api.close);
    const thread = world().open({ model: anthropic({ apiKey: "test", baseURL: api.url }) });
    expect(await thread.run(TASK)).toMatchObject(done);
    expect(await thread.run("Once more.")).toMatchObject(answered);
    expect(api.rejections).toEqual([]);
  });
});
