import fc from "fast-check";
import { createAgent, memoryStore, reAct } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import {
  approve,
  call,
  calls,
  dump,
  expectSendable,
  lastResults,
  lastText,
  never,
  simple,
  tick,
} from "../support/kit.ts";

function custom(run, { script, ...options } = {}) {
  const store = memoryStore();
  const model = scriptedModel(script ?? ((request) => `re: ${lastText(request)}`));
  const open = (body = run, name = "custom") =>
    createAgent({ ...options, model, store, strategy: { name, run: body } }).thread("t");
  return { open, model, store };
}

const resumeAll = async (open) => open().resume((await open().load()).pending.map(approve));

describe("replay", () => {
  test("a step runs once, and gives the same JSON form live and replayed", async () => {
    const work = vi.fn(() => ({ at: new Date(0), gone: undefined, list: [] }));
    const seen = [];
    const { open } = custom(async (scope) => {
      const value = await scope.step("now", work);
      seen.push(structuredClone(value));
      value.list.push("changed");
      await scope.checkpoint("go", null);
      return "Done.";
    });
    const thread = open();
    await thread.resume((await thread.run("Go.")).pending.map(approve));
    expect(work).toHaveBeenCalledOnce();
    expect(seen).toStrictEqual(Array(2).fill({ at: "1970-01-01T00:00:00.000Z", list: [] }));
  });

  test("any value comes out of a step as JSON would give it", async () => {
    const anything = fc.anything({
      withBoxedValues: true,
      withDate: true,
      withMap: true,
      withNullPrototype: true,
      withSparseArray: true,
      withTypedArray: true,
    });
    const property = fc.asyncProperty(anything, async (value) => {
      let seen: unknown;
      await custom(async (scope) => {
        seen = await scope.step("value", () => [value]);
        return "Done.";
      })
        .open()
        .run("Go.");
      expect(seen).toEqual(JSON.parse(JSON.stringify([value])));
      expect(JSON.stringify(seen)).toBe(JSON.stringify([value]));
    });
    const examples = [
      [JSON.parse('{"a":1,"__proto__":{"b":2}}')],
      [-0],
      [{ f() {}, s: Symbol() }],
      [{ toJSON: () => 1 }],
    ];
    await fc.assert(property, { seed: 2026, numRuns: 200, examples });
  });

  test("parallel branches keep their own steps, whichever finishes first", async () => {
    let slow = "a";
    const { open, model } = custom(async (scope) => {
      const branch = (key) =>
        scope.branch(key, async (child) => {
          if (key === slow) await tick();
          return (await child.ask(`${key}1`)) + (await child.ask(`${key}2`));
        });
      const answers = await Promise.all(["a", "a/0"].map(branch));
      await scope.checkpoint("go", null);
      return answers.join();
    });
    await open().run("Go.");
    slow = "a/0";
    expect((await resumeAll(open)).text).toBe("re: a1re: a2,re: a/01re: a/02");
    expect(model.requests).toHaveLength(4);
  });

  test("emits nothing twice", async () => {
    const { open } = custom(async (scope) => {
      await scope.branch("a", (child) => child.emit({ type: "custom", name: "once" }));
      await scope.checkpoint("go", null);
      return "Done.";
    });
    const { pending } = await open().run("Go.");
    const thread = open();
    const types = [];
    thread.on("*", ({ type }) => types.push(type));
    await thread.resume(pending.map(approve));
    expect(types).toEqual(["decision", "run_resume", "message", "run_end"]);
  });

  test("a failure that was caught is replayed, and one that was not is tried again", async () => {
    const caught = vi.fn(() => Promise.reject(new Error("First.")));
    const fatal = vi.fn().mockRejectedValueOnce(new Error("Second.")).mockResolvedValue("fine");
    const { open } = custom(async (scope) => {
      const message = await scope
        .branch("a", (child) => child.step("x", caught))
        .catch((error) => error.message);
      return `${message} ${await scope.step("y", fatal)}`;
    });
    await expect(open().run("Go.")).rejects.toMatchObject({
      code: "strategy_failed",
      message: expect.stringMatching(/Second/),
    });
    expect((await open().resume()).text).toBe("The strategy failed: First. fine");
    expect(caught).toHaveBeenCalledOnce();
  });

  test("changed code is a coded error that loses nothing, but a reworded prompt is fine", async () => {
    const body = (prompt) => async (scope) => {
      const answer = await scope.ask(prompt);
      await scope.checkpoint("go", null);
      return answer;
    };
    const { open, store } = custom(body("old"));
    const decisions = (await open().run("Go.")).pending.map(approve);
    const before = await dump(store);
    await expect(open(undefined, "other").resume(decisions)).rejects.toMatchObject({
      code: "replay_mismatch",
    });
    expect(await dump(store)).toBe(before);
    const swallowing = (scope) => scope.step("new", () => "x").catch(() => "Swallowed.");
    await expect(open(swallowing).resume(decisions)).rejects.toMatchObject({ code: "replay_mismatch" });
    expect((await open(body("new")).resume()).text).toBe("re: old");
  });
});

describe("a pause", () => {
  const gated = (effects) => ({
    tools: [simple("pay", ({ n }) => effects.push(n)), simple("email", () => effects.push("email"))],
    interruptOn: { pay: true },
  });

  test.each([
    [
      "a catch that returns",
      (scope) =>
        scope.call("pay", {}).then(
          () => "Paid.",
          () => "Swallowed.",
        ),
    ],
    [
      "a catch that acts",
      (scope) =>
        scope
          .call("pay", {})
          .catch(() => scope.call("email", {}))
          .then(() => "Paid."),
    ],
    [
      "a catch inside a branch",
      async (scope) => {
        await scope.branch("a", (child) => child.call("pay", {}).catch(() => {})).catch(() => {});
        await scope.branch("b", (child) => child.call("email", {}));
        return "Paid.";
      },
    ],
    [
      "a step that is not awaited",
      async (scope) => void scope.branch("a", (child) => child.call("pay", {})).catch(() => {}) ?? "Paid.",
    ],
  ])("is not swallowed by %s", async (_, run) => {
    const effects = [];
    const { open } = custom(run, gated(effects));
    expect((await open().run("Go.")).status).toBe("paused");
    expect(effects).toEqual([]);
    expect((await resumeAll(open)).text).toBe("Paid.");
  });

  test("lets siblings settle, then reports everything together", async () => {
    const effects = [];
    const { open } = custom(async (scope) => {
      const work = async (n, child) => {
        if (n === 3) await child.step("wait", tick);
        return (await child.call(n === 2 ? "email" : "pay", { n })).isError;
      };
      return String(await scope.map([1, 2, 3], work, { concurrency: 1 }));
    }, gated(effects));
    const { pending } = await open().run("Go.");
    expect(pending.map(({ input }) => input.n)).toEqual([1, 3]);
    await open().resume([approve(pending[1])]);
    expect((await resumeAll(open)).text).toBe("false,false,false");
    expect(effects).toEqual(["email", 3, 1]);
  });

  test("a checkpoint checks an edit against its schema", async () => {
    const { open } = custom(
      async (scope) => (await scope.checkpoint("title", "A", { type: "string" })).input,
    );
    const [{ id }] = (await open().run("Go.")).pending;
    await expect(open().resume([{ id, action: "edit", input: 5 }])).rejects.toMatchObject({
      code: "invalid_decision",
    });
    expect((await open().resume([{ id, action: "edit", input: "B" }])).text).toBe("B");
  });
});

test("a limit holds across parallel branches, and cannot be swallowed", async () => {
  const run = (scope) =>
    scope.map([1, 2, 3, 4], (n, child) => child.ask(`${n}`)).then(String, () => "Swallowed.");
  const { open, model } = custom(run, { limits: { maxSteps: 2 } });
  expect(await open().run("Go.")).toMatchObject({ reason: "max_steps", usage: { modelCalls: 2 } });
  expect(model.requests).toHaveLength(2);
});

test("abort does not wait for a strategy that is stuck", async () => {
  const { open } = custom((scope) => scope.branch("a", never));
  expect((await open().run("Go.", { signal: AbortSignal.timeout(5) })).reason).toBe("aborted");
});

test("a branch has its own conversation, and its answer is there for the next run", async () => {
  const { open, model } = custom((scope) =>
    scope.delegate("a", reAct(), { input: "Inner.", history: true, tools: ["ls"] }),
  );
  await open().run("One.");
  await open().run("Two.");
  const { messages, tools } = model.requests[1];
  expect(messages.map(({ content }) => content[0].text)).toEqual(["One.", "re: Inner.", "Two.", "Inner."]);
  expect(tools.map(({ name }) => name)).toEqual(["ls"]);
});

test("calls that a strategy ignores still leave a sendable history", async () => {
  const { open, model } = custom(
    async (scope) => {
      await scope.think();
      await scope.ask("Meanwhile.", { history: true });
      return (await scope.think()).text;
    },
    { script: () => ({ text: "Hm.", ...calls(call("ls")) }) },
  );
  await open().run("One.");
  await open().run("Two.");
  model.requests.forEach(expectSendable);
});

test("call gives the whole value, even when the model would get a preview", async () => {
  const rows = Array.from({ length: 500 }, (_, id) => ({ id }));
  let observation: unknown;
  const { open } = custom(
    async (scope) => {
      observation = await scope.call("rows", {});
      return "Done.";
    },
    { tools: [simple("rows", () => rows)], compaction: { evictOver: 200 } },
  );
  await open().run("Go.");
  expect(observation).toEqual({
    text: expect.stringContaining("/large_tool_results/"),
    value: rows,
    isError: false,
  });
});

test.each([
  [(scope) => Promise.all(["a", "a"].map((key) => scope.branch(key, async () => 1))), /Two branches/],
  [(scope) => scope.act([{ id: "made-up" }]), /Use call/],
  [async () => undefined, /must return a string/],
])("misuse is named", async (run, message) => {
  await expect(custom(run).open().run("Go.")).rejects.toThrow(message);
});

test.each([
  ["a finally", (scope) => scope.think().finally(() => scope.emit({ type: "custom", name: "end" }))],
  [
    "a catch that wraps the error",
    (scope) =>
      scope
        .branch("a", (child) => child.think())
        .catch(async (cause) => {
          await scope.ask("Apologise.");
          throw new Error("Wrapped.", { cause });
        }),
  ],
])("an outage is tried again on resume, though %s took a step after it", async (_, attempt) => {
  let offline = true;
  const script = (request) =>
    offline && lastText(request) === "Go." ? new Error("Offline") : `re: ${lastText(request)}`;
  const { open } = custom(async (scope) => (await attempt(scope)).text + (await scope.ask("More.")), {
    script,
  });
  await expect(open().run("Go.")).rejects.toThrow();
  await expect(open().resume()).rejects.toThrow();
  offline = false;
  expect((await open().resume()).text).toBe("re: Go.re: More.");
});

test("steps taken inside a step, or beside it, keep their places on replay", async () => {
  const { open, model } = custom(async (scope) => {
    const nested = await scope.step("draft", () => scope.ask("A"));
    const pair = await Promise.all([scope.step("x", () => 1), scope.step("y", () => 2)]);
    const after = await scope.ask("B");
    await scope.checkpoint("go", null);
    return [nested, pair, after].join();
  });
  await open().run("Go.");
  expect([(await resumeAll(open)).text, model.requests.length]).toEqual(["re: A,1,2,re: B", 2]);
});

test("a renamed call or checkpoint inherits no result or approval", async () => {
  const body = (tool, name) => async (scope) =>
    (await scope.call(tool, {})).text + (await scope.checkpoint(name, 1)).action;
  const { open } = custom(body("ls", "send"));
  const decisions = (await open().run("Go.")).pending.map(approve);
  for (const changed of [body("glob", "send"), body("ls", "wipe")]) {
    await expect(open(changed).resume(decisions)).rejects.toMatchObject({ code: "replay_mismatch" });
  }
});

test("a pause in a branch that is not awaited yet is no unhandled rejection", async () => {
  const { open } = custom(async (scope) => {
    const first = scope.step("wait", tick);
    const second = scope.branch("b", (child) => child.checkpoint("go", null));
    await first;
    return (await second).action;
  });
  expect((await open().run("Go.")).status).toBe("paused");
});

test("a message waits for the results of open calls, and the model is never asked to follow itself", async () => {
  const { open, model } = custom(
    async (scope) => {
      const turn = await scope.think();
      await scope.say("Note.");
      await scope.act(turn.calls);
      await scope.think();
      return scope.answer();
    },
    { script: [calls(call("get")), "One.", "Two."], tools: [simple("get", () => "Got.")] },
  );
  await open().run("Go.");
  expect([lastResults(model)[0].text, lastText(model.requests[1]), lastText(model.requests[2])]).toEqual([
    "Got.",
    "Note.",
    "Go on.",
  ]);
  model.requests.forEach(expectSendable);
});
