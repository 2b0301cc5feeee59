// One strategy's card in the comparison.
import { useEffect, useMemo } from "preact/hooks";
import type { DurableEvent } from "sele";
import { openThread, runningOn } from "../agent.ts";
import { usePage } from "../page.ts";
import { linkTo } from "../route.ts";
import { strategyNamed } from "../strategies.ts";
import { markOf } from "../tours/comparison.ts";
import { SCRIPTED } from "../tours/script.ts";
import { count, dollars, duration, STATUS } from "../ui/format.ts";
import { isRunning, useThread } from "../use-thread.ts";
import { useElapsed } from "./use-elapsed.ts";

export const MEASURES = [
  { name: "Model calls", format: count },
  { name: "Tokens", format: count },
  { name: "Time", format: duration },
  { name: "Cost", format: dollars },
];

const TONES = { Right: "done", Wrong: "failed", "Not marked": "" };

export interface Standing {
  /** One for each of `MEASURES`. */
  values: (number | undefined)[];
  running: boolean;
}

interface Props {
  id: string;
  strategy: string;
  /** The highest of each measure among all the cards. */
  peaks: number[];
  /** The right answer is known. */
  marked: boolean;
  onChange(standing: Standing): void;
}

export function Entrant({ id, strategy, peaks, marked, onChange }: Props) {
  const { connection } = usePage();
  // The first handle is kept, since it is the one that runs the thread.
  const thread = useMemo(() => openThread(runningOn(id) ?? connection, { id }, strategy), []);
  const state = useThread(thread);
  const { title, note } = strategyNamed(strategy);
  // The visitor may go on talking in the thread, or take its first message back. The card keeps to the first run.
  const events = useMemo(() => {
    const end = state.events.findIndex(({ type }) => type === "run_end");
    return end < 0 ? state.events : state.events.slice(0, end + 1);
  }, [state.events]);
  const result = events.find((event) => event.type === "run_end")?.result;
  const wentOn = state.events.filter(({ type }) => type === "run_start").length > 1;
  const { usage, status } = result ?? state;
  const running = !result && isRunning(state);
  const values = [
    usage.modelCalls,
    usage.inputTokens + usage.outputTokens,
    Math.round(useElapsed(events, running) / 100) * 100,
    usage.cost,
  ];
  useEffect(() => onChange({ values, running }), [...values, running]);

  const models = new Set(events.flatMap((event) => (event.type === "reply" ? event.model : [])));
  const mark = marked && result?.status === "done" ? markOf(result.output) : undefined;
  return (
    <li class="card">
      <header>
        <h3>{title}</h3>
        {mark && <span class={`tag ${TONES[mark]}`}>{mark}</span>}
        {status !== "done" && STATUS[status] && (
          <span class={running ? "tag running" : "tag failed"}>{STATUS[status]}</span>
        )}
        <p>{note}</p>
      </header>
      <dl>
        {MEASURES.map(({ name, format }, index) => {
          const value = values[index];
          return value === undefined ? null : (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                {format(value)}
                <i style={{ width: `${Math.min(100, (100 * value) / (peaks[index] || 1))}%` }} />
              </dd>
            </div>
          );
        })}
      </dl>
      <Trace events={events} />
      {wentOn ? (
        <p class="first-answer">{result?.text}</p>
      ) : (
        <sele-chat readonly thread={thread} labels={{ conversation: `The answer of ${title}` }} />
      )}
      <footer>
        <small>
          {Array.from(models, (model) => (model === SCRIPTED ? "scripted model" : model)).join(", ")}
        </small>
        <a class="link" href={linkTo({ id })} aria-label={`Open the run of ${title}`}>
          Open the run
        </a>
      </footer>
    </li>
  );
}

/** Model calls and tool calls, in the order that they ended. */
const Trace = ({ events }: { events: readonly DurableEvent[] }) => (
  <ol class="trace">
    {events.map((event) => {
      if (event.type === "reply") return <li key={event.seq}>model</li>;
      return (
        event.type === "tool_result" && (
          <li key={event.seq} class="action">
            {event.name}
          </li>
        )
      );
    })}
  </ol>
);
