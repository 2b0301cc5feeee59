// A request without tools, whose reply a server can hold to a schema.

import { type JsonSchema, type ModelRequest, type Part, parseExactJson } from "../../kernel/index.ts";

export type Json = Record<string, unknown>;

export interface Question {
  system: string;
  content: Part[];
  output: JsonSchema;
  /**
   * The reply that an answer stands for. An empty one leads to the next question, and `undefined` means that the
   * answer is of no use. A server may ignore the schema, so `answer` can be any object.
   */
  read(answer: Json): Part[] | undefined;
}

export const asRequest = ({ system, content, output }: Question, usual: ModelRequest): ModelRequest => ({
  ...usual,
  system,
  messages: [{ role: "user", content }],
  tools: [],
  output,
});

export const objectOf = (properties: Json): JsonSchema => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** The object in a reply, or an empty one. */
export function jsonIn(reply: string): Json {
  try {
    return parseExactJson(reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1)) as Json;
  } catch {
    return {};
  }
}

export type Line = string | false | undefined;

export const text = (...lines: Line[]): Part => ({
  type: "text",
  text: lines.filter(Boolean).join("\n"),
});
