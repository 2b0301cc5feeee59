import { createAgent, memoryStore, planExecute, SeleError, textOf } from "sele";
import { recorder } from "sele/plugins";
import { readExport, requestAt, scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { call, calls, lastText, simple } from "../support/kit.ts";

const sent = ({ system, tools, messages, output }) =>
  JSON.parse(JSON.stringify({ system, tools, messages, output }));
const seqsOf = ({ state }, ...types) =>
  state.events.filter(({ type }) => types.includes(type)).map(({ seq }) => seq);
async function requestsOf(thread, ...types) {
  const exported = await thread.export();
  return Promise.all(seqsOf(thread, ...types).map((seq) => requestAt(exported, seq)));
}

/** Calls `look` this many times in each run. */
function looking(times) {
  let count = 0;
  return scriptedModel(({ tools }) => {
    if (!tools.length) return "A summary.";
    return ++count % (times + 1) ? calls(call("look", { count })) : "Done.";
  });
}
const look = simple("look", ({ count }) => `Item ${count} is in stock.`);

/** Rewrites every result and adds a last message, so that no request starts with the one before. */
const rewriting = {
  name: "rewriting",
  request: (request) => ({
    ...request,
    messages: [
      { role: "user", content: [{ type: "text", text: "An example. ".repeat(100) }] },
      ...request.messages.map(({ role, content }) => ({
        role,
        content: content.map((part) => (part.type === "tool-result" ? { ...part, isError: true } : part)),
      })),
      { role: "user", content: [{ type: "text", text: `${request.messages.length} so far.` }] },
    ],
  }),
};

describe("requestAt", () => {
  test("gives what the adapter got, across summaries and a plugin that comes after the recorder", async () => {
    const model = looking(30);
    const agent = createAgent({
      model,
      system: ({ context }) => `You serve ${context}.`,
      tools: [look],
      builtins: false,
      compaction: { summarizeAt: 700 },
      plugins: [recorder(), rewriting],
    });
    await agent.thread("t", { context: "Ann" }).run("Go.");
    const thread = agent.thread("t", { context: "Bo" });
    await thread.rewind(thread.state.messages[8].seq);
    await thread.run("Again.");

    expect(seqsOf(thread, "compaction").length).toBeGreaterThan(1);
    expect(await requestsOf(thread, "reply", "compaction")).toEqual(model.requests.map(sent));
  });

  test("gives the request that got through after a repair, and the one that failed for a run_error", async () => {
    const answered = [];
    const model = scriptedModel((request) => {
      if (lastText(request) === "Fail.") throw new SeleError("model_auth", "No key.");
      if (JSON.stringify(request.messages).includes("poison"))
        throw new SeleError("model_error", "Refused.", { rejected: true });
      answered.push(request);
      return lastText(request) === "One." ? "poison" : "Fine.";
    });
    const thread = createAgent({ model, plugins: [recorder()] }).thread("t");
    await thread.run("One.");
    await thread.run("Two.");
    expect(seqsOf(thread, "revision")).toHaveLength(1);
    expect(await requestsOf(thread, "reply")).toEqual([answered[0], answered.at(-1)].map(sent));

    await expect(thread.run("Fail.")).rejects.toThrow("No key.");
    expect(await requestsOf(thread, "run_error")).toEqual([sent(model.requests.at(-1))]);
  });

  test("gives a planner's schema, and what its branches were sent", async () => {
    const plan = JSON.stringify({ steps: [{ id: "a", task: "Look.", dependsOn: [] }] });
    const model = scriptedModel([plan, "Seen.", "All done."]);
    const thread = createAgent({ model, strategy: planExecute(), plugins: [recorder()] }).thread("t");
    await thread.run("Go.");
    expect(model.requests[0].output).toBeDefined();
    expect(await requestsOf(thread, "reply")).toEqual(model.requests.map(sent));
  });

  test("says why there is no request", async () => {
    const thread = createAgent({ model: scriptedModel(["Hi."]) }).thread("t");
    await thread.run("Hello.");
    const exported = await thread.export();
    await expect(requestAt(exported, seqsOf(thread, "reply")[0])).rejects.toThrow("Add recorder()");
    await expect(requestAt(exported, 1)).rejects.toThrow("Event 1 is a run_start");
    await expect(requestAt(exported, 99)).rejects.toThrow("no event 99");
  });
});

describe("space", () => {
  /** Each run has a new agent, as on a server that has been idle. */
  async function sizeOf(plugins, runs, steps) {
    const store = memoryStore();
    const model = looking(steps - 1);
    const options = { model, store, plugins, tools: [look], system: "Be brief. ".repeat(2000) };
    for (let run = 0; run < runs; run++) {
      const agent = createAgent({ ...options, limits: { maxSteps: steps } });
      await agent.thread("t", { turns: 0 }).run("Go.");
      model.requests.splice(0, model.requests.length - 1);
    }
    const exported = await createAgent(options).thread("t").export();
    if (plugins.length) {
      const last = exported.events.findLastIndex(({ type }) => type === "reply") + 1;
      expect(await requestAt(exported, last)).toEqual(sent(model.requests.at(-1)));
      expect(JSON.stringify(exported).split(options.system)).toHaveLength(2);
    }
    return (await store.list("")).reduce((sum, [key, value]) => sum + key.length + value.length, 0);
  }

  test("1,000 recorded steps take under twice the space of unrecorded ones, across restarts", async () => {
    expect((await sizeOf([recorder()], 10, 100)) / (await sizeOf([], 10, 100))).toBeLessThan(2);
  });

  test("the last steps take no more than the first, under a plugin that rewrites the history", async () => {
    const plugins = [recorder(), rewriting];
    const options = { model: looking(200), tools: [look], plugins, limits: { maxSteps: 201 } };
    const thread = createAgent(options).thread("t");
    await thread.run("Go.");
    const sizes = thread.state.events.flatMap(({ request }) =>
      request ? JSON.stringify(request).length : [],
    );
    const sum = (some) => some.reduce((total, size) => total + size);
    expect(sum(sizes.slice(-40))).toBeLessThan(sum(sizes.slice(8, 48)) * 1.1);
  });
});

describe("an export that cannot be used", async () => {
  const model = scriptedModel([calls(call("write_file", { file_path: "/a.md", content: "A" })), "Done."]);
  const thread = createAgent({ model, plugins: [recorder()] }).thread("t");
  await thread.run("Go.");
  const good = await thread.export();
  const text = JSON.stringify(good, null, 2);
  const [reply] = seqsOf(thread, "reply");
  const withEvents = (change) => ({ ...good, events: change(structuredClone(good.events)) });

  test.each([
    ["nothing", undefined, "invalid_input", "no format"],
    ["an empty file", new Blob([]), "invalid_input", "it is empty"],
    ["a file that is cut short", text.slice(0, 300), "invalid_input", "cut short"],
    ["other JSON", "[1, 2]", "invalid_input", "no format"],
    ["no events", { format: 2, files: {} }, "invalid_input", "no list of events"],
    ["a null event", withEvents((events) => [null, ...events]), "invalid_input", "event 1 lacks"],
    ["a lost event", withEvents((events) => events.slice(1)), "invalid_input", "event 1 does not follow"],
    ["a lost file", { ...good, files: {} }, "invalid_input", "the file /a.md"],
    ["a newer format", { ...good, format: 3 }, "unsupported_format", "Upgrade Sele"],
    [
      "a large file",
      new Blob(Array(101).fill(new Blob([new Uint8Array(2 ** 20)]))),
      "file_too_large",
      "100 MiB",
    ],
    ["a large object", { ...good, files: { 1: "t".repeat(101 * 2 ** 20) } }, "file_too_large", "100 MiB"],
  ])("%s", async (_, source, code, words) => {
    for (const read of [readExport, (each) => requestAt(each, reply)])
      await expect(read(source)).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
  });

  test("a request that lacks a part", async () => {
    const lacking = withEvents((events) =>
      events.with(reply - 1, { ...events[reply - 1], request: { ...events[reply - 1].request, parts: {} } }),
    );
    await expect(requestAt(lacking, reply)).rejects.toThrow(`request of event ${reply} is missing`);
  });

  test("a file with a byte order mark and CRLF, in UTF-16 or in parts, is read like a clean one", async () => {
    const saved = `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`;
    const [first, ...rest] = good.events;
    const parts = [{ ...good, events: [first], files: {} }, { ...good, events: rest }, { end: true }];
    for (const source of [
      saved,
      new Blob([saved]),
      Buffer.from(saved, "utf16le"),
      parts.map((part) => `${JSON.stringify(part)}\n`).join(""),
    ])
      expect(await readExport(source)).toEqual(good);
    expect(textOf((await requestAt(saved, reply)).messages[0].content)).toBe("Go.");
  });
});
