// The agent works inside an app. It learns of the selection from the app's note, and its tool runs in the page.
import { type ModelRequest, textOf, tool } from "sele";
import type { ScriptedReply } from "sele/testing";
import { parseJson } from "../ui/format.ts";
import { type BoardNote, boardApp, COLUMNS } from "./board-app.ts";
import { call, play, type Story, think } from "./script.ts";
import { fields, text } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

// It has no `run`, so the page runs it.
const moveCards = tool({
  name: "move_cards",
  description: "Move cards to a column of the board that the user sees.",
  input: fields({
    ids: { type: "array", items: text, minItems: 1 },
    column: { type: "string", enum: COLUMNS },
  }),
});

function* mover({ cards, selected }: BoardNote): Story {
  if (!selected.length) return "Nothing is selected. Click a card or two, and ask again.";
  const ids = cards
    .filter(({ id, column }) => selected.includes(id) && column !== "Shipped")
    .map(({ id }) => id);
  if (!ids.length) return "All that you have selected is in Shipped already.";
  const move = yield think(
    `The app says that you have selected ${selected.join(" and ")}.`,
    call("move_cards", { ids, column: "Shipped" }),
  );
  return move.failed
    ? `I did not finish the move. ${move.text}`
    : `**${move.text}** *Undo* on the board takes that back.`;
}

function script(request: ModelRequest): ScriptedReply {
  // The app's note is a line of JSON, and the latest one holds.
  const lines = request.messages.flatMap(({ content }) => textOf(content).split("\n"));
  const note = parseJson(lines.findLast((line) => line.startsWith('{"cards"')) ?? "") as
    | BoardNote
    | undefined;
  return play(mover(note ?? { cards: [], selected: [] }), request);
}

const options: Options = {
  system:
    "You help with the order board of a climbing shop. The app tells you what is on it, and what is selected.",
  tools: [moveCards],
  builtins: false,
  interruptOn: { move_cards: true },
};

const app = boardApp;

export const board: TourContent = {
  source: "board.ts",
  prompt: "Move what I have selected to Shipped.",
  hint: "Select cards, ask, and approve or edit the move. Then undo it.",
  app,
  options,
  script,
};
