import {
  createAgent,
  direct,
  memoryStore,
  planExecute,
  reAct,
  reflexion,
  rewoo,
  SeleError,
  textOf,
  treeOfThoughts,
} from "sele";
import { createAgent as createCore } from "sele/core";
import { recovery } from "sele/plugins";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { blueprint, json, judgement, plan, replyFrom, situation } from "../strategies/kit.ts";
import { faultyStore } from "../support/faulty-store.ts";
import { call, calls, simple } from "../support/kit.ts";
import { seeded } from "../support/seeded.ts";
import { altering, file, isSummary, ofType, picky, refused, sent, text, warnings } from "./kit.ts";

const prose = (words) => "word ".repeat(words);
const hasResult = ({ messages }) => messages.at(-1).content[0].type === "tool-result";

async function chat(model, inputs, options = {}) {
  const thread = createAgent({ model, retry: { delay: 0 }, ...options }).thread("t");
  for (const input of inputs) await thread.run(input);
  model.requests.length = 0;
  return thread;
}

describe("the smallest change", () => {
  test("of three images only the refused one goes, to a file, and only once", async () => {
    const model = picky();
    const images = ["one", "bad", "two"].map((bytes) => [
      text("Look."),
      file("image/png", bytes, "shot.png"),
    ]);
    const thread = await chat(model, images);
    model.rule = (sent) => sent.includes(btoa("bad"));
    expect((await thread.run("Well?")).text).toBe("Fine.");
    for (const kept of [btoa("one"), btoa("two"), "/uploads/shot-2.png"])
      expect(model.last()).toContain(kept);
    expect(await thread.files.read("/uploads/shot-2.png")).toBe("bad");
    expect(ofType(thread, "warning")).toMatchObject([
      { code: "history_repaired", message: /file.*Nicht zulässig/ },
    ]);

    model.requests.length = 0;
    await thread.run("More.");
    expect(model.requests).toHaveLength(1);
  });

  test("reasoning goes before a file does", async () => {
    const thought = { type: "reasoning", text: "Hmm", provider: "signed", unbound: true };
    const model = picky(() => ({ content: [thought, text("Fine.")], stop: "end" }));
    const thread = await chat(model, [[text("Look."), file("image/png", "one")]]);
    model.rule = (sent) => sent.includes("Hmm");
    await thread.run("Well?");
    expect(model.last()).toContain(btoa("one"));
  });

  test("a poisoned result goes, and its call is not made again", async () => {
    let runs = 0;
    const model = picky((request) => (hasResult(request) ? "Fine." : calls(call("get", { page: 7 }))));
    model.rule = (sent) => sent.includes("POISON");
    const thread = await chat(model, [], { tools: [simple("get", () => `POISON ${++runs}`)] });
    expect([(await thread.run("Get it.")).text, runs]).toEqual(["Fine.", 1]);
    expect(model.last()).toContain('"page":7');
  });

  test("a poisoned summary goes, and the task in it stays", async () => {
    let step = 0;
    const model = picky(() => (++step < 9 ? calls(call("get", { step })) : "Fine."));
    model.rule = (sent, request) => !isSummary(request) && sent.includes("SUMMARY");
    const options = { tools: [simple("get", () => prose(800))], compaction: { summarizeAt: 6000 } };
    const thread = await chat(model, [], options);
    expect((await thread.run("Count the foxes.")).text).toBe("Fine.");
    expect(warnings(thread)).toContain("history_repaired");
    expect(model.last()).toContain("Count the foxes.");
  });

  test("a history that the summariser refuses too is repaired, and then summarised", async () => {
    const model = picky();
    const inputs = [`POISON ${prose(1000)}`, prose(1000), prose(1000)];
    const thread = await chat(model, inputs, { compaction: { summarizeAt: 6000, keepMessages: 2 } });
    model.rule = (sent) => sent.includes("POISON");
    expect((await thread.run(prose(2200))).text).toBe("Fine.");
    expect(warnings(thread)).toEqual(["summary_refused", "history_repaired"]);
    await thread.run(prose(1500));
    expect(model.last()).toContain("SUMMARY");
  });

  test.each([20_000, 5000])(
    "an overflow at %i characters, in unknown words, gets a summary",
    async (limit) => {
      const model = picky((request) => ({
        text: "Fine.",
        usage: { inputTokens: (request.system + json(request.tools) + sent(request)).length / 4 },
      }));
      const thread = await chat(
        model,
        Array.from({ length: 10 }, (_, n) => `${n} ${prose(400)}`),
      );
      model.rule = (sent) => sent.length > limit;
      expect((await thread.run("The newest words.")).text).toBe("Fine.");
      expect(model.last()).toMatch(/SUMMARY.*The newest words/);
      expect([ofType(thread, "compaction").length, warnings(thread)]).toEqual([1, ["history_repaired"]]);
    },
  );

  test("a rule about the history's shape is met without compaction() too", async () => {
    const model = picky();
    const thread = createCore({ model, plugins: [recovery()] }).thread("t");
    await thread.run("One.");
    model.rule = (_, { messages }) => messages.length > 2;
    expect((await thread.run("The newest words.")).text).toBe("Fine.");
    expect(model.last()).toContain("The newest words.");
  });

  test("a 500 that is about an image is repaired once the retries are used up", async () => {
    const model = picky();
    model.rule = (sent) => sent.includes("image/png");
    model.refusal = () => refused({ retryable: true });
    const thread = await chat(model, []);
    expect((await thread.run([text("Look."), file("image/png", "x")])).text).toBe("Fine.");
  });

  test("a tool's file that the adapter cannot decode", async () => {
    const broken = { type: "file", mediaType: "text/plain", data: "not base64!" };
    const model = picky((request) => (hasResult(request) ? "Fine." : calls(call("get"))));
    model.rule = (sent) => sent.includes(broken.data);
    model.refusal = () => new Error("Invalid character");
    const store = memoryStore();
    const old = altering(store, "QUJD", broken.data);
    const tools = [simple("get", () => ({ ...broken, data: "QUJD" }))];
    await createAgent({ model, tools, store: old }).thread("t").run("Get it.");
    const thread = createAgent({ model, store }).thread("t");
    expect((await thread.run("Again.")).text).toBe("Fine.");
    expect(await thread.files.read("/uploads/file.plain")).toBe(broken.data);
  });
});

describe("what costs the history nothing", () => {
  const inputs = [[text("Look."), file("image/png", "one")], "Two."];
  const changes = (thread) =>
    ["revision", "compaction", "file", "warning"].flatMap((type) => ofType(thread, type));

  test.each([
    ["a wrong option", () => true],
    ["the newest words", (sent) => sent.includes("Three")],
  ])("%s: one more request, and the first error", async (_, rule) => {
    const model = picky();
    const thread = await chat(model, inputs);
    model.rule = rule;
    await expect(thread.run("Three.")).rejects.toThrow("Nicht zulässig.");
    expect([model.requests.length, changes(thread)]).toEqual([2, []]);
  });

  test("guidance that is refused is not left out", async () => {
    const model = picky(() => calls(call("get")));
    model.rule = (sent) => sent.includes("POISON");
    const thread = await chat(model, [], { tools: [simple("get", () => thread.steer("POISON"))] });
    await expect(thread.run("Go.")).rejects.toThrow("Nicht zulässig.");
    expect(changes(thread)).toEqual([]);
  });

  test("a refusal that passes by itself", async () => {
    const model = picky();
    const thread = await chat(model, inputs);
    model.rule = () => model.requests.length === 1;
    expect([(await thread.run("Three.")).text, changes(thread)]).toEqual(["Fine.", []]);
  });

  test("a rate limit during the search", async () => {
    const model = picky();
    const thread = await chat(model, inputs);
    model.rule = (sent) => sent.includes("Two") || model.requests.length > 3;
    model.refusal = () =>
      model.requests.length > 3 ? new SeleError("rate_limited", "Slow down.") : refused();
    await expect(thread.run("Three.")).rejects.toThrow("Nicht zulässig.");
    expect([model.requests.length, changes(thread)]).toEqual([4, []]);
  });

  test("an abort during the search", async () => {
    const model = picky();
    const thread = await chat(model, inputs);
    model.rule = (sent) => {
      if (model.requests.length === 3) thread.abort();
      return sent.includes("Two");
    };
    expect(await thread.run("Three.")).toMatchObject({ reason: "aborted" });
    expect(changes(thread)).toEqual([]);
  });
});

describe("a model that goes on declining", () => {
  test.each(["POISON", "Get it."])("declines the run of %j, and answers the next", async (input) => {
    const model = picky((request) =>
      textOf(request.messages.at(-1).content) === "Get it." ? calls(call("get")) : "Fine.",
    );
    const thread = await chat(model, ["My name is Ada."], { tools: [simple("get", () => "POISON")] });
    model.rule = (sent) => sent.includes("POISON");
    model.refusal = () => ({ stop: "refusal" });
    expect(await thread.run(input)).toMatchObject({ status: "stopped", reason: "refusal" });
    expect(model.requests).toHaveLength(input === "POISON" ? 1 : 2);
    expect(await thread.run("POISON, please.")).toMatchObject({ reason: "refusal" });
    expect((await thread.run("Hello.")).text).toBe("Fine.");
    expect(model.last()).toMatch(/My name is Ada.*Hello/);
  });
});

describe.each([
  ["reAct", reAct()],
  ["direct", direct()],
  ["direct with a schema", direct({ output: z.object({ ok: z.boolean() }) })],
  ["planExecute", planExecute()],
  ["rewoo", rewoo()],
  ["reflexion", reflexion()],
  ["treeOfThoughts", treeOfThoughts()],
])("%s", (_, strategy) => {
  const answer = json({ ok: true });
  const script = {
    task: answer,
    answer,
    step: "Done.",
    plan: plan(["1", "a"], ["2", "b"]),
    rewoo: blueprint(["#E1", "ls", {}]),
    judge: judgement(true),
    propose: json({ thoughts: ["a", "b"] }),
    score: json({ reason: "Good.", score: 9, solved: true, complete: true }),
  };

  test.each([
    ["poison", (sent) => sent.includes("POISON"), refused],
    ["a declined turn", (sent) => sent.includes("POISON"), () => ({ stop: "refusal" })],
    ["an overflow", (sent) => sent.length > 16_000, refused],
  ])("gets past %s, and mends the main conversation", async (kind, rule, refusal) => {
    const model = picky((request) => replyFrom(script, situation(request)));
    const inputs = [
      ...Array(8)
        .fill(0)
        .map((_, n) => `${n} ${prose(400)}`),
      "POISON",
    ];
    const thread = await chat(model, inputs, { strategy, output: z.object({ ok: z.boolean() }) });
    Object.assign(model, { rule, refusal });
    if (kind === "a declined turn") expect(await thread.run("POISON")).toMatchObject({ reason: "refusal" });
    expect((await thread.run("The newest words.")).output).toEqual({ ok: true });
    expect(model.last()).toContain("The newest words.");

    model.requests.length = 0;
    await thread.run("More.");
    expect(model.requests.filter((request) => rule(sent(request)))).toEqual([]);
  });
});

describe("a thread can always go on", () => {
  /** A random history, in which every part has a mark of its own. */
  async function randomThread(random) {
    const marks = [];
    const mark = () => marks[marks.push(`mk${String(marks.length).padStart(5, "0")}z`) - 1];
    const image = () => ({ type: "file", mediaType: "image/png", data: mark() });
    const thought = () =>
      random(3) ? [] : [{ type: "reasoning", text: mark(), provider: "signed", unbound: true }];
    const toolCall = () => ({ type: "tool-call", id: "", name: "get", input: { q: mark() } });
    const model = picky(() => ({
      content: [...thought(), text(mark()), ...Array.from({ length: random(2) * (1 + random(2)) }, toolCall)],
      stop: "end",
    }));
    const tools = [simple("get", () => (random(3) ? mark() : [text(mark()), image()]))];
    const store = memoryStore();
    const thread = createAgent({ model, tools, store }).thread("t");
    for (let runs = 1 + random(6); runs--; )
      await thread.run([text(mark()), ...(random(3) ? [] : [image()])]);
    return { marks, tools, rows: await store.list(""), before: thread.state.messages };
  }

  test.each(Array.from({ length: 40 }, (_, seed) => seed + 1))("seed %i", async (seed) => {
    const random = seeded(seed);
    const { marks, tools, rows, before } = await randomThread(random);
    const bad = Array.from({ length: random(4) ? 1 : 2 }, () => marks[random(marks.length)]);
    const model = picky();
    model.rule = (sent) => bad.some((mark) => sent.includes(mark));

    // The process dies at each write in turn, and at last at none.
    for (let point = 2, dead = true; dead; point++) {
      const store = memoryStore();
      await store.write({ put: rows });
      const faulty = faultyStore(store, { at: point >> 1, commit: point % 2 === 1 });
      const open = (store) => createAgent({ model, tools, store }).thread("t");
      model.requests.length = 0;
      await open(faulty)
        .run("Hello.")
        .catch(() => {});
      dead = faulty.dead;
      const different = new Set(model.requests.map(sent)).size;
      expect(different).toBeLessThanOrEqual(bad.length === 1 ? 18 : 31);
      // Each refusal is sent twice, after 20 requests that show the first one to be lasting.
      expect(model.requests.length).toBeLessThanOrEqual(20 + 2 * different);

      const thread = open(store);
      await thread.load();
      const hasStarted = thread.state.messages.length > before.length;
      expect((await (hasStarted ? thread.resume() : thread.run("Hello."))).text).toBe("Fine.");
      expect(thread.state.messages.slice(0, before.length)).toEqual(before);
      expect(warnings(thread)).toEqual(["history_repaired"]);

      model.requests.length = 0;
      await thread.run("More.");
      expect(model.requests).toHaveLength(1);
      expect(model.last()).toContain("Hello.");
      const thoughts = json(
        before.flatMap(({ content }) => content.filter(({ type }) => type === "reasoning")),
      );
      const lost = marks.filter((mark) => !model.last().includes(mark) && !thoughts.includes(mark));
      if (bad.length === 1) expect(lost).toEqual(bad.filter((mark) => !thoughts.includes(mark)));
    }
  });
});
