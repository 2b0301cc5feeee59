import { useEffect, useState } from "preact/hooks";
import { createAgent, type Thread, type ThreadState } from "sele";
import { usePage } from "../page.ts";
import { STRATEGIES, type StrategyChoice } from "../strategies.ts";
import { Tag } from "../timeline/row.tsx";
import { tourModel } from "../tours/script.ts";
import { spending } from "../tours/spending.ts";
import { count, duration } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { useElapsed } from "../use-elapsed.ts";
import { isRunning, useThread } from "../use-thread.ts";
import { TopBar } from "./top-bar.tsx";

const UNSCRIPTED = "tree-of-thoughts";
const MEASURES = ["Model calls", "Tokens", "Time"];

interface Entrant extends StrategyChoice {
  thread: Thread;
}

/** One task, with the same model and tools, under several strategies at once. */
export function Compare() {
  const { connection, chooseModel } = usePage();
  const scripted = !connection.model;
  const offered = STRATEGIES.filter(({ strategy }) => !scripted || strategy.name !== UNSCRIPTED);
  const [typed, setTyped] = useState(spending.prompt);
  const [chosen, setChosen] = useState(STRATEGIES.slice(0, 4));
  const [entrants, setEntrants] = useState<Entrant[]>([]);
  const [standings, setStandings] = useState<Record<string, Standing>>({});
  const task = scripted ? spending.prompt : typed;
  const running = Object.values(standings).some(({ running }) => running);

  const stop = () => Promise.allSettled(entrants.map(({ thread }) => thread.abort()));
  useEffect(() => stop, [entrants]);

  function race(event?: Event) {
    event?.preventDefault();
    const model = connection.model ?? tourModel(spending.script, connection.settings.fast);
    const started = offered
      .filter((choice) => chosen.includes(choice))
      .map((choice) => {
        // With no store, the thread is kept in memory and goes with this view.
        const thread = createAgent({ ...spending.options, model, strategy: choice.strategy }).thread(
          crypto.randomUUID(),
        );
        thread.run(task).catch(() => {});
        return { ...choice, thread };
      });
    setStandings({});
    setEntrants(started);
  }
  // A script costs nothing, so it need not wait to be asked.
  useEffect(() => void (scripted && race()), []);

  const peaks = MEASURES.map((_, index) =>
    Math.max(1, ...Object.values(standings).map(({ values }) => values[index] ?? 0)),
  );
  const toggle = (choice: StrategyChoice) =>
    setChosen(chosen.includes(choice) ? chosen.filter((each) => each !== choice) : [...chosen, choice]);

  return (
    <main class="view">
      <TopBar title="Compare strategies">
        <h1>Compare strategies</h1>
      </TopBar>
      <div class="scroller">
        <div class="sheet">
          <div class="section-head">
            <h2>One task, several ways up</h2>
            <p>The model and the two shop tools stay the same. Only the strategy changes.</p>
          </div>
          <form class="race-setup" onSubmit={race}>
            <label class="field">
              <span>Task</span>
              <textarea
                rows={1}
                required
                readOnly={scripted}
                value={task}
                onInput={(event) => setTyped(event.currentTarget.value)}
              />
            </label>
            <div class="actions">
              {offered.map((choice) => (
                <label key={choice.title} class="pill">
                  <input type="checkbox" checked={chosen.includes(choice)} onChange={() => toggle(choice)} />{" "}
                  {choice.title}
                </label>
              ))}
              <span class="spacer" />
              {running && (
                <button type="button" class="button" onClick={stop}>
                  <Icon name="stop" /> Stop
                </button>
              )}
              <button
                type="submit"
                class="button primary"
                disabled={!offered.some((choice) => chosen.includes(choice))}
              >
                <Icon name="play" /> Run side by side
              </button>
            </div>
          </form>
          <ul class="race">
            {entrants.map((entrant) => (
              <Column
                key={entrant.thread.id}
                entrant={entrant}
                peaks={peaks}
                onChange={(standing) => setStandings((all) => ({ ...all, [entrant.title]: standing }))}
              />
            ))}
          </ul>
          {scripted && (
            <p class="footnote">
              The model is scripted, so the calls are counted, the tokens are estimated and the time is the
              script's own pace.{" "}
              <button type="button" class="link" onClick={chooseModel}>
                Pick a real model
              </button>{" "}
              to measure, and to set your own task.
            </p>
          )}
        </div>
      </div>
    </main>
  );
}

interface Standing {
  /** One for each of `MEASURES`. */
  values: number[];
  running: boolean;
}

interface ColumnProps {
  entrant: Entrant;
  peaks: number[];
  onChange(standing: Standing): void;
}

function Column({ entrant: { title, note, thread }, peaks, onChange }: ColumnProps) {
  const state = useThread(thread);
  const { usage, status, result, error } = state;
  const running = isRunning(state);
  const values = [
    usage.modelCalls,
    usage.inputTokens + usage.outputTokens,
    Math.round(useElapsed(state) / 100) * 100,
  ];
  useEffect(() => onChange({ values, running }), [...values, running]);

  return (
    <li class="card">
      <header>
        <h3>{title}</h3>
        {status !== "done" && <Tag tone={running ? "running" : "failed"}>{running ? "Running" : status}</Tag>}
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
      <Markdown
        text={error?.message ?? result?.text ?? state.drafts.find(({ scope }) => !scope)?.text ?? ""}
      />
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
