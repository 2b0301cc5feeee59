import { askUser, ToolError } from "sele";
import { codeTool } from "sele/code";
import { serveTools } from "sele/page";
import { guard } from "sele/plugins";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { approve, call, calls, collect, gate, lastResults, never, next } from "../support/kit.ts";
import { moveCard, PLACES, setUp } from "./kit.ts";

afterEach(() => vi.useRealTimers());

function serve(thread, move) {
  const handler = vi.fn(move);
  const stop = serveTools(thread, { move: handler });
  onTestFinished(stop);
  return Object.assign(handler, { stop });
}
const moved = ({ id, column }) => `${id} is in ${column}.`;
const outcomes = ({ state }) =>
  state.events.flatMap((event) => (event.type === "tool_result" ? (event.outcome ?? "ok") : []));
const settled = (thread) => vi.waitFor(async () => expect((await thread.load()).status).toBe("done"), 20_000);

describe.each(PLACES)("on a %s thread", (place) => {
  test("a run goes on through its page's calls, which get valid input", async () => {
    const thread = setUp(place).tab().thread("t");
    const move = serve(thread, moved);
    expect(await thread.run("move a b")).toMatchObject({
      status: "done",
      text: "a is in done. b is in done.",
    });
    expect(new Set(move.mock.calls.map(([, { idempotencyKey }]) => idempotencyKey)).size).toBe(2);
    expect(move.mock.calls.map(([, { signal }]) => signal.aborted)).toEqual([false, false]);
    expect((await collect(thread.stream("move c"))).at(-1).type).toBe("run_end");
  });

  test("the claim is stored before the call runs, and of three tabs one runs it, after approval", async () => {
    const { tab } = setUp(place, { interruptOn: { move: true } });
    const threads = [1, 2, 3].map(() => tab().thread("t"));
    const seen = [];
    for (const thread of threads)
      serve(thread, async (input) => {
        seen.push((await tab().thread("t").load()).events.slice(-2).map(({ type }) => type));
        return moved(input);
      });
    const { pending } = await threads[0].run("move a");
    expect([pending[0].needs, seen]).toEqual(["approval", []]);
    const edit = { id: pending[0].id, action: "edit", input: { id: "z" } };
    expect((await threads[0].resume([edit])).text).toMatch(/^z is in done/);
    expect(seen).toEqual([["claim", "tool_start"]]);
  });

  test("a call waits while no page is open, and goes on when one opens", async () => {
    const { tab } = setUp(place, { tools: [moveCard({ timeout: 1 })] });
    expect((await tab().thread("t").run("move a")).status).toBe("paused");
    await new Promise((resolve) => setTimeout(resolve, 10));
    const thread = tab().thread("t");
    serve(thread, moved);
    await settled(thread);
    expect(thread.state.result.text).toBe("a is in done.");
  });

  test("a throw, a timeout and toModel mean what they do for any tool", async () => {
    const tools = [moveCard({ timeout: 20, toModel: ({ said }) => said })];
    const { tab, model } = setUp(place, { tools });
    const thread = tab().thread("t");
    const ways = {
      ok: () => ({ said: "Moved.", undo: "the board" }),
      throws: () => Promise.reject(new Error("No such card.")),
      unsure: () => Promise.reject(new ToolError("unknown", "Maybe.")),
      slow: never,
      cyclic: () => ((value) => Object.assign(value, { value }))({}),
    };
    const move = serve(thread, ({ id }) => ways[id]());
    await thread.run(`move ${Object.keys(ways).join(" ")}`);
    expect(lastResults(model).map(({ text }) => text)).toEqual([
      "Moved.",
      "No such card.",
      "Maybe.",
      expect.stringContaining("timed out after 20 ms"),
      expect.stringContaining("ran and succeeded, so do not repeat it"),
    ]);
    const results = thread.state.events.filter(({ type }) => type === "tool_result");
    const byText = (start) => results.find(({ content }) => content[0].text.startsWith(start));
    expect(["No such", "Maybe", "move timed"].map((start) => byText(start).outcome)).toEqual([
      "failed",
      "unknown",
      "unknown",
    ]);
    expect(byText("Moved").value).toEqual({ said: "Moved.", undo: "the board" });
    expect(move.mock.calls.filter(([, { signal }]) => signal.aborted).map(([{ id }]) => id)).toEqual([
      "slow",
    ]);
  });

  test("Stop reaches the call, whose outcome is unknown", async () => {
    const thread = setUp(place).tab().thread("t");
    const stop = new AbortController();
    const move = serve(thread, () => stop.abort() ?? never());
    expect((await thread.run("move a", { signal: stop.signal })).reason).toBe("aborted");
    expect([move.mock.calls[0][1].signal.aborted, outcomes(thread)]).toEqual([true, ["unknown"]]);
  });

  test("a page that dies leaves the outcome unknown, and its call is not run again", async () => {
    const { tab } = setUp(place);
    const thread = tab().thread("t");
    const [{ id }] = (await thread.run("move a")).pending;
    expect(await thread.claim(id, { by: "dead", lease: 30 })).toMatchObject({ input: { id: "a" } });
    expect(await thread.claim(id, { by: "other" })).toBeUndefined();
    const later = tab().thread("t");
    const move = serve(later, moved);
    await settled(later);
    expect([move.mock.calls, outcomes(later)]).toEqual([[], ["unknown"]]);
  });

  test("an idempotent call is then run again, with its key", async () => {
    const thread = setUp(place, { tools: [moveCard({ idempotent: true })] })
      .tab()
      .thread("t");
    const [{ id }] = (await thread.run("move a")).pending;
    const { idempotencyKey } = await thread.claim(id, { by: "dead", lease: 0 });
    const move = serve(thread, moved);
    await settled(thread);
    expect([move.mock.calls.map(([, call]) => call.idempotencyKey), outcomes(thread)]).toEqual([
      [idempotencyKey],
      ["ok"],
    ]);
  });

  test("a question for a person still pauses the run", async () => {
    const script = [calls(call("ask_user", { question: "Which?" }), call("move", { id: "a" })), "Done."];
    const thread = setUp(place, { script, tools: [askUser, moveCard()] })
      .tab()
      .thread("t");
    const move = serve(thread, moved);
    const { pending } = await thread.run("Go.");
    expect([pending.map(({ name }) => name), move.mock.calls.length]).toEqual([["ask_user"], 1]);
    expect((await thread.resume([{ id: pending[0].id, action: "answer", value: "a" }])).text).toBe("Done.");
  });

  test("a subagent and a job make such calls", async () => {
    const thread = setUp(place).tab().thread("t");
    serve(thread, moved);
    expect((await thread.run("delegate a")).text).toBe("a is in done.");

    const withJob = setUp(place, { tools: [moveCard({ background: true })] })
      .tab()
      .thread("t");
    const move = serve(withJob, moved);
    await withJob.run("move b");
    await vi.waitFor(() => expect(withJob.state.result?.text).toMatch(/b is in done\.$/), 20_000);
    expect(move).toHaveBeenCalledOnce();
  });

  test("a failure of the model after the answer rejects the run, and repeats nothing", async () => {
    const script = [calls(call("move", { id: "a" })), new Error("Down.")];
    const thread = setUp(place, { script, retry: { attempts: 1 } })
      .tab()
      .thread("t");
    const move = serve(thread, moved);
    await expect(thread.run("Go.")).rejects.toMatchObject({ code: "model_error" });
    expect([move.mock.calls.length, thread.state.status]).toEqual([1, "failed"]);
  });
});

test("a result is put in JSON as any tool's is", async () => {
  const thread = setUp("remote").tab().thread("t");
  serve(thread, ({ id }) => (id === "a" ? new Map([["ids", new Set([1n])]]) : undefined));
  expect((await thread.run("move a b")).text).toBe('{"ids":["1"]} (no output)');
});

test("a script makes such calls", async () => {
  const code =
    'const said = []; for (const id of ["a", "b"]) said.push(await tools.move({ id })); said.join(" ")';
  const script = [calls(call("run_code", { code })), "Done."];
  const { tab, model } = setUp("local", { script, tools: [moveCard(), codeTool()] });
  const thread = tab().thread("t");
  serve(thread, moved);
  await thread.run("Go.");
  expect(lastResults(model)[0].text).toContain("a is in done. b is in done.");
});

test("a long call keeps its claim, and a sequential one waits its turn", async () => {
  vi.useFakeTimers();
  const thread = setUp("local", { tools: [moveCard({ sequential: true })] })
    .tab()
    .thread("t");
  const move = serve(thread, (input) => new Promise((resolve) => setTimeout(resolve, 100_000, moved(input))));
  const result = thread.run("move a b");
  await vi.advanceTimersByTimeAsync(90_000);
  expect(move).toHaveBeenCalledOnce();
  await vi.advanceTimersByTimeAsync(120_000);
  expect([(await result).text, vi.getTimerCount()]).toEqual(["a is in done. b is in done.", 0]);
});

test("an idempotent call in which three pages die is given up, and its timeout is a failure", async () => {
  const thread = setUp("local", { tools: [moveCard({ idempotent: true, timeout: 5 })] })
    .tab()
    .thread("t");
  const [{ id }] = (await thread.run("move a")).pending;
  for (const ending of ["run_pause", "run_pause", "run_end"]) {
    const halted = next(thread, ending);
    await thread.claim(id, { by: "dead", lease: 0 });
    await halted;
  }
  serve(thread, never);
  await thread.run("move b");
  expect(outcomes(thread)).toEqual(["unknown", "failed"]);
});

test("a call under way when its page stops serving is finished, and a new one is left", async () => {
  const thread = setUp("local", { tools: [moveCard({ sequential: true })] })
    .tab()
    .thread("t");
  const [started, finish] = [gate(), gate()];
  const move = serve(thread, () => started.open() ?? finish.opened);
  const result = thread.run("move a b");
  await started.opened;
  move.stop();
  expect((await result).status).toBe("paused");
  const paused = next(thread, "run_pause");
  finish.open("Moved.");
  await paused;
  expect([move.mock.calls.length, outcomes(thread)]).toEqual([1, ["ok"]]);
});

test("a fork does not run a call that the original has claimed, nor any until it is resumed", async () => {
  const thread = setUp("local").tab().thread("t");
  const [{ id }] = (await thread.run("move a")).pending;
  const early = await thread.fork();
  expect(await early.claim(id, { by: "page" })).toBeUndefined();
  await thread.claim(id, { by: "page", lease: 20 });
  const late = await thread.fork();
  const [inEarly, inLate] = [serve(early, moved), serve(late, moved)];
  await Promise.all([early.resume(), late.resume()]);
  expect([inEarly.mock.calls.length, inLate.mock.calls.length, outcomes(late)]).toEqual([1, 0, ["unknown"]]);
});

test("a rewind tells the model of a page's call, which keeps its key if it is made again", async () => {
  const script = [calls(call("move", { id: "a" })), "Done.", calls(call("move", { id: "a" })), "Done."];
  const { tab, model } = setUp("local", { script });
  const thread = tab().thread("t");
  const move = serve(thread, moved);
  await thread.run("Go.");
  await thread.rewind(thread.state.messages[0].seq);
  await thread.run("Go.");
  expect(JSON.stringify(model.requests[2].messages)).toContain("a is in done.");
  const [first, second] = move.mock.calls.map(([, { idempotencyKey }]) => idempotencyKey);
  expect(second).toBe(first);
});

test("an approval cannot be claimed, nor an answer without its role", async () => {
  const { tab } = setUp("local", { interruptOn: { move: true } });
  const thread = tab().thread("t");
  const { pending } = await thread.run("move a");
  expect(await thread.claim(pending[0].id, { by: "page" })).toBeUndefined();
  await thread.resume(pending.map(approve));
  await expect(thread.claim(pending[0].id, { by: "" })).rejects.toMatchObject({ code: "invalid_input" });

  const staffOnly = setUp("remote", { interruptOn: { move: { when: false, role: "staff" } } })
    .tab()
    .thread("t");
  const move = serve(staffOnly, moved);
  const [{ id }] = (await staffOnly.run("move a")).pending;
  await expect(staffOnly.claim(id, { by: "page" })).rejects.toMatchObject({ code: "forbidden" });
  expect(move).not.toHaveBeenCalled();
});

test("a result or an error that a guard blocks is not stored, and the model is told that the call ran", async () => {
  const input = (text) => (text.includes("secret") ? Promise.reject(new Error("Not that.")) : text);
  const { tab, model } = setUp("local", { plugins: [guard({ input }), { name: "clock" }] });
  const thread = tab().thread("t");
  serve(thread, ({ id }) => (id === "a" ? "A secret." : Promise.reject(new Error("A secret."))));
  await thread.run("move a b");
  expect(lastResults(model).map(({ text }) => text)).toEqual([
    expect.stringContaining("ran and succeeded"),
    "move failed.",
  ]);
  expect(JSON.stringify(await thread.export())).not.toContain("secret");
});
