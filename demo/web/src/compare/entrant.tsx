// One strategy's card in the comparison.
import { useEffect, useMemo } from "preact/hooks";
import type { ThreadState } from "sele";
import { openThread, runningOn } from "../agent.ts";
import { usePage } from "../page.ts";
import { linkTo } from "../route.ts";
import { strategyNamed } from "../strategies.ts";
import { SCRIPTED } from "../tours/script.ts";
import { count, duration, STATUS } from "../ui/format.ts";
import { useElapsed } from "../use-elapsed.ts";
import { isRunning, useThread } from "../use-thread.ts";

export const MEASURES = ["Model calls", "Tokens", "Time"];

export interface Standing {
  /** One for each of `MEASURES`. */
  values: number[];
  running: boolean;
}

interface Props {
  id: string;
  strategy: string;
  /** The highest of each measure among all the cards. */
  peaks: number[];
  /** Absent when the right answer is not known. */
  isRight?(answer: string): boolean;
  onChange(standing: Standing): void;
}

export function Entrant({ id, strategy, peaks, isRight, onChange }: Props) {
  const { connection } = usePage();
  // The first handle is kept, since it is the one that runs the thread.
  const thread = useMemo(() => openThread(runningOn(id) ?? connection, { id }, strategy), []);
  const state = useThread(thread);
  const { title, note } = strategyNamed(strategy);
  const { usage, status, result, events } = state;
  const running = isRunning(state);
  const values = [
    usage.modelCalls,
    usage.inputTokens + usage.outputTokens,
    Math.round(useElapsed(state) / 100) * 100,
  ];
  useEffect(() => onChange({ values, running }), [...values, running]);

  const models = new Set(events.flatMap((event) => (event.type === "reply" ? event.model : [])));
  const right = status === "done" && result ? isRight?.(result.text) : undefined;
  return (
    <li class="card">
      <header>
        <h3>{title}</h3>
        {right !== undefined && (
          <span class={right ? "tag done" : "tag failed"}>{right ? "Right" : "Wrong"}</span>
        )}
        {status !== "done" && STATUS[status] && (
          <span class={running ? "tag running" : "tag failed"}>{STATUS[status]}</span>
        )}
        <p>{note}</p>
      </header>
      <dl>
        {values.map((value, index) => (
          <div key={index}>
            <dt>{MEASURES[index]}</dt>
            <dd>
              {MEASURES[index] === "Time" ? duration(value) : count(value)}
              <i style={{ width: `${Math.min(100, (100 * value) / (peaks[index] ?? 1))}%` }} />
            </dd>
          </div>
        ))}
      </dl>
      <Trace state={state} />
      <sele-chat readonly thread={thread} labels={{ conversation: `The answer of ${title}` }} />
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
const Trace = ({ state }: { state: ThreadState }) => (
  <ol class="trace">
    {state.events.map((event) => {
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
