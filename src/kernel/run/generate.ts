// Asking a model, within the limits. This is the only place where a call that failed is tried again.

import { ignore, isPromise, later, race } from "../base/async.ts";
import { coded, failureOf } from "../base/errors.ts";
import type { Retry } from "../contracts/events.ts";
import type { Model, ModelRequest, Reply } from "../contracts/model.ts";
import { isWhole } from "../contracts/parts.ts";
import type { Frame } from "./frame.ts";
import type { ReplyStream } from "./reply-stream.ts";

const MAX_WAIT = 60_000;

/** Without a `stream`, as for a summary, listeners hear only of delays. */
export async function generate(
  frame: Frame,
  model: Model,
  request: ModelRequest,
  stream?: ReplyStream,
): Promise<Reply> {
  const { stretch } = frame;
  const { attempts, delay } = stretch.host.setup.retry;
  const tell = (retry: Retry) => (stream ?? frame).emit({ type: "retry", ...retry });

  for (let number = 1; ; number++) {
    stretch.spend();
    if (number === 1) stream?.start(model);
    const attempt = { current: true };
    const show = stream?.open(attempt);
    const silence = stretch.silence.watch((since) => {
      const message = `${model.id} has been silent for ${Math.round((Date.now() - since) / 1000)} seconds.`;
      const givesUpAt = since + (model.idleTimeout ?? Infinity);
      // Pings keep an attempt alive without our hearing of them, so that time may have passed.
      const nextAt =
        number < attempts && givesUpAt > Date.now() && givesUpAt < Infinity ? givesUpAt : undefined;
      tell({ attempt: number, error: { code: "model_timeout", message }, silent: true, nextAt });
    });

    let wait: number;
    try {
      const answer = model.generate(request, (delta) => {
        silence.heard = true;
        show?.(delta);
      });
      const reply = checked(await frame.race(answer));
      const seen = stream ? frame.race(stream.close(reply)) : reply;
      return isPromise(seen) ? await seen : seen;
    } catch (cause) {
      stretch.refund();
      stretch.check();
      stream?.emit({ type: "reset" });
      const error = coded(cause, "model_error", `The model ${model.id} failed`);
      // The jitter keeps parallel branches from all coming back at once.
      wait = error.retryAfter ?? Math.min(delay * 2 ** (number - 1) * (1 - Math.random() / 4), MAX_WAIT);
      if (!error.retryable || number >= attempts || wait > MAX_WAIT) throw error;
      tell({ attempt: number, error: failureOf(error), nextAt: Math.round(Date.now() + wait) });
    } finally {
      attempt.current = false;
      stretch.silence.unwatch(silence);
    }
    await pause(wait, frame.setting.signal);
  }
}

async function pause(ms: number, signal: AbortSignal): Promise<void> {
  let stop = ignore;
  try {
    await race(new Promise<void>((resolve) => (stop = later(ms, resolve))), signal);
  } finally {
    stop();
  }
}

function checked(reply: Reply): Reply {
  if (
    !Array.isArray(reply?.content) ||
    !reply.content.every((part) => isWhole(part) && part.type !== "tool-result")
  )
    throw new Error("its content is not a list of parts");
  if (!reply.usage) return reply;
  const counts = Object.entries(reply.usage).filter(([, count]) => Number.isFinite(count));
  const usage = counts.length
    ? { inputTokens: 0, outputTokens: 0, ...Object.fromEntries(counts) }
    : undefined;
  return { ...reply, usage };
}
