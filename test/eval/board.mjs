// The tools of a team's page: a board of cards, a staff list and meeting rooms.

import * as z from "zod";
import { find } from "./desk.mjs";

const CARDS = {
  K1: { title: "Order toner", column: "todo", owner: "S1", due: "2027-02-11" },
  K2: { title: "Renew domain", column: "doing", owner: "S3", due: "2027-03-05" },
  K3: { title: "Fix doorbell", column: "doing", owner: "S2", due: "2027-01-19" },
  K4: { title: "Print flyers", column: "todo", owner: "S1", due: "2027-04-23" },
};
const STAFF = {
  S1: { team: "Office", phone: "4417" },
  S2: { team: "Workshop", phone: "6052" },
  S3: { team: "IT", phone: "7938" },
};

/** Each change to the page is pushed to `effects`. */
export const board = (effects) => [
  {
    name: "list_cards",
    description: "List the id and title of every card on the board.",
    input: z.object({}),
    run: () => Object.entries(CARDS).map(([id, { title }]) => ({ id, title })),
  },
  {
    name: "card_details",
    description: "Show a card's column, owner and due date.",
    input: z.object({ id: z.string() }),
    run: ({ id }) => find(CARDS, "card", id),
  },
  {
    name: "move_card",
    description: "Move a card to another column.",
    input: z.object({ id: z.string(), column: z.enum(["todo", "doing", "done"]) }),
    run({ id, column }) {
      find(CARDS, "card", id);
      effects.push(`move ${id} ${column}`);
      return "Moved.";
    },
  },
  {
    name: "staff_profile",
    description: "Show a staff member's team and phone number.",
    input: z.object({ staff_id: z.string() }),
    run: ({ staff_id }) => find(STAFF, "staff member", staff_id),
  },
  {
    name: "reserve_room",
    description: "Reserve a meeting room for today. hour is from 0 to 23.",
    input: z.object({ room: z.enum(["Attic", "Garden"]), people: z.number(), hour: z.number() }),
    run({ room, people, hour }) {
      effects.push(`reserve ${room} ${people} ${hour}`);
      return "Reserved.";
    },
  },
  {
    name: "set_zoom",
    description: "Zoom the board.",
    input: z.object({ percent: z.number() }),
    run({ percent }) {
      effects.push(`zoom ${percent}`);
      return "Zoomed.";
    },
  },
];
