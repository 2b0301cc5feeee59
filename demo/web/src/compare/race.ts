// The latest comparison. Its runs are ordinary threads, so they go on unwatched and outlast a reload.
import { openThread } from "../agent.ts";
import type { Page } from "../page.ts";
import { deleteThread, startTour } from "../threads.ts";
import { COMPARISON } from "../tours/catalogue.ts";
import { saved } from "../ui/saved.ts";

export interface Race {
  task: string;
  /** The name of the model that ran it, or nothing for the script. */
  model?: string;
  /** The model had prices, so the runs have costs. */
  priced?: boolean;
  entrants: { id: string; strategy: string }[];
}

export const latestRace = saved<Race>("race");

export async function startRace(page: Page, task: string, strategies: string[]): Promise<Race> {
  const { connection } = page;
  const earlier = latestRace.get()?.entrants ?? [];
  const entrants = await Promise.all(
    strategies.map(async (strategy) => ({
      ...(await startTour(page, COMPARISON, { prompt: task, strategy })),
      strategy,
    })),
  );
  const race = {
    task,
    model: connection.model && connection.label,
    priced: !!connection.model?.price,
    entrants,
  };
  latestRace.set(race);

  for (const address of earlier) {
    const { events } = await openThread(connection, address).load();
    // A thread in which the visitor went on talking is theirs, and now joins the others in the sidebar.
    if (events.filter(({ type }) => type === "run_start").length < 2) await deleteThread(connection, address);
  }
  page.refreshThreads();
  return race;
}
