// A small app, with no framework: a board of orders. It gives the chat a note and a tool, and has an Undo of its own.
import type { SeleError, Thread } from "sele";
import { adopt } from "../ui/adopt.ts";
import type { TourApp } from "./tour.ts";

export const COLUMNS = ["New", "Packing", "Shipped"];

interface Card {
  id: string;
  title: string;
  column: string;
}

interface Move {
  ids: string[];
  column: string;
}

export interface BoardNote {
  cards: Card[];
  selected: string[];
}

const CARDS: Card[] = [
  { id: "A-1051", title: "Lomvi rope", column: "New" },
  { id: "A-1052", title: "Chalk bag", column: "New" },
  { id: "A-1042", title: "Tind harness", column: "Packing" },
  { id: "A-1047", title: "Teist rope", column: "Packing" },
  { id: "A-1044", title: "Varde helmet", column: "Shipped" },
];

/** The app's own data, which is its list of moves. In the thread's files, it goes along with a fork or an export. */
const MOVES_FILE = "/board.json";

/** By the thread's id, since the board is made anew for each handle. */
const selections = new Map<string, Set<string>>();

const BOARD_STYLES = `
  .board { display: grid; grid-template-columns: repeat(auto-fit, minmax(6rem, 1fr)); gap: 0.6rem; padding: 0.75rem; }
  .board header { grid-column: 1 / -1; display: flex; align-items: center; justify-content: space-between; }
  .board h2 { margin: 0; font-size: 1rem; }
  .board h3 { margin: 0; font-size: 0.75rem; }
  .board section { display: grid; align-content: start; gap: 0.4rem; }
  .board [aria-pressed] { padding: 0.4rem 0.5rem; border: 1px solid var(--strong-line, gray); border-radius: 8px; background: var(--card, none); font-size: 0.8rem; }
  .board [aria-pressed="true"] { border-color: var(--accent, Highlight); box-shadow: 0 0 0 1px var(--accent, Highlight); }
  .board small { display: block; }`;

function make<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

export function boardApp(thread: Thread): TourApp {
  adopt(BOARD_STYLES);
  let moves: Move[] = [];
  const selected = selections.get(thread.id) ?? new Set(["A-1042"]);
  selections.set(thread.id, selected);
  const cardsNow = (): Card[] =>
    CARDS.map((card) => ({
      ...card,
      column: moves.findLast(({ ids }) => ids.includes(card.id))?.column ?? card.column,
    }));

  const undo = Object.assign(make("button", "Undo"), { className: "button" });
  const problem = Object.assign(make("small"), { role: "status" });
  const columns = new Map(COLUMNS.map((name) => [name, make("section", make("h3", name))]));
  const buttons = new Map(CARDS.map(({ id, title }) => [id, make("button", make("small", id), title)]));
  const element = make("div", make("header", make("h2", "Orders"), problem, undo), ...columns.values());
  element.className = "board";

  function draw(): void {
    for (const { id, column } of cardsNow()) {
      const button = buttons.get(id) as HTMLButtonElement;
      button.ariaPressed = String(selected.has(id));
      button.onclick = () => {
        if (!selected.delete(id)) selected.add(id);
        draw();
      };
      if (button.parentNode !== columns.get(column)) columns.get(column)?.append(button);
    }
    problem.textContent = "";
    // It keeps the focus, which a disabled button would drop.
    undo.ariaDisabled = String(!moves.length);
  }

  async function load(): Promise<void> {
    moves = await thread.files.read(MOVES_FILE).then(JSON.parse, (error: SeleError) => {
      if (error.code !== "file_not_found") throw error;
      return [];
    });
    draw();
  }

  /** One change at a time, since a model may ask for several at once. */
  async function change(edit: (before: Move[]) => Move[]): Promise<void> {
    await navigator.locks.request(`board ${thread.id}`, async () => {
      await load();
      await thread.files.write(MOVES_FILE, JSON.stringify(edit(moves)));
      await load();
    });
  }

  async function move({ ids, column }: Move): Promise<string> {
    const unknown = ids.filter((id) => !buttons.has(id));
    if (unknown.length) throw new Error(`The board has no card ${unknown.join(" or ")}.`);
    await change((before) => [...before, { ids, column }]);
    return `Moved ${ids.join(" and ")} to ${column}.`;
  }

  function showProblem({ message }: Error): void {
    problem.textContent = message;
  }

  undo.onclick = () => moves.length && change((before) => before.slice(0, -1)).catch(showProblem);

  // Another tab may change the board too.
  let version: number | undefined;
  const close = thread.subscribe(({ events }) => {
    const latest = events.findLast(({ type }) => type === "file")?.seq;
    if (latest !== version) load().catch(showProblem);
    version = latest;
  });
  draw();

  const note = () => JSON.stringify({ cards: cardsNow(), selected: [...selected] } satisfies BoardNote);
  return { element, note, tools: { move_cards: move }, close };
}
