// A tool with which the model asks a person.

import type { Tool } from "../kernel/index.ts";

/**
 * Lets the model ask a question. It has no `run`, so the thread pauses until the call is answered.
 *
 * @example
 * const agent = createAgent({ model, tools: [askUser] });
 * await thread.resume([{ id: result.pending[0].id, action: "answer", value: "The blue one." }]);
 */
export const askUser: Tool<{ question: string; options?: string[] }> = {
  name: "ask_user",
  description:
    "Ask the user a question and wait for the answer. Use it only for what you cannot find out yourself.",
  input: {
    type: "object",
    properties: { question: { type: "string" }, options: { type: "array", items: { type: "string" } } },
    required: ["question"],
  },
  readOnly: true,
};
