// Guards: your own functions, which see text before it is stored or shown, and may change or block it.

import {
  type CallContext,
  checkOptions,
  demand,
  type FileContent,
  type ModelCall,
  messageOf,
  type Plugin,
  SeleError,
} from "../../kernel/index.ts";
import {
  type Check,
  checkContent,
  checkJsonText,
  checkLeaves,
  checkParts,
  checkText,
  checkUpload,
  type Upload,
} from "./content.ts";
import { PIECE_ENDS } from "./pieces.ts";
import { GuardedReply } from "./reply.ts";

/** Gives the text to use in place of `text`, or throws to block it. */
export type Guard = (text: string, context: CallContext) => string | Promise<string>;

export interface GuardOptions {
  /** For what people send: messages, text files, decisions, signals, titles and meta. And for a subagent's task. */
  input?: Guard;
  /** For what a model writes: replies, reasoning, the arguments of calls and summaries. */
  output?: Guard;
  /** For what tools give: results, errors, progress and the values of steps. */
  toolResult?: Guard;
  /** How much of a reply `output` is given at a time, and so how it streams. Default `sentence`. */
  piece?: "sentence" | "line" | "reply";
}

/**
 * What a guard removes is never stored, streamed or used as a title. Put it last among the plugins.
 *
 * @example
 * const mask = (text: string) => text.replace(/\d{6}-\d{4}/g, "[personal number]");
 * createAgent({ model, plugins: [guard({ input: mask, output: mask, toolResult: mask })] });
 */
export function guard(options: GuardOptions): Plugin {
  checkOptions("guard", options, ["input", "output", "toolResult", "piece"]);
  const { piece = "sentence", ...guards } = options;
  demand(Object.hasOwn(PIECE_ENDS, piece), 'guard.piece must be "sentence", "line" or "reply".');
  for (const [name, given] of Object.entries(guards))
    demand(given === undefined || typeof given === "function", `guard.${name} must be a function.`);
  const input = checker("input", guards.input);
  const output = checker("output", guards.output);
  const toolResult = checker("toolResult", guards.toolResult);
  /** The latest attempt at each call. */
  const replies = new WeakMap<ModelCall, GuardedReply>();

  return {
    name: "guard",

    input: (parts, context) => input && checkParts(parts, input(context)),

    stream(show, call) {
      if (!output) return show;
      const reply = new GuardedReply(output(call), PIECE_ENDS[piece], call.tools, show);
      replies.set(call, reply);
      return (delta) => reply.hear(delta);
    },

    reply: (reply, call) => replies.get(call)?.finish(reply),

    async result({ content, value, isError }, context) {
      if (!toolResult) return undefined;
      const check = toolResult(context);
      return { isError, content: await checkParts(content, check), value: await checkWhole(value, check) };
    },

    data(value, context) {
      switch (context.kind) {
        case "decision":
        case "signal":
          return input && checkLeaves(value, input(context));
        case "update":
          return input && checkLeaves(value, input(context), { fields: new Set(["title", "meta"]) });
        case "file":
          return input && checkUpload(value as Upload, input(context));
        case "document":
          return input && checkText(value as string, input(context));
        case "read":
          return toolResult && checkContent(value as FileContent, toolResult(context));
        case "summary":
          return output?.(context)(value as string);
        case "step":
          // Code goes on from a step's value, so its keys, and its numbers such as times, must stay as they are.
          return toolResult && checkLeaves(value, toolResult(context), { stringsOnly: true });
        case "error":
          return toolResult && checkText(value as string, toolResult(context));
        default:
          return toolResult && checkWhole(value, toolResult(context));
      }
    },
  };
}

/** A value that may be large is checked as one text. If that is no longer JSON, the text takes its place. */
async function checkWhole(value: unknown, check: Check): Promise<unknown> {
  if (value === undefined) return value;
  if (typeof value === "string") return checkText(value, check);
  const text = await checkJsonText(JSON.stringify(value), check);
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Whatever goes wrong in a guard, the text does not get past it. */
function checker(name: string, given?: Guard): ((context: CallContext) => Check) | undefined {
  if (!given) return undefined;
  return ({ threadId, owner, context, agent }) =>
    async (text) => {
      if (!text.trim()) return text;
      let checked: unknown;
      try {
        checked = await given(text, { threadId, owner, context, agent });
      } catch (cause) {
        // An error may quote the text. Only the input's sender, who has that text already, is told what it says.
        const meant = cause instanceof SeleError && cause.code === "blocked";
        const reason = name === "input" ? `: ${messageOf(cause)}` : ".";
        throw new SeleError("blocked", meant ? cause.message : `The ${name} guard blocked this${reason}`, {
          cause,
        });
      }
      demand(
        typeof checked === "string",
        `guard.${name} must return text. To leave a text as it is, return it.`,
      );
      return checked;
    };
}
