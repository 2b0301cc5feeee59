// The proxy in front of strict stand-ins for the three APIs. Their replies are scripted.
import { createAgent, SeleError } from "sele";
import { anthropic } from "sele/anthropic";
import { openai, openaiResponses } from "sele/openai";
import { modelProxy } from "sele/proxy";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../integrations/loopback.ts";
import { gate, simple } from "../support/kit.ts";
import { startMessagesApi } from "../support/messages-stand-in.ts";
import { chatStandIn, responsesStandIn } from "../support/openai-stand-in.ts";

const KEY = "sk-test-0123456789";
const BASE = { baseURL: "http://127.0.0.1:9/v1", apiKey: KEY, models: ["m"], authorize: () => "ann" };
const ROUTES = ["/v1/messages", "/chat/completions", "/responses"];
const events = (...list) =>
  new Response(list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""), {
    headers: { "content-type": "text/event-stream" },
  });

function faked(options = {}, answer = (_sent, _init) => Response.json({})) {
  const [sent, used, errors] = [[], [], []];
  const proxy = modelProxy({
    ...BASE,
    onUsage: (call) => used.push(call),
    onError: (error) => errors.push(error),
    async fetch(url, init) {
      sent.push({ url, headers: init.headers, body: JSON.parse(init.body as string) });
      return answer(sent.at(-1), init);
    },
    ...options,
  });
  const post = (path, body = {}, { headers = {}, ...init } = {}) =>
    proxy(
      new Request(`http://127.0.0.1/api/model${path}`, {
        method: "POST",
        headers: { "content-type": "application/json", ...headers },
        body: typeof body === "string" ? body : JSON.stringify({ model: "m", ...body }),
        ...init,
      }),
    );
  return { post, proxy, sent, used, errors };
}

describe("with each adapter, an agent that has no key does a task", () => {
  const script = () => {
    const replies = [{ calls: [{ name: "look" }] }, { text: "Blue." }];
    return () => replies.shift();
  };
  async function task(adapter, options) {
    const site = await listen(modelProxy({ ...BASE, maxTokens: 500, ...options }));
    onTestFinished(site.close);
    const model = adapter({ model: "m", baseURL: `${site.url}api/model` });
    const result = await createAgent({ model, tools: [simple("look", () => "blue")] }).run("Colour?");
    expect(result.text).toBe("Blue.");
    return result;
  }

  test("anthropic, whose usage the hook gets", async () => {
    const next = script();
    const api = await startMessagesApi(() => ({ ...next(), usage: { cache_read_input_tokens: 7 } }));
    onTestFinished(api.close);
    const used = [];
    const { usage } = await task(anthropic, { baseURL: api.url, onUsage: (call) => used.push(call) });
    await vi.waitFor(() => expect(used).toHaveLength(2));
    expect([api.rejections, api.requests[0].max_tokens]).toEqual([[], 500]);
    expect(api.headers[0].authorization).toBe(`Bearer ${KEY}`);
    expect(used[0]).toMatchObject({ owner: "ann", model: "m", estimated: false });
    for (const name of ["inputTokens", "outputTokens", "cacheReadTokens"])
      expect(used[0].usage[name] + used[1].usage[name]).toBe(usage[name]);
  });

  test.each([
    [openai, () => chatStandIn({ check() {} }, script()), "max_tokens"],
    [openaiResponses, () => responsesStandIn(script()), "max_output_tokens"],
  ])("%o", async (adapter, start, limit) => {
    const { fetch, requests, rejections } = start();
    await task(adapter, { fetch });
    expect([rejections, requests.map((body) => body[limit])]).toEqual([[], [500, 500]]);
  });
});

test.each([
  ["a stranger", 401, "/responses", {}, { authorize: () => undefined }],
  ["another route", 404, "/v1/files", {}],
  ["a route below an allowed one", 404, "/v1/messages/batches", {}],
  ["another model", 403, "/v1/messages", { model: "big" }],
  ["a model that is no text", 400, "/v1/messages", { model: ["m"] }],
  ["an oversized body", 413, "/responses", { input: "x".repeat(200) }, { maxBodyBytes: 100 }],
  ["broken JSON", 400, "/responses", "{"],
  [
    "Claude's web search",
    403,
    "/v1/messages",
    { tools: [{ type: "web_search_20260209", name: "web_search" }] },
  ],
  ["a hosted MCP tool", 403, "/responses", { tools: [{ type: "mcp" }] }],
  ["tools in the history", 403, "/responses", { input: [{ type: "additional_tools", role: "developer" }] }],
  ["a stored item", 403, "/responses", { input: [{ id: "msg_1" }] }],
  ["MCP servers", 403, "/v1/messages", { mcp_servers: [] }],
  ["fallback models", 403, "/chat/completions", { models: ["big"] }],
  ["many replies", 403, "/chat/completions", { n: 100 }],
  ["a limit that some servers read as none", 400, "/chat/completions", { max_tokens: -1 }],
])("%s is refused before the provider is called", async (_, status, path, body, options = {}) => {
  const { post, sent, used } = faked(options);
  expect([(await post(path, body)).status, sent, used]).toEqual([status, [], []]);
});

test("only a POST of JSON passes", async () => {
  const { post, sent } = faked();
  expect((await post("/responses", {}, { method: "PUT" })).status).toBe(404);
  expect((await post("/responses", {}, { headers: { "content-type": "text/plain" } })).status).toBe(400);
  expect(sent).toEqual([]);
});

test.each(["authorize", "models", "baseURL"])("%s is required", (name) => {
  expect(() => modelProxy({ ...BASE, [name]: undefined })).toThrow(`needs ${name}`);
});

test("the provider gets the server's headers and address, and none of the client's", async () => {
  const { post, sent } = faked({ headers: { "X-Team": "a" }, allowParameters: ["service_tier"] });
  const headers = { cookie: "session=1", authorization: "Bearer mine", "anthropic-beta": "all" };
  for (const path of ROUTES) await post(`${path}?beta=true`, { service_tier: "auto" }, { headers });
  expect(sent.map(({ url }) => url.slice(BASE.baseURL.length))).toEqual(["/messages", ...ROUTES.slice(1)]);
  const own = { "content-type": "application/json", authorization: `Bearer ${KEY}`, "x-team": "a" };
  expect(sent.map(({ headers }) => headers)).toEqual([
    { ...own, "anthropic-version": "2026-10-21" },
    own,
    own,
  ]);
});

test("a reply is capped under either name, and by default", async () => {
  const { post, sent } = faked();
  for (const body of [{}, { max_tokens: 9 }, { max_completion_tokens: 1e6 }]) await post(ROUTES[1], body);
  expect(sent.map(({ body }) => [body.max_tokens, body.max_completion_tokens])).toEqual([
    [16_384, undefined],
    [9, undefined],
    [16_384, 16_384],
  ]);
});

test("a server that refuses what the proxy added is asked without it, from then on", async () => {
  const { post, sent } = faked({ maxTokens: 5 }, ({ body }) => {
    const message = body.max_tokens
      ? "Use max_completion_tokens."
      : body.stream_options && "No stream_options.";
    return message ? Response.json({ error: { message } }, { status: 400 }) : events();
  });
  for (const _ of [1, 2]) expect((await post(ROUTES[1], { stream: true })).status).toBe(200);
  expect([sent.length, sent[3].body]).toEqual([4, { model: "m", stream: true, max_completion_tokens: 5 }]);
});

test("the key shows in no answer", async () => {
  const split = new ReadableStream({
    start(controller) {
      for (const character of `data: {"error":"${KEY} é"}\n\n`)
        controller.enqueue(new TextEncoder().encode(character));
      controller.close();
    },
  });
  const headers = { "request-id": KEY, "set-cookie": "a=1", "retry-after": "3" };
  const answers = [
    () => new Response(split, { headers: { "content-type": "text/event-stream" } }),
    () => Response.json({ error: KEY }, { status: 429, headers }),
    () => Response.json({ error: "Incorrect key: sk-te***6789" }, { status: 401 }),
    () => new Response(null, { status: 307, headers: { location: `/?key=${KEY}` } }),
    () => Promise.reject(new Error(`No route for ${KEY}`)),
  ];
  const { post, errors, used } = faked({}, () => answers.shift()());
  const got = [];
  while (answers.length) {
    const response = await post("/responses");
    got.push({
      status: response.status,
      text: await response.text(),
      ...Object.fromEntries(response.headers),
    });
  }
  expect(got).toMatchObject([
    { status: 200, text: 'data: {"error":"[redacted] é"}\n\n' },
    { status: 429, "retry-after": "3" },
    { status: 401 },
    { status: 500 },
    { status: 503 },
  ]);
  expect(JSON.stringify([got, errors.map(String)])).not.toMatch(/6789|cookie/);
  expect([errors.length, used.length]).toEqual([3, 1]);
});

test("usage is read from OpenAI's streams, and from a reply that is not streamed", async () => {
  const cached = { cached_tokens: 4 };
  const answers = [
    events(
      { usage: null },
      { usage: { prompt_tokens: 10, completion_tokens: 3, prompt_tokens_details: cached } },
    ),
    events({ response: { usage: { input_tokens: 10, output_tokens: 3, input_tokens_details: cached } } }),
    Response.json({ usage: { input_tokens: 6, output_tokens: 3, cache_read_input_tokens: 4 } }),
  ];
  const work = [];
  const { post, used } = faked({ waitUntil: (each) => work.push(each) }, () => answers.shift());
  for (const path of [ROUTES[1], ROUTES[2], ROUTES[0]]) await (await post(path)).text();
  await Promise.all(work);
  const usage = { inputTokens: 10, outputTokens: 3, cacheReadTokens: 4, cacheWriteTokens: 0 };
  expect(used).toMatchObject(Array(3).fill({ usage, estimated: false }));
});

test("a reply streams, and a client that leaves stops the provider and is still counted", async () => {
  const closed = gate();
  const provider = await listen(async ({ signal }) => {
    signal.addEventListener("abort", closed.open);
    const chunk = `data: ${JSON.stringify({ choices: [{ delta: { content: "x".repeat(40) } }] })}\n\n`;
    const body = new ReadableStream({
      start: (controller) => controller.enqueue(new TextEncoder().encode(chunk)),
    });
    return new Response(body, { headers: { "content-type": "text/event-stream" } });
  });
  const { proxy, used } = faked({ baseURL: provider.url, fetch: undefined });
  const site = await listen(proxy);
  onTestFinished(() => [site.close(), provider.close()] && undefined);
  const thread = createAgent({ model: openai({ model: "m", baseURL: site.url }) }).thread("t");
  thread.on("text", () => thread.abort());
  expect((await thread.run("Go on.")).reason).toBe("aborted");
  await closed.opened;
  await vi.waitFor(() => expect(used).toMatchObject([{ estimated: true, usage: { outputTokens: 10 } }]));
  expect(used[0].usage.inputTokens).toBeGreaterThan(10);
});

test("a client that leaves before the provider has answered stops it too", async () => {
  const left = new AbortController();
  const { post, used, errors } = faked({}, (_, { signal }) => {
    left.abort();
    signal.throwIfAborted();
  });
  await post("/responses", {}, { signal: left.signal });
  await vi.waitFor(() => expect([used, errors]).toMatchObject([[{ estimated: true }], []]));
});

test("a spent quota reaches the page as rate_limited, and is not retried", async () => {
  const authorize = vi.fn(() => Promise.reject(new SeleError("rate_limited", "Today's tokens are spent")));
  const { proxy } = faked({ authorize });
  const model = openai({
    model: "m",
    baseURL: BASE.baseURL,
    fetch: (url, init) => proxy(new Request(url, init)),
  });
  await expect(createAgent({ model }).run("Hi.")).rejects.toMatchObject({
    code: "rate_limited",
    message: expect.stringContaining("Today's tokens are spent"),
  });
  expect(authorize).toHaveBeenCalledOnce();
});
