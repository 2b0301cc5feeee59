// Replies that are no answer: an empty one, and a tool call written as text.

import {
  type ModelCall,
  type PluginEvent,
  parseExactJson,
  type Reply,
  SeleError,
  type ToolCall,
  textOf,
} from "../../kernel/index.ts";

const MORE_TRIES = 3;
const REMINDER = "\nCall a tool in the proper way, or answer in words.";
/** The marks that chat templates put round a call. */
const TAG = /<\/?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>/;
/** The name in a call, at the very start of a reply or in a tag that starts a line. */
const CALLED =
  /(?:^(?:```\w*)?|(?:^|\n)(?:<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>))[\s[]*(?:\{(?:"type": ?"function",)?\s*"name":\s*"(?=[\w-]+",\s*"(?:arguments|parameters)")|<function=)([\w-]+)/;

type WrittenCall = { name: string; arguments?: unknown; parameters?: unknown };

export class NotAnAnswer extends SeleError {}

export function checkReply(reply: Reply, call: ModelCall): Reply | undefined {
  const { content, stop } = reply;
  if (stop !== "end" || content.some(({ type }) => type !== "text" && type !== "reasoning")) return;
  const text = textOf(content).trim();
  const fail = (what: string) =>
    new NotAnAnswer("model_error", `${call.model.id} ${what}. Resume to ask again, or use another model.`);
  // No adapter gives a blank text, so that is a script's own answer. JSON has its own repairs.
  const isMeant = content.some((part) => part.type === "text" && !(part.text && call.tools.length));
  if (!text && !isMeant && !call.output) throw fail("gave an empty reply");

  const name = CALLED.exec(text)?.[1];
  const isOffered = (name: unknown) => call.tools.some((tool) => tool.name === name);
  if (!isOffered(name) || (call.output && !TAG.test(text))) return;
  // What a person, a file or a tool has spelt out is being quoted, and must never run.
  const heard = JSON.stringify(
    call.history.messages.flatMap(({ role, content }) => (role === "user" ? content : [])),
  );
  const isQuoted = (name: unknown) => new RegExp(`(name|function)\\W+${name}\\b`).test(heard);
  if (isQuoted(name) || /.\n```\w*\n(<|\[TOOL)/s.test(text)) return;

  const calls = callsIn(text);
  // There is no telling what an attachment spells out.
  if (!calls?.every(({ name }) => isOffered(name) && !isQuoted(name)) || heard.includes('"type":"file"'))
    throw fail("wrote a tool call as text");
  call.emit({ type: "warning", code: "call_as_text", message: `A call to ${name} was written as text.` });
  return { ...reply, content: [...content.filter(({ type }) => type !== "text"), ...calls] };
}

/** The calls in a text that is nothing else. */
function callsIn(text: string): ToolCall[] | undefined {
  try {
    return text
      .split(TAG)
      .flatMap((piece) => (piece.trim() ? (parseExactJson(piece) as WrittenCall) : []))
      .map((call) => ({
        type: "tool-call",
        id: "",
        name: call.name,
        input: call.arguments ?? call.parameters,
      }));
  } catch {
    return undefined;
  }
}

/** First as it was, and then with a reminder, since some models give the same reply to the same request. */
export async function askAgain(error: SeleError, call: ModelCall): Promise<Reply> {
  const { messages } = call.history;
  const { role, content = [] } = messages.at(-1) ?? {};
  const reminder: PluginEvent = {
    type: "revision",
    changes: [
      [messages.length - 1, { role: "user", content: [...content, { type: "text", text: REMINDER }] }],
    ],
  };
  for (let tries = 1; ; tries++) {
    const changes = tries > 1 && role === "user" ? [reminder] : [];
    try {
      const reply = await call.attempt(changes);
      call.emit(...changes, {
        type: "warning",
        code: "asked_again",
        message: error.message.replace(/ Resume.*/, ""),
      });
      return reply;
    } catch (cause) {
      if (!(cause instanceof NotAnAnswer) || tries === MORE_TRIES) throw cause;
    }
  }
}
