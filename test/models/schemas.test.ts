import { toJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { expect, test } from "vitest";
import * as z from "zod";
import { ask, look, standIn } from "./wire.ts";

async function accepted(request) {
  const { api, model } = await standIn([{ text: "{}" }]);
  await ask(model, request);
  return api.requests[0];
}
const enforced = async (output) => (await accepted({ output })).output_config?.format.schema;
const offered = async (input) => (await accepted({ tools: [{ ...look, input }] })).tools[0].input_schema;
const json = (schema) => z.toJSONSchema(schema, { io: "input", reused: "ref" });

const circle = z.object({ kind: z.literal("circle"), radius: z.number() });
const square = z.object({ kind: z.literal("square"), side: z.number() });
const shape = z.discriminatedUnion("kind", [circle, square]);
const tree = z.object({ children: z.array(z.lazy(() => tree)) });

test.each([
  ["zod", json(z.object({ name: z.string().min(1), tags: z.array(z.number().max(9)).min(2).optional() }))],
  [
    "valibot",
    toJsonSchema(
      v.object({ name: v.pipe(v.string(), v.minLength(1)), tags: v.optional(v.array(v.number())) }),
    ),
  ],
  ["arktype", type({ name: "string > 0", "tags?": "number[] > 1" }).toJsonSchema()],
])("an output schema from %s keeps its shape and loses its bounds", async (_, schema) => {
  expect(await enforced(schema)).toEqual({
    type: "object",
    properties: { name: { type: "string" }, tags: { type: "array", items: { type: "number" } } },
    required: ["name"],
    additionalProperties: false,
  });
});

test("unions, references, formats and properties named like keywords survive", async () => {
  const schema = json(z.object({ first: shape, second: shape, minimum: z.email().describe("Where") }));
  const { properties } = await enforced({
    ...schema,
    properties: { ...schema.properties, note: { type: ["string", "null"], nullable: true, format: "emoji" } },
  });
  expect(properties.first.anyOf.map((variant) => variant.properties.kind.enum)).toEqual([
    ["circle"],
    ["square"],
  ]);
  expect(properties.second).toEqual(properties.first);
  expect(properties.minimum).toEqual({ type: "string", format: "email", description: "Where" });
  expect(properties.note).toEqual({ anyOf: [{ type: "string" }, { type: "null" }] });
});

test.each([
  ["recursion", tree],
  ["a map", z.object({ scores: z.record(z.string(), z.number()) })],
  ["a tuple", z.object({ pair: z.tuple([z.string(), z.number()]) })],
  ["any value", z.object({ value: z.unknown() })],
  ["a union at its root", shape],
  [
    "25 optional fields",
    z.object(Object.fromEntries(Array.from({ length: 25 }, (_, n) => [`f${n}`, z.string()]))).partial(),
  ],
])("an output schema with %s is left to the prompt", async (_, schema) => {
  expect(await enforced(json(schema))).toBeUndefined();
});

test("a tool's schema keeps its bounds", async () => {
  const { $schema: _, ...schema } = json(z.object({ n: z.number().min(1) }));
  expect(await offered(schema)).toEqual(schema);
  expect(await offered({})).toEqual({ type: "object", properties: {} });
});

test("a union, intersection or reference at the root of a tool's schema becomes one object", async () => {
  expect(await offered(z.toJSONSchema(shape))).toMatchObject({
    properties: { kind: { anyOf: [{ const: "circle" }, { const: "square" }] }, radius: {}, side: {} },
    required: ["kind"],
  });
  const needs = (name) => ({ type: "object", properties: { [name]: { type: "string" } }, required: [name] });
  expect((await offered({ allOf: [needs("a"), needs("b")] })).required).toEqual(["a", "b"]);
  expect(await offered({ $ref: "#/$defs/a", $defs: { a: needs("a") } })).toMatchObject(needs("a"));
});
