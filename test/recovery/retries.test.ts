import { createAgent, SeleError } from "sele";
import { aiSdk } from "sele/ai-sdk";
import { anthropic } from "sele/anthropic";
import { openai, openaiResponses } from "sele/openai";
import { scriptedModel } from "sele/testing";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { call, calls, never, simple } from "../support/kit.ts";

const hung = { model: "m", baseURL: "http://127.0.0.1:9/v1", fetch: never };

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

function start(model, retry = {}) {
  const thread = createAgent({ model, retry }).thread("t");
  const events = [];
  thread.on("retry", (event) => events.push(event));
  return { thread, events, outcome: thread.run("Go.").catch((error) => error) };
}

test("a failed attempt says why, and when the next one comes", async () => {
  const busy = new SeleError("rate_limited", "Slow down.", { retryable: true, retryAfter: 3000 });
  const { thread, events, outcome } = start(scriptedModel([busy, "Done."]));
  await vi.advanceTimersByTimeAsync(2999);
  const retry = { attempt: 1, error: { code: "rate_limited", message: "Slow down." }, nextAt: 3000 };
  expect([events, thread.state.retry]).toMatchObject([[retry], retry]);
  await vi.advanceTimersByTimeAsync(1);
  expect([(await outcome).text, thread.state.retry]).toEqual(["Done.", undefined]);
});

test("a silent server shows every ten seconds, until the last attempt fails", async () => {
  const { thread, events, outcome } = start(openai({ ...hung, idleTimeout: 25_000 }), {
    attempts: 2,
    delay: 0,
  });
  await vi.advanceTimersByTimeAsync(9999);
  expect(thread.state.retry).toBeUndefined();
  await vi.advanceTimersByTimeAsync(1);
  expect(thread.state.retry).toMatchObject({
    silent: true,
    error: { code: "model_timeout" },
    nextAt: 25_000,
  });
  await vi.advanceTimersByTimeAsync(50_000);
  expect(events.map(({ attempt, silent, nextAt }) => [attempt, silent, nextAt])).toEqual([
    [1, true, 25_000],
    [1, true, 25_000],
    [1, undefined, 25_000],
    [2, true, undefined],
    [2, true, undefined],
  ]);
  expect([(await outcome).code, thread.state.retry]).toEqual(["model_timeout", undefined]);
});

test("a word ends the silence, and so does an abort", async () => {
  let say: (delta) => void;
  const generate = (_request, onDelta) => {
    say = onDelta;
    return never();
  };
  const { thread, events } = start({ id: "scripted", idleTimeout: Infinity, generate });
  await vi.advanceTimersByTimeAsync(10_000);
  expect([thread.state.retry.silent, thread.state.retry.nextAt]).toEqual([true, undefined]);
  say({ type: "text", text: "Well" });
  await vi.advanceTimersByTimeAsync(9000);
  expect([events.length, thread.state.retry]).toEqual([1, undefined]);
  await vi.advanceTimersByTimeAsync(1000);
  await thread.abort();
  await vi.advanceTimersByTimeAsync(60_000);
  expect([events.length, thread.state.retry]).toEqual([2, undefined]);
});

test("a later call's silence shows too, and no timer outlasts the run", async () => {
  const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
  const model = scriptedModel([calls(call("slow")), () => after(15_000, "Done.")]);
  const thread = createAgent({ model, tools: [simple("slow", () => after(30_000, "ok"))] }).thread("t");
  const silentAt = [];
  thread.on("retry", () => silentAt.push(Date.now()));
  const outcome = thread.run("Go.");
  await vi.advanceTimersByTimeAsync(45_000);
  expect([(await outcome).text, silentAt, vi.getTimerCount()]).toEqual(["Done.", [40_000], 0]);
});

test("every adapter states its idleTimeout", () => {
  const sdkModel = { specificationVersion: "v3", provider: "p", modelId: "m", doStream: never };
  const models = [anthropic(hung), openai(hung), openaiResponses(hung), aiSdk(sdkModel)];
  expect(models.map(({ idleTimeout }) => idleTimeout)).toEqual(Array(4).fill(300_000));
});
