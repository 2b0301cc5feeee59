// Sharing a busy server: turns after a 429, and `throttle`. The clock is fake, and the servers are scripted.
import { createAgent, SeleError, throttle } from "sele";
import { openai } from "sele/openai";
import { scriptedModel } from "sele/testing";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { call, calls, firstText, never, resultsIn, simple } from "../support/kit.ts";
import { seeded } from "../support/seeded.ts";
import { chunk, sse } from "./wire.ts";

// The kernel's watch for silence ticks every second, which would be most of the work in a long wait.
const TIMERS = ["Date", "setTimeout", "clearTimeout"];
beforeEach(() => void vi.useFakeTimers({ now: 0, toFake: TIMERS }));
afterEach(() => void vi.useRealTimers());

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const busy = (retryAfter?) => new SeleError("rate_limited", "Slow down.", { retryable: true, retryAfter });
const range = (length) => Array.from({ length }, (_, n) => n);

/** Lets time pass until the promise is settled. */
async function settled(promise, step = 1000) {
  let isSettled = false;
  const result = promise.finally(() => (isSettled = true));
  result.catch(() => {});
  while (!isSettled) await vi.advanceTimersByTimeAsync(step);
  return result;
}

const batch = (items) => ({
  name: "batch",
  run: async (scope) => (await scope.map(items, (item, own) => own.ask(`${item}`))).join(),
});

/** Takes `room` requests at once, each for 20 seconds. */
function crowded(room, retryAfter?) {
  const seen = { active: 0, refused: 0 };
  const model = scriptedModel(async () => {
    if (seen.active >= room) {
      seen.refused++;
      throw busy(retryAfter);
    }
    seen.active++;
    await sleep(20_000);
    seen.active--;
    return "ok";
  });
  return { model, seen };
}

describe("after a 429", () => {
  test.each([
    [1, 1000],
    [1, undefined],
    [5, 1000],
  ])("40 calls get through a server with room for %i (Retry-After %s)", async (room, retryAfter) => {
    const { model, seen } = crowded(room, retryAfter);
    const { text } = await settled(createAgent({ model, strategy: batch(range(40)) }).run("Go."), 20_000);
    expect(text).toBe(Array(40).fill("ok").join());
    expect(seen.refused).toBeLessThan(50);
  });

  test("a call of another thread waits out the Retry-After, shows that, and can be aborted", async () => {
    const model = scriptedModel(() => (Date.now() < 5000 ? busy(5000) : "ok"));
    const agent = createAgent({ model });
    const first = agent.thread("a").run("Go.");
    await vi.advanceTimersByTimeAsync(1);
    const [second, third] = ["b", "c"].map((id) => agent.thread(id).run("Go."));
    await vi.advanceTimersByTimeAsync(1);
    expect([model.requests.length, agent.thread("b").state.retry]).toMatchObject([1, { queued: true }]);
    await agent.thread("b").abort();
    expect((await second).reason).toBe("aborted");
    expect((await settled(Promise.all([first, third]))).map(({ text }) => text)).toEqual(["ok", "ok"]);
    expect([model.requests.length, vi.getTimerCount()]).toEqual([3, 0]);
  });

  test("a server that refuses everything fails all the calls soon", async () => {
    const model = scriptedModel(() => busy(10_000));
    const agent = createAgent({ model });
    const errors = await settled(
      Promise.all(range(30).map(() => agent.run("Go.").catch(({ code }) => code))),
    );
    expect(errors).toEqual(Array(30).fill("rate_limited"));
    expect(Date.now()).toBeLessThan(45_000);
  });

  test("a request that is always refused gives up, and the others get through", async () => {
    const model = scriptedModel((request) =>
      firstText(request) === "0" ? busy(1000) : sleep(3000).then(() => "ok"),
    );
    const agent = createAgent({ model });
    const runs = range(10).map((n) => agent.run(`${n}`).catch(({ code }) => ({ text: code })));
    const texts = (await settled(Promise.all(runs))).map(({ text }) => text);
    expect(texts).toEqual(["rate_limited", ...Array(9).fill("ok")]);
  });

  test("a call that never ends does not hold up the others for ever", async () => {
    const agent = createAgent({ model: scriptedModel([never, busy(1000), "ok"]) });
    agent.run("One.");
    await vi.advanceTimersByTimeAsync(1);
    expect((await settled(agent.run("Two."), 60_000)).text).toBe("ok");
  });

  test("a long Retry-After is in the error, also as it is stored", async () => {
    const thread = createAgent({ model: scriptedModel([busy(3_600_000)]) }).thread("t");
    const error = await thread.run("Go.").catch((error) => error);
    expect(error).toMatchObject({ code: "rate_limited", retryable: true, retryAfter: 3_600_000 });
    expect(thread.state.error.message).toBe("Slow down. The server asks for a wait of 3600 seconds.");
  });
});

describe("throttle", () => {
  test("200 threads stay within the limits of a stand-in that enforces them, and all finish", async () => {
    const limits = { concurrency: 7, perMinute: 90 };
    const random = seeded(3);
    const seen = { active: 0, peak: 0, refused: 0, arrivals: [] };
    async function fetch(_, { body }) {
      // Requests take unequal times to arrive.
      await sleep(random(900));
      const lastMinute = seen.arrivals.filter((time) => time > Date.now() - 60_000).length;
      if (seen.active >= limits.concurrency || lastMinute >= limits.perMinute) {
        seen.refused++;
        return new Response("Too many requests", { status: 429 });
      }
      seen.arrivals.push(Date.now());
      seen.peak = Math.max(seen.peak, ++seen.active);
      await sleep(2000 + random(2000));
      seen.active--;
      const look = { tool_calls: [{ index: 0, id: "a", function: { name: "look", arguments: "{}" } }] };
      return new Response(sse(chunk(body.includes('"role":"tool"') ? { content: "ok" } : look, "stop")));
    }
    const model = throttle(openai({ model: "m", baseURL: "http://127.0.0.1:9/v1", fetch }), limits);
    const agent = createAgent({ model, builtins: false, tools: [simple("look", () => "seen")] });
    const results = await settled(
      Promise.all(range(200).map((n) => agent.thread(`t${n}`).run("Go."))),
      10_000,
    );
    expect(results.map(({ text }) => text)).toEqual(Array(200).fill("ok"));
    expect([seen.refused, seen.peak, seen.arrivals.length]).toEqual([0, 7, 400]);
    // At 90 a minute, the last call can start in the fifth minute at the soonest.
    expect(Date.now()).toBeLessThan(5.5 * 60_000);
  });

  test("a thread with many calls does not keep another waiting", async () => {
    const inner = scriptedModel(() => sleep(1000).then(() => "ok"));
    const model = throttle(inner, { concurrency: 1 });
    const wide = createAgent({ model, strategy: batch(range(20)) }).run("Go.");
    await vi.advanceTimersByTimeAsync(1);
    await settled(Promise.all([wide, createAgent({ model }).run("Mine.")]));
    expect(inner.requests.map(firstText).indexOf("Mine.")).toBe(2);
  });

  test("the wait is in the state, is not silence, and ends at the call's turn or its abort", async () => {
    vi.useRealTimers().useFakeTimers({ now: 0, toFake: [...TIMERS, "setInterval", "clearInterval"] });
    const inner = scriptedModel(() => sleep(5000).then(() => "ok"));
    const agent = createAgent({ model: throttle(inner, { perMinute: 1 }) });
    const threads = ["a", "b", "c"].map((id) => agent.thread(id));
    const runs = threads.map((thread) => thread.run(thread.id));
    await vi.advanceTimersByTimeAsync(30_000);
    expect(threads[2].state.retry).toMatchObject({ queued: true, error: { code: "rate_limited" } });
    await threads[1].abort();
    expect((await runs[1]).reason).toBe("aborted");
    await vi.advanceTimersByTimeAsync(36_000);
    expect([threads[2].state.retry, inner.requests.map(firstText)]).toEqual([undefined, ["a", "c"]]);
    await settled(runs[2]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("a Retry-After holds back the calls that are queued", async () => {
    const times = [];
    const inner = scriptedModel(() => (times.push(Date.now()) === 1 ? busy(9000) : "ok"));
    const model = throttle(inner, { concurrency: 1 });
    await settled(Promise.all(range(3).map(() => createAgent({ model }).run("Go."))));
    expect(times).toEqual([0, 9000, 9000, 9000]);
  });

  test("subagents get through a single slot", async () => {
    const task = call("task", { description: "Look." });
    const inner = scriptedModel((request) =>
      request.agent === "main" && !resultsIn(request).length ? calls(task, task) : "ok",
    );
    expect(
      (await createAgent({ model: throttle(inner, { concurrency: 1 }) }).run("Go.")).usage.modelCalls,
    ).toBe(4);
  });

  test.each([{ concurrency: 0 }, { perMinute: 1.5 }, { perMinute: "9" }, { perSecond: 1 }, undefined])(
    "refuses %j",
    (limits) => {
      expect(() => throttle(scriptedModel([]), limits)).toThrow(SeleError);
    },
  );
});
