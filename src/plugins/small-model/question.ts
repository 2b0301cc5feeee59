// A short request without tools, whose reply a server can hold to a schema, and which stands for a tool call.

import type { JsonSchema, ModelRequest, ToolCall, ToolSpec } from "../../kernel/index.ts";
import { said } from "./work.ts";

export interface Question {
  request: Pick<ModelRequest, "system" | "messages" | "tools" | "output">;
  /** The call that a reply stands for, if there is one. */
  callIn(reply: string): ToolCall | undefined;
}

export const askFor = (system: string[], lines: string[], output: JsonSchema): Question["request"] => ({
  system: system.join("\n"),
  messages: [said("user", lines.join("\n"))],
  tools: [],
  output,
});

/** A tool's name, its arguments, and the first sentence of its description. */
export const inOneLine = ({ name, description, input }: ToolSpec): string =>
  `- ${name}(${Object.keys(input.properties ?? {}).join(", ")}): ${description.split(/(?<=\.)\s/, 1)}`;

export const objectOf = (properties: Record<string, unknown>): JsonSchema => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** The object in a reply, or an empty one. A server may ignore the schema, so the reply can be anything. */
export function jsonIn(reply: string): Record<string, unknown> {
  try {
    return JSON.parse(reply.slice(reply.indexOf("{"), reply.lastIndexOf("}") + 1));
  } catch {
    return {};
  }
}
