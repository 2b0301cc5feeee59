import {
  createAgent,
  direct,
  memoryStore,
  planExecute,
  reflexion,
  rewoo,
  storeFiles,
  tool,
  treeOfThoughts,
} from "sele";
import { agUiHandler } from "sele/ag-ui";
import { aiSdk } from "sele/ai-sdk";
import { anthropic } from "sele/anthropic";
import { hostAgent } from "sele/cloudflare";
import { denoKvStore, resumeInterrupted } from "sele/deno";
import { connect, createHandler } from "sele/http";
import { mcpTools } from "sele/mcp";
import { openai } from "sele/openai";
import { traceAgent } from "sele/otel";
import { skills } from "sele/skills";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import * as z3 from "zod/v3";

// What plain JavaScript lets a newcomer write, and must not pass in silence.

const model = scriptedModel([]);
const agent = createAgent({ model });
const authorize = () => "owner";
const baseURL = "http://127.0.0.1:1";

const expectRefusal = (attempt, message) =>
  expect(async () => attempt()).rejects.toMatchObject({
    code: "invalid_config",
    message: expect.stringMatching(message),
  });

test.each(
  Object.entries({
    tool,
    direct,
    planExecute,
    reflexion,
    rewoo,
    treeOfThoughts,
    openai: (typo) => openai({ model: "m", baseURL, ...typo }),
    anthropic: (typo) => anthropic({ baseURL, ...typo }),
    aiSdk: (typo) => aiSdk({}, typo),
    scriptedModel: (typo) => scriptedModel([], typo),
    connect: (typo) => connect(baseURL, typo),
    createHandler: (typo) => createHandler(agent, { authorize, ...typo }),
    agUiHandler: (typo) => agUiHandler(agent, { authorize, ...typo }),
    hostAgent: (typo) => hostAgent({ authorize, ...typo }),
    denoKvStore: (typo) => denoKvStore({}, typo),
    resumeInterrupted: (typo) => resumeInterrupted(agent, {}, typo),
    mcpTools: (typo) => mcpTools({}, typo),
    skills: (typo) => skills("/skills/", typo),
    traceAgent: (typo) => traceAgent(agent, { tracer: { startSpan() {} }, ...typo }),
  }),
)("%s refuses an option that it does not have", (name, create) =>
  expectRefusal(
    () => create({ baseUrl: baseURL }),
    new RegExp(`^${name} names "baseUrl", which is not one of: \\w`),
  ),
);

describe("a schema", () => {
  const withInput = (input) => createAgent({ model, tools: [tool({ name: "a", description: "", input })] });

  test.each([
    ["a bare zod shape", { amount: z.number() }, /has no type.*z\.object/],
    ["a bare shape with a field named type", { type: z.string() }, /has no type/],
    ["bare properties", { amount: { type: "number" } }, /has no type/],
    ["zod 3", z3.object({}), /zod 4\.2/],
    ["a type that JSON lacks", z.object({ at: z.date() }), /cannot be given as JSON Schema: Date/],
  ])("is refused if it is %s", async (_, schema, message) => {
    await expectRefusal(() => withInput(schema), message);
    await expectRefusal(() => createAgent({ model, output: schema }), message);
  });

  test("of a tool must be there, and be an object's", async () => {
    await expectRefusal(() => withInput(undefined), /input of the tool a is missing/);
    await expectRefusal(() => withInput(z.string()), /must be an object/);
  });

  test.each([{}, { properties: {} }, { type: ["object", "null"] }, { anyOf: [{ type: "object" }] }])(
    "may be %j",
    (input) => {
      expect(() => withInput(input)).not.toThrow();
    },
  );
});

test("storeFiles needs a name", () => expectRefusal(() => storeFiles(memoryStore()), /a store and a name/));

test("a script must be a list of replies", async () => {
  await expectRefusal(() => scriptedModel("Hello."), /list of replies/);
  const result = await createAgent({ model: scriptedModel([{ toolCalls: [] }]) })
    .run("Go.")
    .catch((error) => error);
  expect(result).toMatchObject({
    code: "invalid_config",
    message: expect.stringMatching(/"toolCalls".*calls/),
  });
});

test("act says what it takes", async () => {
  const strategy = { name: "own", run: async (scope) => scope.act(await scope.think()) };
  const result = await createAgent({ model: scriptedModel(["Hi."]), strategy })
    .run("Go.")
    .catch((error) => error);
  expect(result).toMatchObject({
    code: "strategy_failed",
    message: expect.stringContaining("act takes the calls"),
  });
});
