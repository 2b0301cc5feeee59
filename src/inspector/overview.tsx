/** @jsxImportSource preact */
// The thread at a glance: what it has cost, what is left to do, and how full its context is.

import { useMemo } from "preact/hooks";
import { Notice } from "../elements/ui/controls.tsx";
import { cost, count } from "../elements/ui/format.ts";
import { Icon } from "../elements/ui/icon.tsx";
import { type DurableEvent, isMain } from "../kernel/contracts/events.ts";
import type { ThreadState } from "../kernel/contracts/state.ts";
import { timeline } from "../timeline/timeline.ts";
import { Figures } from "./figures.tsx";
import type { Subject } from "./subject.ts";

const MAX_BARS = 60;

const TODO = {
  pending: { label: "To do", icon: "circle", tone: "" },
  in_progress: { label: "In progress", icon: "chevron", tone: "active" },
  completed: { label: "Done", icon: "check", tone: "good" },
  undone: { label: "Not done", icon: "close", tone: "bad" },
} as const;

export function Overview({ state }: Subject) {
  const { usage, events, error, connection, earlier } = state;
  const time = useMemo(
    () => events.reduce((sum, event) => sum + ("duration" in event ? event.duration : 0), 0),
    [events],
  );
  const failure = connection?.error ?? error;
  const agents = Object.entries(usage.byAgent);
  return (
    <>
      <section>
        {failure && (
          <Notice title={failure.code} icon="warning">
            <p>{failure.message}</p>
          </Notice>
        )}
        <Figures
          calls={usage.modelCalls}
          usage={usage}
          cost={usage.cost}
          duration={earlier ? undefined : time}
        />
        {usage.cost !== undefined && (
          <p class="aside">
            The cost is in the currency of the models' prices, and includes calls that were taken back.
          </p>
        )}
      </section>
      <Todos state={state} />
      <section>
        <h2>Context</h2>
        <ContextChart state={state} />
      </section>
      {agents.length > 1 && (
        <section>
          <h2>Agents</h2>
          <table>
            <thead>
              <tr>
                <th>Name</th>
                <th>Calls</th>
                <th>Tokens</th>
                {usage.cost !== undefined && <th>Cost</th>}
              </tr>
            </thead>
            <tbody>
              {agents.map(([name, each]) => (
                <tr key={name}>
                  <td>{name}</td>
                  <td>{count(each.modelCalls)}</td>
                  <td>{count(each.inputTokens + each.outputTokens)}</td>
                  {usage.cost !== undefined && <td>{cost(each.cost ?? 0)}</td>}
                </tr>
              ))}
            </tbody>
          </table>
        </section>
      )}
    </>
  );
}

function Todos({ state }: { state: ThreadState }) {
  const last = timeline(state).at(-1);
  const dropped =
    last?.type === "end" ? last.undone.filter((task) => !state.todos.some((todo) => todo.task === task)) : [];
  const todos = [...state.todos, ...dropped.map((task) => ({ task, status: "undone" as const }))];
  if (!todos.length) return null;
  return (
    <section>
      <h2>
        Todos{" "}
        <small>{`${todos.filter(({ status }) => status === "completed").length} of ${todos.length}`}</small>
      </h2>
      <ul class="todos">
        {todos.map(({ task, status }, index) => (
          <li key={index} class={status}>
            <span class={TODO[status].tone} role="img" aria-label={TODO[status].label}>
              <Icon name={TODO[status].icon} />
            </span>
            {task}
          </li>
        ))}
      </ul>
    </section>
  );
}

/** A bar for each request of the main agent, with what happened to the context just before it. */
function barsOf(events: readonly DurableEvent[]) {
  const bars = [];
  let marks = { evicted: 0, summarised: 0 };
  for (const event of events.filter(isMain)) {
    if (event.type === "tool_result" && event.evicted) marks.evicted++;
    else if (event.type === "compaction") marks.summarised++;
    else if (event.type === "reply") {
      const { inputTokens, cacheReadTokens = 0 } = event.usage ?? {};
      bars.push({
        seq: event.seq,
        tokens: event.contextSize.tokens,
        cached: cacheReadTokens / (inputTokens || 1),
        ...marks,
      });
      marks = { evicted: 0, summarised: 0 };
    }
  }
  return bars;
}

function ContextChart({ state: { events, contextSize: context } }: { state: ThreadState }) {
  return useMemo(() => {
    if (!context) return <p class="aside">The size of each request shows here.</p>;
    const all = barsOf(events);
    const bars = all.slice(-MAX_BARS);
    const peak = Math.max(1, ...bars.map(({ tokens }) => tokens));
    // A limit that is far off would flatten the bars.
    const limit = context.limit && context.limit < peak * 3 ? context.limit : undefined;
    const share = (tokens: number) => `${(100 * tokens) / Math.max(peak, limit ?? 0)}%`;
    const total = (mark: "evicted" | "summarised") => all.reduce((sum, bar) => sum + bar[mark], 0);

    return (
      <>
        <p class="aside">
          <b>{count(context.tokens)}</b> tokens
          {context.limit ? `, summarised at ${count(context.limit)}` : ""}
        </p>
        <div
          class="meter"
          role="img"
          aria-label={`Tokens in each request: ${bars.map(({ tokens }) => tokens).join(", ")}`}
        >
          {limit && <i class="limit" style={{ bottom: share(limit) }} />}
          {bars.map(({ seq, tokens, cached, evicted, summarised }) => (
            <span
              key={seq}
              class="bar"
              style={{ height: share(tokens), "--_cached": `${100 * cached}%` }}
              title={`#${seq}: ${count(tokens)} tokens`}
            >
              {evicted > 0 && <i class="dot evicted" />}
              {summarised > 0 && <i class="dot summarised" />}
            </span>
          ))}
        </div>
        <p class="legend aside">
          <span>
            <i class="dot cached" /> From the cache
          </span>
          <span>
            <i class="dot evicted" /> Evicted: {total("evicted")}
          </span>
          <span>
            <i class="dot summarised" /> Summaries: {total("summarised")}
          </span>
        </p>
      </>
    );
  }, [events, context]);
}
