// Lets a thread go on when a server refuses its history, or a model answers in the wrong form.

import type { Plugin } from "../../kernel/index.ts";
import { mend } from "./mend.ts";
import { repair } from "./repair.ts";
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
  reply: checkReply,
  recover: (error, call) =>
    error instanceof NotAnAnswer
      ? askAgain(error, call)
      : repair(error, call).catch((cause) => (cause === error ? undefined : Promise.reject(cause))),
});
