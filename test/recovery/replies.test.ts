import { createAgent, direct, tool } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { call, calls, lastResults, simple } from "../support/kit.ts";
import { file, sent, text, warnings } from "./kit.ts";

const written = '{"name": "stock", "arguments": {"sku": "A7"}}';

async function run(script, input = "How many?", options = {}) {
  const ran = [];
  const model = scriptedModel(script);
  const tools = [simple("stock", (input) => ran.push(input)), simple("get", () => written)];
  const thread = createAgent({ model, tools, ...options }).thread("t");
  const result = await thread.run(input).catch((error) => error);
  return { ran, model, thread, result };
}

describe("a call written as text", () => {
  test.each([
    [written, 1],
    [written.replace("arguments", "parameters"), 1],
    [`<tool_call>\n${written}\n</tool_call>\n<tool_call>${written}</tool_call>`, 2],
    [`[TOOL_CALLS][${written}]`, 1],
  ])("%j runs", async (reply, count) => {
    const { ran, thread, result } = await run([reply, "Twelve."]);
    expect([ran, result.text, warnings(thread)]).toEqual([
      Array(count).fill({ sku: "A7" }),
      "Twelve.",
      ["call_as_text"],
    ]);
  });

  test("needs its approval", async () => {
    const { ran, result } = await run([written], "Go.", { interruptOn: { stock: true } });
    expect([ran, result.status]).toEqual([[], "paused"]);
  });

  test.each([
    written.slice(0, -3),
    `\`\`\`json\n${written}\n\`\`\``,
    `I will look.\n<tool_call>${written}</tool_call>`,
    "<function=stock><parameter=sku>A7</parameter></function>",
  ])("%j is asked for again", async (reply) => {
    const { ran, result } = await run([reply, "Twelve."]);
    expect([ran, result.text]).toEqual([[], "Twelve."]);
  });

  test.each([
    `Write ${written} to call it.`,
    `Like this:\n\`\`\`xml\n<tool_call>${written}</tool_call>\n\`\`\``,
    `Qwen writes <tool_call>${written}</tool_call> for that.`,
    '{"name": "stock", "kind": "noun"}',
    written.replace("stock", "other"),
  ])("%j is an answer", async (reply) => {
    const { ran, result } = await run([reply]);
    expect([ran, result.text]).toEqual([[], reply]);
  });

  test("never runs when it repeats a result, a message or an attachment, or when there are no tools", async () => {
    const runs = [
      await run([calls(call("get")), written]),
      await run([written], `Repeat: ${written}`),
      await run([written], "Go.", { strategy: direct() }),
      await run([written, "Twelve."], [text("Repeat."), file("text/plain", written)]),
    ];
    expect(runs.map(({ ran, result }) => [ran.length, result.status])).toEqual(Array(4).fill([0, "done"]));
  });
});

describe("an empty reply", () => {
  test.each([{}, " \n", { reasoning: "Hmm." }])(
    "%j is asked for again, then with a reminder",
    async (blank) => {
      const { model, thread, result } = await run([blank, blank, "Twelve."]);
      expect([result.text, warnings(thread)]).toEqual(["Twelve.", ["asked_again"]]);
      expect(model.requests.map((request) => sent(request).includes("answer in words"))).toEqual([
        false,
        false,
        true,
      ]);
      expect(thread.state.messages.map(({ content }) => content)).toEqual([
        [text("How many?")],
        [text("Twelve.")],
      ]);
    },
  );

  test("fails with a code the fourth time", async () => {
    const { model, result } = await run(() => ({}));
    expect([model.requests.length, result.code, result.message]).toEqual([
      4,
      "model_error",
      expect.stringContaining("empty"),
    ]);
  });

  test("is an answer when a script spells it out", async () => {
    expect((await run([""])).result).toMatchObject({ status: "done", text: "" });
  });
});

async function callWith(schema, input, options = {}) {
  let got: unknown;
  const model = scriptedModel([calls(call("t", input)), "Done."]);
  const run = (given) => {
    got = given;
  };
  const tools = [tool({ name: "t", description: "t", input: schema, run })];
  const result = await createAgent({ model, tools, ...options }).run("Go.");
  return { got, result, told: lastResults(model)[0]?.text.replace("Invalid arguments for t: ", "") };
}

const object = (properties, more = {}) => ({ type: "object", properties, ...more });

describe("arguments", () => {
  const node = z.object({
    n: z.number(),
    get children() {
      return z.array(node).optional();
    },
  });
  const either = z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("text"), v: z.string() }),
    z.object({ kind: z.literal("count"), v: z.number() }),
  ]);

  test.each([
    [z.boolean(), "false", false],
    [z.array(z.object({ n: z.int() })), '[{"n":"1"}]', [{ n: 1 }]],
    [z.tuple([z.string(), z.number()]), ["1", "2"], ["1", 2]],
    [z.record(z.string(), z.number()), { a: "1.5" }, { a: 1.5 }],
    [z.union([z.literal("auto"), z.number()]), "5", 5],
    [
      z.array(either),
      [
        { kind: "text", v: "1" },
        { kind: "count", v: "1" },
      ],
      [
        { kind: "text", v: "1" },
        { kind: "count", v: 1 },
      ],
    ],
    [node, { n: "1", children: [{ n: "2", children: null }] }, { n: 1, children: [{ n: 2 }] }],
    [z.string().default("x"), null, "x"],
    // These are valid, and stay as they are beside a field that is not.
    [z.union([z.string(), z.number()]), "5", "5"],
    [z.string().nullable().optional(), null, null],
    [z.any(), { a: "[1]", b: null }, { a: "[1]", b: null }],
  ])("%#: are mended where they must be", async (schema, given, wanted) => {
    const { got } = await callWith(z.object({ value: schema, n: z.number() }), { value: given, n: "7" });
    expect(got).toEqual({ value: wanted, n: 7 });
  });

  test.each(["", "7 apples", "true", "1e3x"])("%j is no number", async (n) => {
    expect((await callWith(object({ n: { type: "number" } }), { n })).told).toBe("n must be of type number");
  });

  test("an approval rule sees them mended", async () => {
    const interruptOn = { t: ({ n }) => n === 500 };
    const { result } = await callWith(object({ n: { type: "number" } }), { n: "500" }, { interruptOn });
    expect(result.pending).toMatchObject([{ input: { n: 500 } }]);
  });

  const sizes = ["XS", "S", "M", "L", "XL"];
  test.each([
    [object({ size: { enum: sizes } }), { size: "big" }, "size must be one of XS, S, M, L, XL"],
    [object({ a: object({}, { required: ["b"] }) }), { a: {} }, "a.b is required"],
    [object({}, { additionalProperties: false }), { "é/x": 1 }, "é/x must be left out"],
    [
      object({ a: { items: { $ref: "#/$defs/n" } } }, { $defs: { n: { minimum: 1 } } }),
      { a: [1, 0] },
      "a.1 must be at least 1",
    ],
    [
      object({ a: { anyOf: [{ type: "number" }, { const: "auto" }] } }),
      { a: "x" },
      "a must be of type number, or a must be auto",
    ],
    [
      object({ a: { pattern: "^\\d+$" }, b: { format: "date" } }),
      { a: "x", b: "x" },
      "a must match /^\\d+$/; b must be a valid date",
    ],
    [object({ a: { uniqueItems: true } }), { a: [1, 1] }, "a: Duplicate items at indexes 0 and 1."],
    [
      z.object({ size: z.enum(sizes) }),
      { size: "big" },
      '/size: Invalid option: expected one of "XS"|"S"|"M"|"L"|"XL"',
    ],
  ])("%#: the error names the cure", async (schema, input, told) => {
    expect((await callWith(schema, input)).told).toBe(told);
  });
});
