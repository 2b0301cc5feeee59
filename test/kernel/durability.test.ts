import fc from "fast-check";
import { createAgent, memoryStore, textOf } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { faultyStore } from "../support/faulty-store.ts";
import { approve, call, calls, dump, expectSendable, resultsIn, simple } from "../support/kit.ts";

const action = fc.constantFrom("send", "pay", "fetch", "append");
const turns = (kinds) =>
  fc.array(fc.array(kinds, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
const scripts = fc.record({ main: turns(fc.oneof(action, fc.constant("task"))), child: turns(action) });

/**
 * A world whose scripted model goes by the request alone, as a real one does. Each reply names its conversation and
 * turn, and the summariser passes on the last such name, so the script keeps its place through a compaction.
 */
function world({ main, child }) {
  const effects = [];
  const keys = new Map();
  const effect = (name, extra = {}) =>
    simple(
      name,
      ({ tag }, { idempotencyKey }) => {
        effects.push(`${name} ${tag}`);
        expect(keys.get(tag) ?? idempotencyKey).toBe(idempotencyKey);
        keys.set(tag, idempotencyKey);
        return name === "fetch" ? "row ".repeat(600) : "ok";
      },
      extra,
    );
  const append = simple(
    "append",
    ({ tag }, { files }) => files.update("/log", (log = "") => `${log}${tag}\n`),
    {
      idempotent: true,
      sequential: true,
    },
  );
  const lastMark = ({ messages }) =>
    [
      ...messages
        .map(({ content }) => textOf(content))
        .join()
        .matchAll(/\[([\w.]+):(\d+)\]/g),
    ].at(-1);

  const model = scriptedModel((request) => {
    expectSendable(request);
    const [, who, done] = lastMark(request);
    const kinds = (who === "main" ? main : child)[done];
    if (!kinds) return `${who} is done`;
    const list = kinds.map((kind, index) => {
      const tag = `${who}.${done}.${index}`;
      return kind === "task" ? call("task", { description: `[${tag}:0]` }) : call(kind, { tag });
    });
    return { text: `[${who}:${Number(done) + 1}] ${"hm ".repeat(200)}`, calls: list };
  });
  const summariser = scriptedModel((request) => lastMark(request)[0]);
  const open = (store) =>
    createAgent({
      model,
      store,
      tools: [effect("send"), effect("pay"), effect("fetch", { idempotent: true }), append],
      interruptOn: { pay: true },
      compaction: { summarizeAt: 1500, evictOver: 300, keepMessages: 2, model: summariser },
    }).thread("t");
  return { open, effects };
}

async function finish(thread) {
  let result = await thread.run("[main:0]", { id: "run" });
  while (result.status === "paused") result = await thread.resume([approve(result.pending.at(-1))]);
  return result;
}

async function outcome(thread, result) {
  const log = (await thread.files.read("/log").catch(() => "")).split("\n").sort();
  return { status: result.status, text: result.text, log };
}

test("a process that dies at any write resumes to the same answer, and repeats no effect", async () => {
  const seen = new Set();
  const everything = {
    main: [["task", "send", "task"], ["pay", "fetch"], ["append"]],
    child: [["pay", "append"], ["send"]],
  };
  // Loading the validator holds up the first run's calls, which changes how many events share a write.
  await finish(world(everything).open(memoryStore()));
  const property = fc.asyncProperty(scripts, async (script) => {
    const clean = world(script);
    const counting = faultyStore(memoryStore(), { at: Infinity, commit: false });
    const reference = clean.open(counting);
    const expected = await outcome(reference, await finish(reference));
    expect(expected.text).toBe("main is done");
    for (const { type } of reference.state.events) seen.add(type);

    for (let at = 1; at <= counting.writes; at++) {
      for (const commit of [false, true]) {
        const { open, effects } = world(script);
        const store = memoryStore();
        await expect(finish(open(faultyStore(store, { at, commit })))).rejects.toMatchObject({
          code: "store_error",
        });
        const thread = open(store);
        expect(await outcome(thread, await finish(thread))).toEqual(expected);

        const { events } = thread.state;
        const results = events.filter(({ type }) => type === "tool_result");
        expect(new Set(results.map(({ id }) => id)).size).toBe(results.length);
        // The one allowed difference: a call that was in flight may or may not have had its effect.
        const unknown = results
          .filter(({ isError }) => isError)
          .map(({ id, content }) => {
            expect(textOf(content)).toMatch(/outcome is unknown/);
            const { name, input } = events.find((event) => event.type === "tool_start" && event.id === id);
            return `${name} ${input.tag}`;
          });
        const once = (list) => list.filter((each) => !each.startsWith("fetch"));
        expect(new Set(once(effects)).size).toBe(once(effects).length);
        expect(once(unknown)).toEqual(unknown);
        expect(new Set([...effects, ...unknown])).toEqual(new Set(clean.effects));
      }
    }
  });
  await fc.assert(property, { seed: 2026, numRuns: 8, examples: [[everything]] });
  expect([...seen]).toEqual(expect.arrayContaining(["compaction", "scope_start", "pending", "file"]));
});

test("ten restarts, each making progress, complete the run", async () => {
  const store = memoryStore();
  const model = scriptedModel((request) => {
    const done = resultsIn(request).length;
    return done < 12 ? calls(call("write_file", { file_path: `/${done}`, content: "x" })) : "Done.";
  });
  let restarts = 0;
  for (;;) {
    const thread = createAgent({ model, store: faultyStore(store, { at: 5, commit: false }) }).thread("t");
    if (await thread.run("Go.", { id: "run" }).catch(() => {})) break;
    expect((await createAgent({ model, store }).thread("t").load()).status).toBe("interrupted");
    restarts++;
  }
  expect(restarts).toBeGreaterThanOrEqual(10);
  expect(await createAgent({ model, store }).thread("t").files.list()).toHaveLength(12);
});

test("after a failed write the same handle resumes, whether or not the write was stored", async () => {
  for (const commit of [false, true]) {
    const inner = memoryStore();
    let writes = 0;
    const write = async (batch) => {
      if (++writes !== 5) return inner.write(batch);
      if (commit) await inner.write(batch);
      throw new Error("Disk trouble");
    };
    let sent = 0;
    const model = scriptedModel([calls(call("send")), "Done."]);
    const thread = createAgent({
      model,
      store: { ...inner, write },
      tools: [simple("send", () => ++sent)],
    }).thread("t");
    await expect(thread.run("Go.")).rejects.toMatchObject({
      code: "store_error",
      message: expect.stringMatching(/Disk trouble/),
    });
    expect(thread.state.status).toBe("interrupted");
    expect([(await thread.resume()).text, sent]).toEqual(["Done.", 1]);
  }
});

test("storage is linear: 1,000 steps of 1 KB take under 2 MB", async () => {
  const sizes = [];
  for (const steps of [500, 1000]) {
    const store = memoryStore();
    let step = 0;
    const model = scriptedModel(() => (step++ < steps ? calls(call("get", { step })) : "Done."));
    const options = { limits: { maxSteps: Infinity }, compaction: { summarizeAt: Infinity } };
    await createAgent({ model, store, tools: [simple("get", () => "x".repeat(1024))], ...options }).run(
      "Go.",
    );
    sizes.push((await dump(store)).length);
  }
  expect(sizes[1]).toBeLessThan(2_000_000);
  expect(sizes[1] / sizes[0]).toBeCloseTo(2, 1);
});
