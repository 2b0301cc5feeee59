// Asking a model for a summary.

import {
  type Message,
  type Model,
  type ModelCall,
  messageOf,
  type Part,
  SeleError,
  textOf,
} from "../../kernel/index.ts";
import { clip, countTokens } from "../tokens.ts";

const ATTEMPTS = 3;

/** Messages as plain text, with each tool result cut to `resultTokens`. */
export function transcript(messages: readonly Message[], resultTokens = Infinity): string {
  const show = (part: Part, role: string): string | [] => {
    if (part.type === "text") return `${role}: ${part.text}`;
    if (part.type === "file") return `${role}: [${part.name ?? part.mediaType}]`;
    if (part.type === "tool-call") return `call: ${part.name} ${JSON.stringify(part.input)}`;
    if (part.type !== "tool-result") return [];
    return clip(
      part.content.flatMap((each) => show(each, part.isError ? "error" : "result")).join("\n"),
      resultTokens,
    );
  };
  return messages.flatMap(({ role, content }) => content.flatMap((part) => show(part, role))).join("\n");
}

/** Has `model` summarise the messages from at most `tokens` of input, and from less if it finds that too much. */
export async function summarize(
  call: ModelCall,
  model: Model,
  system: string,
  messages: readonly Message[],
  tokens: number,
): ReturnType<ModelCall["ask"]> {
  const whole = transcript(messages);
  const size = countTokens(whole);
  let budget = Math.min(tokens, size);
  for (let attempt = 1; ; attempt++) {
    // Tool results give way first, so that every step is still mentioned.
    const text =
      size <= budget ? whole : clip(transcript(messages, Math.max(40, budget / messages.length)), budget);
    try {
      // Without an instruction after it, a small model continues the transcript instead.
      const message = {
        role: "user",
        content: [{ type: "text", text: `${text}\n\nNow list the facts.` }],
      } as const;
      const reply = await call.ask(model, { system, messages: [message] });
      if (reply.stop === "refusal") throw new SeleError("model_refused", "it declined to summarise");
      if (!textOf(reply.content).trim()) throw new Error("it gave no summary");
      return reply;
    } catch (cause) {
      const { code, rejected, retryable } = cause as SeleError;
      // A refusal in unknown words may be an overflow too, of a window that we know nothing about.
      const isTooLong = code === "context_overflow";
      budget /= isTooLong ? 2 : 3;
      if ((isTooLong || (code === "model_error" && rejected && !retryable)) && attempt < ATTEMPTS) continue;
      throw new SeleError(
        "compaction_failed",
        `The summariser failed, and the history is unchanged: ${messageOf(cause)}. Resume, or set compaction.model.`,
        { cause },
      );
    }
  }
}
