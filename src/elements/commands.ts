// What the chat's controls do to their thread. None of them rejects: a failure goes to `report`.

import { limiter } from "../kernel/base/async.ts";
import type { Failure } from "../kernel/base/errors.ts";
import { randomId } from "../kernel/base/ids.ts";
import type { Input } from "../kernel/contracts/parts.ts";
import type { Decision } from "../kernel/contracts/result.ts";
import type { ThreadState } from "../kernel/contracts/state.ts";
import type { Thread } from "../kernel/contracts/thread.ts";
import { until } from "../protocols/until.ts";
import type { MessageItem } from "../timeline/items.ts";
import { redoing } from "../timeline/redo.ts";
import { inputOf } from "./attachments.ts";
import { messageDraft } from "./drafts.ts";
import { isForPage } from "./page-tools.ts";
import { Problem } from "./problem.ts";
import type { ChatMessage, SeleChat } from "./types.ts";
import { isRunning } from "./ui/hooks.ts";

const ALREADY = {
  approve: "alreadyApproved",
  edit: "alreadyApproved",
  reject: "alreadyRejected",
  answer: "alreadyAnswered",
  fail: "tooLate",
} as const;

/** How long another window gets to store its decision, in milliseconds. */
const OTHER_WINDOW = 5000;

/** The question that a message in the box would answer, if exactly one thing waits and it is that. */
export function openQuestion({ pending }: ThreadState) {
  const ofRun = pending.filter(({ job }) => !job);
  return ofRun.length === 1 && ofRun[0]?.name === "ask_user" && ofRun[0].needs === "answer"
    ? ofRun[0]
    : undefined;
}

export type Commands = ReturnType<typeof commandsFor>;

export function commandsFor(element: SeleChat, thread: Thread, report: (problem?: Problem) => void) {
  const noteNow = () => (typeof element.note === "function" ? element.note() : element.note);
  const redo = redoing(thread, noteNow);
  // A thread that is busy with one decision would refuse the next.
  const inTurn = limiter(1);
  /** A run's own failure is in the state, which has a notice for it. */
  const isShown = (error: unknown) => (error as Failure)?.message === thread.state.error?.message;

  async function attempt(action: () => Promise<unknown>): Promise<boolean> {
    report(undefined);
    try {
      return (await action()) !== false;
    } catch (error) {
      if (error instanceof Problem || !isShown(error)) report(Problem.from(error));
      return false;
    }
  }

  /** Resolves once a run has stored what `command` brought. From then on the state tells how it goes. */
  function untilStored(command: () => Promise<unknown>): Promise<void> {
    return new Promise((resolve, reject) => {
      let stored = false;
      const stopListening = thread.on("*", ({ type }) => {
        stored ||= type === "run_start" || type === "run_resume";
        if (stored) resolve();
      });
      const failed = (error: Failure) => {
        if (!stored) reject(error);
        else if (!isShown(error) && error.code !== "server_unreachable") report(Problem.from(error));
      };
      command()
        .then(() => resolve(), failed)
        .finally(stopListening);
    });
  }

  const screened = async (message: ChatMessage) => (await element.beforeSend?.(message)) ?? message;

  async function deliver(input: Input, id: string): Promise<unknown> {
    const { state } = thread;
    const question = openQuestion(state);
    const options = { id, note: noteNow() };
    const queue = () => thread.send(input, options);
    const run = () => untilStored(() => thread.run(input, options)).catch(onCode("thread_busy", queue));

    if (typeof input === "string" && question)
      return untilStored(() => thread.resume([{ id: question.id, action: "answer", value: input }]));
    const ofRun = state.pending.filter(({ job }) => !job);
    const isAtWork =
      isRunning(state) || (ofRun.length > 0 && ofRun.every((each) => isForPage(each, element)));
    if (typeof input === "string" && isAtWork)
      return thread.steer(input, { id }).catch(onCode("not_running", run));
    // A new run would end one that only sleeps or waits for a signal.
    return isAtWork || (state.status === "paused" && !ofRun.length) ? queue() : run();
  }

  async function whyRefused({ id }: Decision, error: Failure): Promise<unknown> {
    if (error.code !== "invalid_decision" && error.code !== "thread_busy") return error;
    // The window that was first may hold the thread and not yet have stored its decision.
    const isSettled = ({ pending }: ThreadState) => !pending.some((each) => each.id === id);
    if (error.code === "thread_busy") await until(thread, isSettled, AbortSignal.timeout(OTHER_WINDOW));
    const { events } = await thread.load();
    const last = events.findLast(
      (event) =>
        (event.type === "decision" && event.decision.id === id) ||
        (event.type === "pending" && event.id === id),
    );
    if (last?.type === "decision")
      return new Problem(last.expired ? "tooLate" : ALREADY[last.decision.action]);
    if (error.code === "thread_busy") return error;
    return isSettled(thread.state) ? new Problem("tooLate") : new Problem("notAccepted", {}, error);
  }

  return {
    report,
    stop: () => attempt(() => thread.abort()),
    cancel: (id: string) => attempt(() => thread.cancel(id)),
    resume: () => attempt(() => untilStored(() => thread.resume())),
    reload: () => attempt(() => thread.load()),

    /** With the `id` of an earlier attempt, a message that did get in is not sent twice. */
    send: (given: ChatMessage, id = randomId()) =>
      attempt(async () => {
        const message = await screened(given);
        if (!message) return false;
        return deliver(await inputOf(message), id).catch(
          onCode("request_too_large", (error) => {
            const name = message.files.map(({ name }) => name).join(", ");
            throw name ? new Problem("filesRefused", { name }) : error;
          }),
        );
      }),

    decide: (decision: Decision) =>
      attempt(() => {
        const isForJob = thread.state.pending.some(({ id, job }) => id === decision.id && job);
        const resume = () => thread.resume([decision]);
        return (isForJob ? resume() : inTurn(resume)).catch(async (error) => {
          throw await whyRefused(decision, error);
        });
      }),

    /** Takes back a message and all after it, and sends it again, with other words if there are any. */
    askAgain: ({ seq = 0, text: before }: MessageItem, text = before) =>
      attempt(async () => {
        const message = await screened({ text, files: [] });
        if (!message) return false;
        const again = () => (message.text === before ? redo.retry(seq) : redo.replace(seq, message.text));
        return untilStored(again).catch((error) => {
          // The message has left the conversation, so its words go back to the box.
          if (!thread.state.messages.some((each) => each.seq >= seq))
            messageDraft(thread.id).keep({ text: `${text}\n${element.draft}`.trim() });
          throw error;
        });
      }),
  };
}

const onCode = (code: Failure["code"], instead: (error: Failure) => unknown) => (error: Failure) =>
  error?.code === code ? instead(error) : Promise.reject(error);
