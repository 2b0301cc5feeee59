import { type DurableEvent, type ThreadState, textOf } from "sele";
import { COMPARISON, TOURS } from "./catalogue.ts";
import { SCRIPTED } from "./script.ts";
import type { Tour, TourCard } from "./tour.ts";

const loaded = new Map<TourCard, Tour>();

/** A thread's id starts with its tour's, so the right agent is found again after a reload. */
export const cardOf = (threadId: string): TourCard | undefined =>
  [...TOURS, COMPARISON].find(({ id }) => threadId.startsWith(`${id}-`));

export async function loadTour(card: TourCard): Promise<Tour> {
  const content = await card.load();
  const tour = loaded.get(card) ?? { ...card, ...content };
  loaded.set(card, tour);
  return tour;
}

/** Must have resolved before the thread is opened. */
export async function loadTourOf(threadId: string): Promise<void> {
  const card = cardOf(threadId);
  if (card) await loadTour(card);
}

export function tourOf(threadId: string): Tour | undefined {
  const card = cardOf(threadId);
  if (card && !loaded.has(card)) throw new Error(`The tour ${card.title} is not loaded yet.`);
  return card && loaded.get(card);
}

export const scriptKnows = (tour: Tour | undefined, prompt: string): boolean =>
  [tour?.prompt, tour?.sequel, tour?.aside].includes(prompt);

/** A script may carry on only its own work. Given anything else, it would play its tour again. */
export const scriptCanGoOn = (tour: Tour | undefined, events: readonly DurableEvent[]): boolean =>
  events.every((event) => {
    if (event.type === "run_start") return !!event.fromJob || scriptKnows(tour, textOf(event.content));
    return event.type !== "reply" || event.model === SCRIPTED;
  });

/** What the visitor might say now that the script can follow, unless they have said it. */
export function suggestionFor(tour: Tour, { status, jobs, messages }: ThreadState): string | undefined {
  if (tour.app && (status === "idle" || status === "done" || status === "stopped")) return tour.prompt;
  const text = status.startsWith("running") ? tour.steer : jobs.length ? tour.aside : undefined;
  return text && !messages.some(({ content }) => textOf(content) === text) ? text : undefined;
}

export const filesOf = ({ files = {} }: Tour): Record<string, string> =>
  typeof files === "function" ? files() : files;
