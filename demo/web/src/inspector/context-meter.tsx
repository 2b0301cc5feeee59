import { useMemo } from "preact/hooks";
import type { DurableEvent, ThreadState } from "sele";
import { count, plural } from "../ui/format.ts";

const MAX_BARS = 40;

interface Bar {
  seq: number;
  tokens: number;
  /** What happened to the context just before this call. */
  evicted: number;
  summarised: number;
}

function barsOf(events: readonly DurableEvent[]): Bar[] {
  const bars: Bar[] = [];
  let marks = { evicted: 0, summarised: 0 };
  for (const event of events) {
    if (event.agent !== "main") continue;
    if (event.type === "tool_result" && event.evicted) marks.evicted++;
    else if (event.type === "compaction") marks.summarised++;
    else if (event.type === "reply") {
      bars.push({ seq: event.seq, tokens: event.contextSize.tokens, ...marks });
      marks = { evicted: 0, summarised: 0 };
    }
  }
  return bars;
}

/** The size of each request that the main agent has made. */
export function ContextMeter({ state: { events, contextSize: context } }: { state: ThreadState }) {
  return useMemo(() => {
    if (!context) return <p class="empty">The size of each request shows here.</p>;
    const all = barsOf(events);
    const bars = all.slice(-MAX_BARS);
    const peak = Math.max(1, ...bars.map(({ tokens }) => tokens));
    // A limit that is far off would flatten the bars.
    const limit = context.limit && context.limit < peak * 3 ? context.limit : undefined;
    const share = (tokens: number) => `${(100 * tokens) / Math.max(peak, limit ?? 0)}%`;
    const total = (mark: "evicted" | "summarised") => all.reduce((sum, bar) => sum + bar[mark], 0);
    const [evicted, summarised] = [total("evicted"), total("summarised")];

    return (
      <>
        <p class="meter-figure">
          <b>{count(context.tokens)}</b> tokens
          {context.limit ? `, summarised at ${count(context.limit)}` : ""}
        </p>
        <div
          class="meter"
          role="img"
          aria-label={`Tokens in each request: ${bars.map(({ tokens }) => tokens).join(", ")}`}
        >
          {limit && <i class="limit" style={{ bottom: share(limit) }} />}
          {bars.map((bar) => (
            <span
              key={bar.seq}
              class="bar"
              style={{ height: share(bar.tokens) }}
              title={`${count(bar.tokens)} tokens`}
            >
              {bar.evicted > 0 && <i class="mark evicted" />}
              {bar.summarised > 0 && <i class="mark summarised" />}
            </span>
          ))}
        </div>
        <p class="legend">
          <span>
            <i class="mark evicted" /> {plural(evicted, "result")} evicted
          </span>
          <span>
            <i class="mark summarised" /> {summarised} {summarised === 1 ? "summary" : "summaries"}
          </span>
        </p>
      </>
    );
  }, [events, context]);
}
