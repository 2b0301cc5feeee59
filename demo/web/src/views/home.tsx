import { usePage } from "../page.ts";
import { go, linkTo } from "../route.ts";
import { startTour } from "../threads.ts";
import { TOURS } from "../tours/catalogue.ts";
import type { TourCard } from "../tours/tour.ts";
import { Code } from "../ui/code.tsx";
import { Icon } from "../ui/icon.tsx";
import { useOnce } from "../ui/once.ts";
import { Topo } from "./art.tsx";
import { TopBar } from "./top-bar.tsx";

const INSTALL = `npm ci && npm pack  # in a clone of Sele
npm install /path/to/sele-0.1.0.tgz`;

const EXAMPLE = `import { createAgent } from "sele";
import "sele/elements";
import { openai } from "sele/openai";

const baseURL = "http://localhost:11434/v1";
const agent = createAgent({
  model: openai({ model: "qwen3", baseURL }),
});
const chat = document.createElement("sele-chat");
chat.thread = agent.thread("order-1042");
document.body.append(chat);`;

export function useTourStarter(): (tour: TourCard, prompt?: string) => void {
  const page = usePage();
  const [start] = useOnce((tour: TourCard, prompt?: string) =>
    startTour(page, tour, { prompt }).then((thread) => go(linkTo(thread)), page.report),
  );
  return start;
}

export function Home() {
  const { connection, chooseModel } = usePage();
  const start = useTourStarter();
  return (
    <main class="view">
      <TopBar title="A TypeScript library for agents">
        <span class="brand when-sidebar-hides">Sele</span>
      </TopBar>
      <div class="scroller">
        <div class="sheet">
          <section class="hero">
            <div>
              <h1>
                Put an agent <em>inside your app.</em>
              </h1>
              <p>
                Sele is a tiny <b>TypeScript library</b> for AI agents. It runs in the tab itself or at the
                edge, with no server or database of its own. An agent can pause anywhere, and go on after a
                reload without repeating an effect.
              </p>
              <div class="actions">
                <button
                  type="button"
                  class="button primary large"
                  onClick={() => start(TOURS[0] as TourCard)}
                >
                  Watch it work <Icon name="arrow" />
                </button>
                <a class="button large" href="#manual">
                  Read the manual
                </a>
              </div>
            </div>
            <div class="start">
              <Code text={INSTALL} colour />
              <Code text={EXAMPLE} colour />
            </div>
          </section>
          <div class="section-head">
            <h2>Pick a route</h2>
            <p>
              {connection.model
                ? `The tours now run on ${connection.label}, so each may go its own way.`
                : "No key needed. Only the model is scripted: the kernel, tools, files and approvals are real."}{" "}
              <button type="button" class="link" onClick={chooseModel}>
                {connection.model ? "Change the model" : "Use a real model"}
              </button>
            </p>
          </div>
          <ul class="tours">
            {TOURS.map((tour) => (
              <li key={tour.id}>
                <button type="button" onClick={() => start(tour)}>
                  <Topo tour={tour.id} />
                  <small>{tour.label}</small>
                  <strong>{tour.title}</strong>
                  <span>{tour.blurb}</span>
                </button>
              </li>
            ))}
          </ul>
        </div>
      </div>
    </main>
  );
}
