// Starting, resuming and stopping a run on a server, over a line that may break at any point.

import { ignore } from "../../kernel/base/async.ts";
import { isBusy, SeleError } from "../../kernel/base/errors.ts";
import { jsonForm } from "../../kernel/base/json.ts";
import type { DurableEvent } from "../../kernel/contracts/events.ts";
import type { Result } from "../../kernel/contracts/result.ts";
import type { ThreadStatus, UnsentCall } from "../../kernel/contracts/state.ts";
import type { ResumeOptions } from "../../kernel/contracts/thread.ts";
import type { Feed } from "./feed.ts";
import { between } from "./past.ts";
import { type Accepted, openRunIn, type Status } from "./protocol.ts";
import { backOff } from "./transport.ts";

type Launch = Extract<UnsentCall, { type: "run" | "resume" }>;

const ENDED: ThreadStatus[] = ["idle", "done", "stopped"];

const closesRun = ({ type }: DurableEvent) =>
  type === "run_pause" || type === "run_end" || type === "run_error";

/** A POST that tells the server, on a second attempt, how to see whether the first got through. */
export function command<T>(feed: Feed, route: string, body: object): Promise<T> {
  const since = feed.view.seq;
  return feed.transport.retry((again) =>
    feed.send<T>(route, { method: "POST", json: again ? { ...body, since } : body }),
  );
}

/** Stops the open run. The request names it, so that however late or often it arrives, it stops no other. */
export async function abort(feed: Feed, runId?: string): Promise<void> {
  const seen = feed.watched ? (feed.started ?? openRunIn(feed.view.events)?.runId) : undefined;
  const target = await feed.transport.retry(async (again) => {
    // After an outage the open run may be a later one than the user meant.
    if (runId !== undefined || (again && seen)) return { runId: runId ?? seen };
    const open = await feed.send<Status>("/status");
    return ENDED.includes(open.status) ? undefined : { runId: open.runId };
  });
  if (target) await feed.request("/abort", { method: "POST", json: target });
}

/** Runs or resumes. The request only opens the run: the result comes with the events, on the one connection. */
export async function drive(feed: Feed, call: Launch, { signal, limits }: ResumeOptions): Promise<Result> {
  const { view } = feed;
  const { type, ...body } = call;
  const route = `/${type}`;
  let runId: string | undefined;
  const stop = () => void view.sending({ type: "abort" }, () => abort(feed, runId)).catch(ignore);
  let tried = -1;
  function attempt(): Promise<Accepted | Result> {
    // When the server is interrupted twice at one place, waiting is the way to learn why.
    const wait = tried === view.seq;
    tried = view.seq;
    return open(feed, route, { ...body, wait, limits: limits && finite(limits) });
  }
  async function begin(): Promise<Accepted | Result> {
    const answer = await attempt();
    // By now the inbox may have started a later run.
    const known = "after" in answer ? between(view.events, 0, answer.after) : [];
    runId = feed.started = call.type === "run" ? call.id : openRunIn(known)?.runId;
    return answer;
  }

  const stopWatching = view.onChange(ignore);
  try {
    let answer = await view.sending(call, () => feed.inTurn(() => feed.during(begin)));
    if (signal?.aborted && "after" in answer) stop();
    signal?.addEventListener("abort", stop);
    while ("after" in answer) {
      const accepted: Accepted = answer;
      const result = await outcome(feed, accepted);
      if (result) return result;
      answer = await attempt().catch((error) => {
        // The server has picked the run up by itself.
        if (isBusy(error) && view.writer !== "none") return accepted;
        throw error;
      });
    }
    await feed.sync();
    return answer;
  } finally {
    signal?.removeEventListener("abort", stop);
    if (feed.started === runId) feed.started = undefined;
    stopWatching();
  }
}

/** JSON has no `Infinity`. */
const finite = (limits: object) =>
  Object.fromEntries(
    Object.entries(limits).map(([name, limit]) => [name, limit === Infinity ? Number.MAX_VALUE : limit]),
  );

async function open(feed: Feed, route: string, body: object): Promise<Accepted | Result> {
  const since = Date.now();
  for (let failures = 0; ; failures++) {
    try {
      return await command(feed, route, body);
    } catch (error) {
      if (feed.current) await feed.sync().catch(ignore);
      // Busy with no run means a lock that another of the server's processes is letting go of, or died with.
      if (!isBusy(error) || feed.view.writer !== "none" || feed.transport.isOverdue(since)) throw error;
      await backOff(failures);
    }
  }
}

/** How the run came out, or nothing if the server was interrupted. */
async function outcome(feed: Feed, { after }: Accepted): Promise<Result | undefined> {
  const { view } = feed;
  const { resets } = view;
  let looked = after;
  let closing: DurableEvent | undefined;
  await feed.until(() => {
    if (resets !== view.resets) return true;
    closing ??= view.after(looked).find(closesRun);
    looked = Math.max(looked, view.seq);
    return closing || (view.seq >= after && view.writer === "none");
  });
  if (closing?.type === "run_error") throw new SeleError(closing.error.code, closing.error.message);
  if (closing?.type === "run_pause" || closing?.type === "run_end") return jsonForm(closing.result);
  if (resets !== view.resets) throw new SeleError("thread_not_found", "The thread was deleted while it ran.");
  return undefined;
}
