import { inspect } from "node:util";
import { anthropic } from "sele/anthropic";
import { openai } from "sele/openai";
import { afterEach, describe, expect, test, vi } from "vitest";
import { ask, chunk, failure, fakeAnthropic, fakeOpenAI, KEY, sse, standIn, streamed } from "./wire.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

const claudeText = { type: "content_block_start", index: 0, content_block: { type: "text", text: "Hi" } };

describe.each([
  ["anthropic", fakeAnthropic, sse(claudeText), sse({ type: "message_stop" })],
  ["openai", fakeOpenAI, sse(chunk({ content: "Hi" })), sse("[DONE]")],
])("%s", (_, fake, first, last) => {
  const refuse = (status, body, headers = {}) => fake(() => Response.json(body, { status, headers }));
  const says = (message, more = {}) => ({ error: { message, ...more } });

  test.each([
    [401, says("invalid x-api-key"), "model_auth", false],
    [400, [says("API key not valid. Please pass a valid API key.")], "model_auth", false],
    [404, says("model not found"), "model_error", false],
    [400, says("temperature: Extra inputs are not permitted"), "model_error", false],
    [429, says("Slow down"), "rate_limited", true],
    [429, says("Capped", { details: { error_code: "enforced_spend_limit_reached" } }), "rate_limited", false],
    [429, says("No credit", { code: "insufficient_quota" }), "rate_limited", false],
    [500, { error: "llama runner crashed" }, "model_error", true],
    [529, says("Overloaded"), "model_error", true],
    [400, says("prompt is too long: 210000 tokens > 200000 maximum"), "context_overflow", false],
    [400, says("Too big", { type: "exceed_context_size_error" }), "context_overflow", false],
    [400, { message: "This model's maximum context length is 4096 tokens" }, "context_overflow", false],
    [400, [says("The input token count (9) exceeds the maximum")], "context_overflow", false],
    [413, { errors: [{ code: 5021, message: "Too many tokens" }] }, "context_overflow", false],
  ])("%i %j is %s, after one attempt", async (status, body, code, retryable) => {
    const model = refuse(status, body);
    expect(await failure(ask(model))).toMatchObject({
      name: "SeleError",
      code,
      retryable,
      cause: { status },
    });
    expect(model.sent).toHaveLength(1);
  });

  test("the server's advice on retrying is passed on", async () => {
    const advised = (headers) => failure(ask(refuse(503, says("Busy"), headers)));
    expect((await advised({ "retry-after": "2" })).retryAfter).toBe(2000);
    expect((await advised({ "retry-after-ms": "150", "retry-after": "1" })).retryAfter).toBe(150);
    const inAnHour = new Date(Date.now() + 3_600_000).toUTCString();
    expect((await advised({ "retry-after": inAnHour })).retryAfter).toBeGreaterThan(3_000_000);
    expect((await advised({ "retry-after": "soon" })).retryAfter).toBeUndefined();
    expect((await advised({ "x-should-retry": "false" })).retryable).toBe(false);
  });

  test.each([
    [{ type: "overloaded_error" }, "model_error", true],
    [{ type: "invalid_request_error" }, "model_error", false],
    [{ code: 429 }, "rate_limited", true],
  ])("the error event %j under HTTP 200 is %s", async (more, code, retryable) => {
    const error = await failure(ask(fake(() => first + sse(says("Went wrong", more)))));
    expect(error).toMatchObject({ code, retryable, message: expect.stringContaining("Went wrong") });
  });

  test("a page or JSON in place of a stream names the cause", async () => {
    const page = await failure(ask(fake(() => new Response("<!doctype html><title>Shop</title>"))));
    expect(page).toMatchObject({ code: "model_error", retryable: false });
    expect(page.message).toMatch(/Shop.*`baseURL`/);
    expect((await failure(ask(refuse(200, says("No key", { code: 401 }))))).code).toBe("model_auth");
    const gateway = await failure(ask(fake(() => new Response("Bad gateway ".repeat(999), { status: 502 }))));
    expect(gateway.retryable).toBe(true);
    expect(gateway.message.length).toBeLessThan(700);
  });

  test("a failed connection is retryable and mentions CORS", async () => {
    const error = await failure(ask(fake(() => Promise.reject(new TypeError("Failed to fetch")))));
    expect(error).toMatchObject({ code: "model_unreachable", retryable: true });
    expect(error.message).toMatch(/127\.0\.0\.1:9.*CORS/);
  });

  test("one chunk and then silence is a timeout, and lets go of the connection", async () => {
    const cancel = vi.fn();
    await ask(fake(() => first + last));
    const model = fake(() => streamed([first], { open: true, cancel }), { idleTimeout: 100 });
    expect(await failure(ask(model))).toMatchObject({ code: "model_timeout", retryable: true });
    expect(cancel).toHaveBeenCalled();
  });

  test("so is a server that never answers", async () => {
    const model = fake(() => new Promise(() => {}), { idleTimeout: 20 });
    expect((await failure(ask(model))).code).toBe("model_timeout");
  });

  test.each([": keep-alive\n\n", sse({ type: "ping" })])("%j counts as life", async (ping) => {
    const { readable, writable } = new TextEncoderStream();
    const writer = writable.getWriter();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const reply = ask(fake(() => new Response(readable), { idleTimeout: 1000 }));
    for (const piece of [first, ping, ping, ping, last]) {
      await writer.write(piece);
      await vi.advanceTimersByTimeAsync(700);
    }
    expect((await reply).content).toEqual([{ type: "text", text: "Hi" }]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("the last event ends the reply, with the socket left open or no blank line after it", async () => {
    const cancel = vi.fn();
    const open = fake(() => streamed([first, last], { open: true, cancel }), { idleTimeout: Infinity });
    expect((await ask(open)).stop).toBe("end");
    expect(cancel).toHaveBeenCalled();
    expect((await ask(fake(() => first + last.trim()))).stop).toBe("end");
  });

  test("abort rejects with its reason, before the request or in mid-reply", async () => {
    const reason = new Error("Stop");
    const model = fake(() => streamed([first + first], { open: true }));
    expect(await failure(ask(model, { signal: AbortSignal.abort(reason) }))).toBe(reason);
    expect(model.sent).toEqual([]);

    const controller = new AbortController();
    const onDelta = vi.fn(() => controller.abort(reason));
    const request = { system: "", messages: [], tools: [], signal: controller.signal };
    expect(await failure(model.generate(request, onDelta))).toBe(reason);
    expect(onDelta).toHaveBeenCalledOnce();
  });

  test.each([
    ["an HTTP error", (echo) => Response.json(says(echo), { status: 401 })],
    ["plain text", (echo) => new Response(echo, { status: 500 })],
    ["an error event", (echo) => sse(says(echo))],
    ["a broken event", (echo) => sse(`{${echo}`)],
    ["a page", (echo) => new Response(`<p>${echo}`)],
    ["a network error", (echo) => Promise.reject(new Error(echo, { cause: new Error(echo) }))],
  ])("keys that are echoed in %s stay out of the error and its causes", async (_, respond) => {
    const headers = { "cf-aig-authorization": "Bearer gateway-secret" };
    const model = fake(() => respond(`Refused ${KEY} and gateway-secret`), { headers });
    const shown = inspect(await failure(ask(model)), { depth: null, showHidden: true });
    expect(shown).toContain("SeleError");
    expect(shown).not.toContain(KEY);
    expect(shown).not.toContain("gateway-secret");
  });

  test("a pasted key loses its line break, and no key sends no header", async () => {
    const header = async (apiKey) => {
      const model = fake(() => first + last, { apiKey });
      await ask(model);
      return model.sent[0].headers.get("authorization");
    };
    expect(await header(` ${KEY}\r\n`)).toBe(`Bearer ${KEY}`);
    expect(await header(undefined)).toBeNull();
  });

  test("`baseURL` may be a path on the page, end in a slash and have a query", async () => {
    vi.stubGlobal("location", { href: "http://127.0.0.1:9/app/" });
    const model = fake(() => first + last, { baseURL: "/ai/?version=2" });
    await ask(model);
    expect(model.sent[0].url).toMatch(
      /^http:\/\/127\.0\.0\.1:9\/ai\/(v1\/messages|chat\/completions)\?version=2$/,
    );
  });

  test.each([
    [{ apiKey: "secret\nvalue" }, /`apiKey`/],
    [{ apiKey: "secret…value" }, /`apiKey`/],
    [{ headers: { "x-api-key": "secret\nvalue" } }, /x-api-key/],
    [{ headers: { "x-api-key: secret": "" } }, /`headers`/],
    [{ baseURL: "localhost:11434" }, /http:\/\//],
    [{ baseURL: "http://me:secret@127.0.0.1" }, /`headers`/],
    [{ baseURL: undefined, apiKey: " " }, /needs an `apiKey`/],
    [{ model: "" }, /`model`/],
    [{ idleTimeout: 0 }, /`idleTimeout`/],
    [{ contextWindow: Number.NaN }, /`contextWindow`/],
  ])("%j fails at once", async (options, message) => {
    const error = await failure((async () => fake(() => "", options))());
    expect(error).toMatchObject({ code: "invalid_config", message: expect.stringMatching(message) });
    expect(inspect(error)).not.toContain("secret");
  });
});

test("a server that has gone is unreachable", async () => {
  const { api } = await standIn([]);
  await api.close();
  for (const adapter of [anthropic, openai]) {
    const error = await failure(ask(adapter({ model: "m", baseURL: api.url })));
    expect(error).toMatchObject({
      code: "model_unreachable",
      message: expect.stringContaining("ECONNREFUSED"),
    });
  }
});

test.each([
  ['{"error":{"message":"The model is resting"}}', "The model is resting"],
  ["Bad gateway", "Bad gateway"],
  ["<html><body>Bad gateway</body></html>", undefined],
  ['{"status":"down"}', undefined],
])("the reason in %s is %s", async (body, reason) => {
  expect((await failure(ask(fakeOpenAI(() => new Response(body, { status: 502 }))))).reason).toBe(reason);
});
