// Retrying and replacing a message: stop the run, rewind to the message, and run again.

import { demandInput } from "../kernel/base/checks.ts";
import { threadBusy } from "../kernel/base/errors.ts";
import { checkNote, type Input, inputParts, textPart } from "../kernel/contracts/parts.ts";
import type { Result } from "../kernel/contracts/result.ts";
import type { Thread } from "../kernel/contracts/thread.ts";
import type { MessageItem } from "./items.ts";
import { timeline } from "./timeline.ts";

/** `noteNow` gives the app's note for a message that is sent now. */
export function redoing<Output>(thread: Thread<Output>, noteNow?: () => string | undefined) {
  /** What has been asked for and has not yet been rewound. */
  let underWay: { request: string; result: Promise<Result<Output>> } | undefined;

  const usersMessages = () =>
    timeline(thread.state).filter(
      (item): item is MessageItem => item.type === "message" && item.role === "user",
    );

  const noteAt = (seq: number) =>
    thread.state.events.filter((event) => event.type === "run_start").find((start) => start.seq === seq)
      ?.note;

  function redo(seq: number, input: Input, note?: string): Promise<Result<Output>> {
    // Input that cannot be sent is refused while there is still nothing to lose.
    const parts = inputParts(input);
    checkNote(note);
    const request = JSON.stringify([seq, parts]);
    if (underWay?.request === request) return underWay.result;
    if (underWay) throw threadBusy();

    const takeBack = async () => {
      if (thread.state.status.startsWith("running")) await thread.abort();
      await thread.rewind(seq);
    };
    const result = takeBack()
      .finally(() => (underWay = undefined))
      .then(() => thread.run(parts, { note }));
    underWay = { request, result };
    return result;
  }

  return {
    retry(from = Infinity): Promise<Result<Output>> {
      const { seq, fromJob } = usersMessages().findLast(({ seq = 0, steer }) => !steer && seq <= from) ?? {};
      demandInput(seq, "There is no message to retry.");
      // Sent again, it would pass for the user's words.
      demandInput(
        !fromJob,
        "This run answers a background job, and cannot be retried. Send a message instead.",
      );
      // The same words mean what was selected then, and not what is now.
      const input = thread.state.messages.find((message) => message.seq === seq)?.content as Input;
      return redo(seq, input, noteAt(seq) ?? noteNow?.());
    },

    replace(seq: number, input: Input): Promise<Result<Output>> {
      const message = usersMessages().find((message) => message.seq === seq && !message.fromJob);
      demandInput(message, `No message of the user's has the seq ${seq}.`);
      return redo(
        seq,
        typeof input === "string" ? [textPart(input), ...message.files] : input,
        noteNow?.() ?? noteAt(seq),
      );
    },
  };
}
