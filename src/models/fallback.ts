// Several models as one, for when the first is down or declines.
import { misconfigured } from "../kernel/base/checks.ts";
import { coded, SeleError } from "../kernel/base/errors.ts";
import type { Model, OnDelta, Reply } from "../kernel/contracts/model.ts";

export interface FallbackOptions {
  /** Asks the next model when one declines to answer, too. */
  onRefusal?: boolean;
}

/**
 * A model that asks each of `models` in turn until one answers. Every call starts with the first.
 *
 * @example
 * const model = fallback(anthropic({ apiKey }), openai({ model: "qwen3", baseURL: "http://localhost:11434/v1" }));
 * const persistent = fallback(first, second, { onRefusal: true });
 */
export function fallback(...models: Model[]): Model;
export function fallback(...modelsThenOptions: [...Model[], FallbackOptions]): Model;
export function fallback(...given: (Model | FallbackOptions)[]): Model {
  const options = ("onRefusal" in Object(given.at(-1)) ? given.pop() : {}) as FallbackOptions;
  const models = given as Model[];
  if (models.length === 0 || models.some((model) => typeof model?.generate !== "function")) {
    throw misconfigured(
      "Give fallback one model for each argument: fallback(first, second), or fallback(first, second, { onRefusal: true }).",
    );
  }
  const windows = models.flatMap((model) => model.contextWindow ?? []);
  return {
    id: `fallback(${models.map((model) => model.id).join(", ")})`,
    // Any of them may get the next request, so it has to fit them all.
    contextWindow: windows.length > 0 ? Math.min(...windows) : undefined,
    accepts: (mediaType) => models.every((model) => model.accepts?.(mediaType) ?? true),
    async generate(request, onDelta) {
      const errors: SeleError[] = [];
      for (const model of models) {
        if (errors.length > 0) onDelta({ type: "reset" });
        const named = <T extends Pick<Reply, "model" | "price">>(spent: T): T => ({
          ...spent,
          model: spent.model ?? model.id,
          price: spent.price ?? model.price,
        });
        const show: OnDelta = (delta) => onDelta(delta.type === "usage" ? named(delta) : delta);
        try {
          const reply = await model.generate(request, show);
          if (reply.stop === "refusal" && options.onRefusal && errors.length < models.length - 1) {
            const { usage, model: name, price } = reply;
            if (usage) show({ type: "usage", usage, model: name, price });
            throw new SeleError("model_refused", reply.refusal ?? `${model.id} declined.`, {
              rejected: true,
            });
          }
          return named(reply);
        } catch (thrown) {
          if (request.signal.aborted) throw thrown;
          const error = coded(thrown, "model_error", `${model.id} failed`);
          // The model is not down: it can answer once the kernel has compacted the history.
          if (error.code === "context_overflow") throw error;
          errors.push(error);
        }
      }
      throw combine(errors);
    },
  };
}

/** One error for all. It is worth a retry as soon as any of the models is. */
function combine(errors: SeleError[]): SeleError {
  const [soonest] = errors
    .filter((error) => error.retryable)
    .sort((a, b) => (a.retryAfter ?? 0) - (b.retryAfter ?? 0));
  const { code, retryable, retryAfter, reason } = soonest ?? (errors[0] as SeleError);
  const reasons = errors.map((error, index) => `(${index + 1}) ${error.message}`).join(" ");
  return new SeleError(code, `Every model failed. ${reasons}`, {
    retryable,
    retryAfter,
    reason,
    rejected: errors.some((error) => error.rejected),
    cause: new AggregateError(errors),
  });
}
