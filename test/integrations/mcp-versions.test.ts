// Both versions of the real SDK's client, against a server on loopback that lists whatever a test gives it.
import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { createAgent } from "sele";
import { mcpTools } from "sele/mcp";
import { scriptedModel } from "sele/testing";
import { describe, expect, onTestFinished, test } from "vitest";
import { call, calls, gate, lastResults } from "../support/kit.ts";
import { listen } from "./loopback.ts";

const object = (properties, more = {}) => ({ type: "object", properties, ...more });
const good = { name: "good", inputSchema: object({ n: { type: "number" } }) };
const events = (...messages) =>
  messages.map((message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`).join("");

/** Lists two tools a page. A call reports progress and echoes its arguments, unless they say `hang`. */
async function serve(tools, nextCursor = (end) => (end < tools.length ? String(end) : undefined)) {
  const [started, cancelled] = [gate(), gate()];
  const site = await listen(async (request) => {
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const { id, method, params } = await request.json();
    const answer = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });
    if (method === "notifications/cancelled") cancelled.open();
    if (id === undefined) return new Response(null, { status: 202 });
    if (method === "initialize") {
      const { protocolVersion } = params;
      const serverInfo = { name: "test", version: "1" };
      return answer(events({ id, result: { protocolVersion, serverInfo, capabilities: { tools: {} } } }));
    }
    if (method === "tools/list") {
      const end = Number(params?.cursor ?? 0) + 2;
      return answer(
        events({ id, result: { tools: tools.slice(end - 2, end), nextCursor: nextCursor(end) } }),
      );
    }
    started.open();
    const progress = { progressToken: params._meta.progressToken, progress: 1 };
    const content = [{ type: "text", text: JSON.stringify(params.arguments) }];
    const { readable, writable } = new TextEncoderStream();
    const writer = writable.getWriter();
    writer.write(events({ method: "notifications/progress", params: progress })).catch(() => {});
    if (params.arguments.status) return new Response("No.", { status: params.arguments.status });
    if (!params.arguments.hang) {
      setTimeout(
        () =>
          writer
            .write(events({ id, result: { content, structuredContent: params.arguments.structured } }))
            .catch(() => {}),
        20,
      );
    }
    return answer(readable);
  });
  onTestFinished(() => site.close());
  return { url: new URL(site.url), started, cancelled };
}

describe.each([
  ["version 1", Client1, Transport1],
  ["version 2", Client2, Transport2],
])("%s", (_, Client, Transport) => {
  async function toolsAt({ url }, options?) {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new Transport(url));
    onTestFinished(() => client.close());
    return mcpTools(client, options);
  }

  test("every page is listed, and a call gives its progress and its result", async () => {
    const tools = await toolsAt(await serve([..."abcde"].map((name) => ({ ...good, name }))));
    expect(tools.map(({ name }) => name)).toEqual(["mcp_a", "mcp_b", "mcp_c", "mcp_d", "mcp_e"]);
    const model = scriptedModel([calls(call("mcp_e", { n: 1 })), "Done."]);
    const thread = createAgent({ model, tools }).thread("t");
    const progress = [];
    thread.on("progress", ({ data }) => progress.push(data.progress));
    await thread.run("Go.");
    expect(lastResults(model).map(({ text }) => text)).toEqual(['{"n":1}']);
    expect(progress).toEqual([1]);
  });

  test("an abort and a timeout cancel the call on the server", async () => {
    for (const timeout of [undefined, 50]) {
      const server = await serve([good]);
      const model = scriptedModel([calls(call("mcp_good", { hang: true })), "Done."]);
      const thread = createAgent({ model, tools: await toolsAt(server, { timeout }) }).thread("t");
      const result = thread.run("Go.");
      await server.started.opened;
      if (!timeout) await thread.abort();
      await server.cancelled.opened;
      expect((await result).reason === "aborted").toBe(!timeout);
    }
  });

  async function resultsOf(tools, inputs, options?) {
    const model = scriptedModel([calls(...inputs.map((input) => call("mcp_t", input))), "Done."]);
    await createAgent({ model, tools: await toolsAt(await serve(tools), options) }).run("Go.");
    return model.requests[1].messages
      .at(-1)
      .content.map(({ content, outcome }) => outcome ?? content[0].text);
  }

  test.each([{ type: "number" }, { type: "string", pattern: "(?P<n>\\d+)" }])(
    "a result counts though it is not the %j of its outputSchema",
    async (id) => {
      const tool = { name: "t", inputSchema: object({}), outputSchema: object({ id }) };
      const results = await resultsOf([tool], [{ structured: { id: "x" } }, { plain: true }]);
      expect(results).toEqual(['{"structured":{"id":"x"}}', '{"plain":true}']);
    },
  );

  test("a call that got no answer may have run, unless it only reads", async () => {
    const tool = { name: "t", inputSchema: object({}) };
    const inputs = [{ status: 403 }, { status: 502 }];
    expect(await resultsOf([tool], inputs)).toEqual(["failed", "unknown"]);
    expect(await resultsOf([tool], [{ hang: true }], { timeout: 50 })).toEqual(["unknown"]);
    expect(await resultsOf([{ ...tool, annotations: { readOnlyHint: true } }], inputs)).toEqual([
      "failed",
      "failed",
    ]);
  });

  test("a tool for an app's own buttons is neither offered nor run, and readOnlyHint is readOnly", async () => {
    const shown = (name, visibility) => ({ ...good, name, _meta: { ui: { visibility } } });
    const reader = { ...shown("both", ["app", "model"]), annotations: { readOnlyHint: true } };
    const tools = await toolsAt(await serve([shown("pay", ["app"]), shown("none", []), reader, good]));
    const model = scriptedModel([calls(call("mcp_pay")), "Done."]);
    await createAgent({ model, tools, builtins: false }).run("Go.");
    expect(model.requests[0].tools.map(({ name }) => name)).toEqual(["mcp_both", "mcp_good"]);
    expect(lastResults(model)[0].text).toContain("no tool named");
    expect(tools.filter(({ readOnly }) => readOnly).map(({ name }) => name)).toEqual(["mcp_both"]);
  });

  test("tools that the SDK finds fault with block neither the list nor each other", async () => {
    const flawed = [
      { name: "bare" },
      { name: "untyped", inputSchema: {}, description: null },
      { name: "output", inputSchema: object({}), outputSchema: object({ a: { $ref: "#/nowhere" } }) },
      { inputSchema: object({}) },
    ];
    const tools = await toolsAt(await serve([...flawed, good]));
    expect(tools.map(({ name }) => name)).toEqual(["mcp_bare", "mcp_good", "mcp_output", "mcp_untyped"]);
    const model = scriptedModel([calls(call("mcp_good", { n: 1 }), call("mcp_bare", { n: 2 })), "Done."]);
    await createAgent({ model, tools }).run("Go.");
    expect(lastResults(model).map(({ text }) => text)).toEqual(['{"n":1}', '{"n":2}']);
  });
});

describe("schemas", () => {
  const clientOf = (page) => ({
    getServerCapabilities: () => ({}),
    listTools: async () => page,
    callTool: async () => ({ content: [{ type: "text", text: "Ran." }] }),
  });

  /** The schema that the model is shown, and what it is told after a call with `input`. */
  async function offer(inputSchema, input) {
    const tools = await mcpTools(clientOf({ tools: [{ name: "t", inputSchema }] }));
    const model = scriptedModel([calls(call("mcp_t", input)), "Done."]);
    await createAgent({ model, tools }).run("Go.");
    const shown = model.requests[0].tools.find(({ name }) => name === "mcp_t").input;
    return { shown, told: lastResults(model)[0].text };
  }

  const list = { type: "array", items: {} };
  test.each([
    [{ type: "array" }, list, [1]],
    [{ anyOf: [{ type: ["array", "null"] }] }, { anyOf: [{ ...list, type: ["array", "null"] }] }, null],
    [{ type: "array", items: { type: "array" } }, { type: "array", items: list }, [[]]],
    [{ type: "array", items: [{ type: "string" }] }, { ...list, prefixItems: [{ type: "string" }] }, ["a"]],
    [{ type: "int", description: "Size" }, { description: "Size" }, 3],
    [{ type: "string", required: true, enum: [] }, { type: "string" }, "a"],
    [{ type: "number", minimum: 0, exclusiveMinimum: true }, { type: "number", minimum: 0 }, 0.5],
    [{ $ref: "#/$defs/gone" }, {}, 1],
    [{ pattern: "(?P<id>a)" }, {}, "a"],
    ["string", { type: "string" }, "a"],
    [null, {}, 1],
    [object({}, { required: ["id"] }), object({ id: {} }, { required: ["id"] }), { id: 1 }],
    [object({ type: list }, { default: { type: "array" } }), undefined, {}],
  ])("the argument %j is mended, and can be used", async (given, mended, value) => {
    expect(await offer(object({ x: given }), { x: value })).toEqual({
      shown: object({ x: mended ?? given }),
      told: "Ran.",
    });
  });

  test("an argument whose name Claude refuses is described, and still checked", async () => {
    const schema = object({ $top: { type: "number" }, q: { type: "string" } }, { required: ["$top"] });
    const { shown, told } = await offer(schema, { $top: 1 });
    expect([Object.keys(shown.properties), shown.required, told]).toEqual([["q"], [], "Ran."]);
    expect(shown.description).toContain('"$top":{"type":"number"}');
    expect((await offer(schema, {})).told).toContain("$top");
  });

  test("a list whose pages never end is refused", async () => {
    await expect(mcpTools(clientOf({ tools: [good], nextCursor: "again" }))).rejects.toThrow(/never end/);
  });
});
