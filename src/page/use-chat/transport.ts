// The AI SDK's `ChatTransport`, on a thread. The chat's id is the thread's, and the journal is the history.

import { ignore } from "../../kernel/base/async.ts";
import { checkOptions, demandInput } from "../../kernel/base/checks.ts";
import { isBusy, SeleError } from "../../kernel/base/errors.ts";
import { randomId } from "../../kernel/base/ids.ts";
import type { Decision } from "../../kernel/contracts/result.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { attemptId, deliver, messageIdOf, takeBack, untilQuiet } from "../../protocols/client-turns.ts";
import { sleep } from "../../protocols/until.ts";
import { isRunning, openRunIn } from "../../serving/http/protocol.ts";
import { decisionsIn, inputOf } from "./decisions.ts";
import { followed, partlyShown } from "./messages.ts";
import type { Chunk, HeldMessage } from "./protocol.ts";
import { respond } from "./response.ts";
import { type Turn, turnsOf } from "./turns.ts";

export interface ChatTransportOptions {
  /** Gives the note for each message: what the app wants the model to know. */
  note?(): string | undefined;
}

interface ChatRequest {
  chatId: string;
  abortSignal?: AbortSignal;
}

export interface ChatTransport {
  sendMessages(
    request: ChatRequest & {
      messages: readonly HeldMessage[];
      trigger: "submit-message" | "regenerate-message";
      messageId?: string;
    },
  ): Promise<ReadableStream<Chunk>>;
  reconnectToStream(request: ChatRequest): Promise<ReadableStream<Chunk> | null>;
  readonly resumeStreamIsReplay: true;
}

/** What the transport remembers of a chat between its requests. */
interface Chat {
  /** The ids of the messages that it has shown. */
  shown: Set<string>;
  /** The work that Stop ended, which the next request waits for. */
  stopping?: Promise<unknown>;
  requests: number;
  reconnects: number;
}

/**
 * Lets the AI SDK's `useChat`, or assistant-ui on top of it, talk to an agent in the page or to one from `connect`.
 *
 * @example
 * useChat({ id, messages, transport: chatTransport(agent), resume: true, sendAutomaticallyWhen: hasDecisions });
 */
export function chatTransport(
  agent: { thread(id: string): Thread },
  options: ChatTransportOptions = {},
): ChatTransport {
  checkOptions("chatTransport", options, ["note"]);
  const chats = new Map<string, Chat>();

  async function open({ chatId, abortSignal }: ChatRequest) {
    const chat = chats.get(chatId) ?? { shown: new Set(), requests: 0, reconnects: 0 };
    chats.set(chatId, chat);
    chat.requests++;
    await chat.stopping;
    const thread = agent.thread(chatId);
    const turns = turnsOf((await thread.load()).events);
    abortSignal?.throwIfAborted();
    return { chat, thread, turns };
  }

  return {
    resumeStreamIsReplay: true,

    async sendMessages(request) {
      const { messages, trigger, messageId, abortSignal: signal } = request;
      const note = options.note?.();
      const { chat, thread, turns } = await open(request);
      const decisions = decisionsIn(messages, thread.state.pending);
      const isRedo = trigger === "regenerate-message";
      const message = (!isRedo && messages.findLast(({ id }) => id === messageId)) || messages.at(-1);
      demandInput(message, "There is no message to send.");

      if (message.role !== "user") {
        demandInput(!isRedo, "This reply answers no message of the user's. Send a message instead.");
        const turn = turns.find(({ replyId }) => replyId === message.id) ?? turns.at(-1);
        demandInput(
          turn,
          "The last message must be the user's, since the thread has no reply to go on with.",
        );
        return respond(
          thread,
          turn.start.runId,
          stoppable(chat, goOn(thread, decisions, signal), signal),
          message,
        );
      }

      const { id } = message;
      const stored = turns.find(({ userId }) => userId === id);
      const replaced = stored ? (isRedo || messageId === id) && stored : dropped(messages, turns, chat);
      for (const each of messages) chat.shown.add(each.id);
      // A message that is only sent again joins its run. Any other may have an id that the thread has had.
      const runId =
        (!replaced && stored?.start.runId) || (isRedo || messageId ? attemptId(id, randomId()) : id);
      // Asked again, the same words mean what was selected then.
      const sent = {
        input: inputOf(message),
        runId,
        inboxId: runId,
        note: (isRedo && stored?.start.note) || note,
      };

      async function work(): Promise<void> {
        const queued = thread.state.inbox.find((each) => messageIdOf(each.id) === id && each.id !== runId);
        if (queued) await thread.cancel(queued.id);
        if (replaced) await takeBack(thread, replaced.start.seq, sent);
        // A new run closes the open calls by itself, so refusing them needs no model call.
        else if (decisions.some(({ action }) => action !== "reject"))
          await thread.resume(decisions, { signal });
        await deliver(thread, sent, signal);
      }
      return respond(thread, runId, stoppable(chat, work(), signal));
    },

    async reconnectToStream(request) {
      const { chat, thread, turns } = await open(request);
      // A chat first reconnects when it mounts, with the history that it has just loaded.
      if (!chat.reconnects++) for (const { userId = "" } of turns) chat.shown.add(userId);
      const turn = turns.at(-1);
      const { status, pending } = thread.state;
      const awaitsPage = pending.some(
        ({ needs, claimedBy, job }) => needs === "answer" && !claimedBy && !job,
      );
      const isOpen = isRunning(status) || status === "interrupted" || awaitsPage;
      if (!turn || !(partlyShown.delete(turn.start) || isOpen)) return null;

      const stop = new AbortController();
      const { requests } = chat;
      // A chat also aborts a reconnect in order to make another straight away, which is no Stop.
      const stopUnlessReplaced = () => chat.requests === requests && stop.abort();
      request.abortSignal?.addEventListener("abort", () => queueMicrotask(stopUnlessReplaced));
      return respond(thread, turn.start.runId, stoppable(chat, goOn(thread, [], stop.signal), stop.signal));
    },
  };
}

function stoppable(chat: Chat, work: Promise<void>, signal?: AbortSignal): Promise<void> {
  signal?.addEventListener("abort", () => Object.assign(chat, { stopping: work.catch(ignore) }));
  return work;
}

/**
 * The turn that a chat dropped, with all after it, to send its last message in that place. That is how assistant-ui
 * edits. A chat that has only missed a turn, which another tab made, drops nothing.
 */
function dropped(
  messages: readonly HeldMessage[],
  turns: readonly Turn[],
  { shown }: Chat,
): Turn | undefined {
  const [message, before] = [messages.at(-1), messages.at(-2)];
  const index = turns.findLastIndex(({ userId, replyId }) => before && [userId, replyId].includes(before.id));
  const next = turns.slice(index + 1).find(({ userId }) => userId !== undefined);
  // A lone message may come from a client that sends no history. assistant-ui, which marks its own, always does.
  const hasHistory = before ? index >= 0 : "custom" in Object(message?.metadata);
  const wasShown = (before && followed.has(before)) || shown.has(next?.userId as string);
  return hasHistory && wasShown ? next : undefined;
}

/** Takes the decisions, and follows the run until it halts, wherever it is running. */
async function goOn(thread: Thread, decisions: Decision[], signal?: AbortSignal): Promise<void> {
  const runId = openRunIn(thread.state.events)?.runId;
  while (!signal?.aborted) {
    try {
      await thread.resume(decisions, { signal });
      break;
    } catch (error) {
      if (!isBusy(error)) throw error;
      // A run that has just halted still has the lock for a moment.
      if (!isRunning(thread.state.status)) await sleep(50);
    }
    // Another tab or the server has the run. If it pauses, or that tab dies, this one may have to go on.
    const { status, error } = await untilQuiet(thread, signal);
    if (error) throw new SeleError(error.code, error.message);
    if (status !== "paused" && status !== "interrupted") break;
  }
  if (signal?.aborted && runId) await thread.abort({ runId });
}
