// One task, with the same model and tools, under several strategies at once.
import { useEffect, useState } from "preact/hooks";
import { openThread, runningOn } from "../agent.ts";
import { usePage } from "../page.ts";
import { STRATEGIES } from "../strategies.ts";
import styles from "../styles/compare.css?inline";
import { comparison, RIGHT_ANSWER } from "../tours/comparison.ts";
import { adopt } from "../ui/adopt.ts";
import { Icon } from "../ui/icon.tsx";
import { useOnce } from "../ui/once.ts";
import { useKept } from "../ui/use-kept.ts";
import { TopBar } from "../views/top-bar.tsx";
import { Entrant, MEASURES, type Standing } from "./entrant.tsx";
import { latestRace, startRace } from "./race.ts";

adopt(styles);

const UNSCRIPTED = "tree-of-thoughts";
const AT_FIRST = STRATEGIES.slice(0, 4).map(({ strategy }) => strategy.name);

export function Compare() {
  const page = usePage();
  const { connection, chooseModel, report } = page;
  const scripted = !connection.model;
  const [race, setRace] = useState(latestRace.get);
  const [typed, setTyped] = useKept("race task", race?.task ?? comparison.prompt);
  const [chosen, setChosen] = useKept("race strategies", AT_FIRST);
  const [byThread, setByThread] = useState<Record<string, Standing>>({});

  const offered = STRATEGIES.filter(({ strategy }) => !scripted || strategy.name !== UNSCRIPTED);
  const entering = offered.map(({ strategy }) => strategy.name).filter((name) => chosen.includes(name));
  const task = scripted ? comparison.prompt : typed.trim();
  const entrants = race?.entrants ?? [];
  const standings = entrants.flatMap(({ id }) => byThread[id] ?? []);
  const running = standings.some(({ running }) => running);
  const peaks = MEASURES.map((_, index) => Math.max(0, ...standings.map(({ values }) => values[index] ?? 0)));
  const marked = race?.task === comparison.prompt;

  const stop = () =>
    Promise.all(
      entrants.map((each) => openThread(runningOn(each.id) ?? connection, each, each.strategy).abort()),
    ).catch(report);
  const [start, starting] = useOnce(() => startRace(page, task, entering).then(setRace, report));
  // A script costs nothing, so it need not wait to be asked.
  useEffect(() => void (scripted && !race && start()), []);

  const toggle = (name: string) =>
    setChosen((names) => (names.includes(name) ? names.filter((each) => each !== name) : [...names, name]));

  function submit(event: Event) {
    event.preventDefault();
    start();
  }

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
          <form class="race-setup" onSubmit={submit}>
            <label class="field">
              <span>Task</span>
              <textarea
                rows={1}
                required
                readOnly={scripted}
                value={scripted ? task : typed}
                onInput={({ currentTarget: { value } }) => setTyped(() => value)}
              />
            </label>
            <div class="actions">
              {offered.map(({ title, strategy: { name } }) => (
                <label key={name} class="pill">
                  <input type="checkbox" checked={chosen.includes(name)} onChange={() => toggle(name)} />{" "}
                  {title}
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
                disabled={starting || running || !entering.length || !task}
              >
                <Icon name="play" /> Run side by side
              </button>
            </div>
          </form>
          {race && (
            <p class="footnote race-note">
              {race.model
                ? `These runs were started on ${race.model}.`
                : "These runs are the scripted model's: the calls are counted, the tokens are estimated and the time is the script's own pace."}{" "}
              {marked
                ? `The right answer is ${RIGHT_ANSWER}. Each run ends with one more call, which gives its answer as data to be marked.`
                : `Their task was: ${race.task}`}
              {race.model &&
                !race.priced &&
                " For costs in dollars, give the model's prices under “Choose a model”, and run them again."}
            </p>
          )}
          <ul class="race">
            {entrants.map((entrant) => (
              <Entrant
                key={entrant.id}
                {...entrant}
                peaks={peaks}
                marked={marked}
                onChange={(standing) => setByThread((all) => ({ ...all, [entrant.id]: standing }))}
              />
            ))}
          </ul>
          {scripted && (
            <p class="footnote">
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
