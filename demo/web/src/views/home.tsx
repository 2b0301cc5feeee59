import { usePage } from "../page.ts";
import { go, linkTo } from "../route.ts";
import { startTour } from "../threads.ts";
import { TOURS } from "../tours/catalogue.ts";
import type { TourCard } from "../tours/tour.ts";
import { Icon } from "../ui/icon.tsx";
import { useOnce } from "../ui/once.ts";
import { Mountain, Topo } from "./art.tsx";
import { TopBar } from "./top-bar.tsx";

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
      <TopBar title="See an agent think">
        <span class="brand when-sidebar-hides">Sele</span>
      </TopBar>
      <div class="scroller">
        <div class="sheet">
          <section class="hero">
            <div>
              <h1>
                See an agent <em>think.</em>
              </h1>
              <p>
                Sele is a tiny harness for language models. It gives them files, plans, subagents and
                approvals, and catches them when the page dies. All of it runs in this tab.
              </p>
              <div class="actions">
                <button
                  type="button"
                  class="button primary large"
                  onClick={() => start(TOURS[0] as TourCard)}
                >
                  Watch it work <Icon name="arrow" />
                </button>
                <button type="button" class="button large" onClick={chooseModel}>
                  {connection.model ? "Change the model" : "Use a real model"}
                </button>
              </div>
            </div>
            <Mountain />
          </section>
          <div class="section-head">
            <h2>Pick a route</h2>
            <p>
              {connection.model
                ? `The tours now run on ${connection.label}, so each may go its own way.`
                : "No key needed. Only the model is scripted: the kernel, tools, files and approvals are real."}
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
