// Lets a thread go on when a server refuses its history, or a model answers in the wrong form.

import { loaded, type Part, type Plugin } from "../../kernel/index.ts";
import { mayBeRepaired } from "./refusal.ts";
import { askAgain, checkReply, NotAnAnswer } from "./replies.ts";

const hasLongNumber = (part: Part): boolean =>
  part.type === "tool-call" && /"-?[\d.]{16}/.test(JSON.stringify(part.input ?? {}));

const loadMend = () => loaded(import("./mend.ts"));

/**
 * Repairs a history that the server refuses, asks again after an empty reply, takes a tool call that was written as
 * text, and mends arguments that are wrong only in form.
 *
 * @example
 * createAgent({ model, tools, plugins: [files(), compaction(), recovery()] });
 */
export const recovery = (): Plugin => ({
  name: "recovery",
  mend: async (input, schema) => (await loadMend()).mend(input, schema),
  reply(given, call) {
    const reply = checkReply(given, call) ?? given;
    if (!reply.content.some(hasLongNumber)) return reply;
    return loadMend().then(({ withoutRounding }) => withoutRounding(reply, call));
  },
  async recover(error, call) {
    if (error instanceof NotAnAnswer) return askAgain(error, call);
    if (!mayBeRepaired(error, call)) return;
    const { repair } = await loaded(import("./repair.ts"));
    return repair(error, call).catch((cause) => (cause === error ? undefined : Promise.reject(cause)));
  },
});
