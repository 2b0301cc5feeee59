// Lets a thread go on when a server refuses its history, or a model answers in the wrong form.

import { loaded, type Plugin } from "../../kernel/index.ts";
import { mend, withoutRounding } from "./mend.ts";
import { mayBeRepaired } from "./refusal.ts";
import { askAgain, checkReply, NotAnAnswer } from "./replies.ts";

/**
 * Repairs a history that the server refuses, asks again after an empty reply, takes a tool call that was written as
 * text, and mends arguments that are wrong only in form.
 *
 * @example
 * createAgent({ model, tools, plugins: [files(), compaction(), recovery()] });
 */
export const recovery = (): Plugin => ({
  name: "recovery",
  mend,
  reply: (reply, call) => withoutRounding(checkReply(reply, call) ?? reply, call),
  async recover(error, call) {
    if (error instanceof NotAnAnswer) return askAgain(error, call);
    if (!mayBeRepaired(error, call)) return;
    const { repair } = await loaded(import("./repair.ts"));
    return repair(error, call).catch((cause) => (cause === error ? undefined : Promise.reject(cause)));
  },
});
