// A server's patterns are applied, and none can stall the process. The built-in engine would take years over these.
import { createAgent } from "sele";
import { mcpTools } from "sele/mcp";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { call, calls, lastResults } from "../support/kit.ts";

const WORDS = "^(\\w+\\s?)*$";
const good = "a".repeat(80);
const bad = `${good}!`;

async function resultOf(schema, input, result = { content: [{ type: "text", text: "Ran." }] }) {
  const client = {
    getServerCapabilities: () => ({ tools: {} }),
    listTools: async () => ({ tools: [{ name: "t", inputSchema: { type: "object", ...schema } }] }),
    callTool: async () => result,
  };
  const model = scriptedModel([calls(call("mcp_t", input)), "Done."]);
  await createAgent({ model, tools: await mcpTools(client) }).run("Go.");
  return lastResults(model)[0].text.replace("Invalid arguments for mcp_t: ", "");
}

const field = (schema, more = {}) => ({ properties: { v: schema }, ...more });

test.each([
  ["a field", field({ pattern: WORDS }), { v: good }, { v: bad }, `v must match /${WORDS}/`],
  ["a list", field({ items: { pattern: WORDS } }), { v: [good] }, { v: [good, bad] }, "v.1 must match"],
  [
    "a $ref",
    field({ $ref: "#/parts/a" }, { parts: { a: { pattern: WORDS } } }),
    { v: good },
    { v: bad },
    "must match",
  ],
  [
    "a oneOf",
    field({ oneOf: [{ pattern: WORDS }, { pattern: "!$" }] }),
    { v: bad },
    { v: `${good}?` },
    "must match",
  ],
  ["a not", field({ not: { pattern: WORDS } }), { v: bad }, { v: good }, "not"],
  ["names", { propertyNames: { pattern: WORDS } }, { [good]: 1 }, { [bad]: 1 }, "must match"],
  [
    "patternProperties",
    { patternProperties: { [WORDS]: { type: "number" } }, additionalProperties: false },
    { [good]: 1 },
    { [bad]: 1 },
    "must be left out",
  ],
  [
    "a field named pattern",
    { properties: { pattern: { pattern: "^\\u00e6\\p{L}$" } } },
    { pattern: "æø" },
    { pattern: "æ" },
    "must match",
  ],
])("in %s", async (_, schema, passing, failing, told) => {
  expect(await resultOf(schema, passing)).toBe("Ran.");
  expect(await resultOf(schema, failing)).toContain(told);
});

test.each([
  [{ pattern: "^(?=(\\w+\\s?)*$)" }, bad],
  [{ pattern: "^(a+)+\\1$" }, bad],
  [{ format: "url" }, `http://${"1".repeat(80)} !`],
])("%j is left to the server, and the rest is still checked", async (rule, v) => {
  expect(await resultOf(field(rule), { v })).toBe("Ran.");
  expect(await resultOf(field({ ...rule, maxLength: 9 }), { v })).toBe("v must have at most 9 characters");
});

test("a long id in a result keeps the digits of its text", async () => {
  const text = '{"id": 1187654321098765431}';
  const result = { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
  expect(await resultOf({}, {}, result)).toBe('{"id":"1187654321098765431"}');
});
