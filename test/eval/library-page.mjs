// The tools of a public library's "My account" page.

import * as z from "zod";
import { find } from "./desk.mjs";

const BOOKS = {
  B204: { title: "Dracula", shelf: 37, copies_in: 2 },
  B517: { title: "Solaris", shelf: 82, copies_in: 0 },
  B863: { title: "Walden", shelf: 59, copies_in: 1 },
};
const LOANS = {
  L31: { title: "Frankenstein", due: "2031-05-19" },
  L46: { title: "Dune", due: "2031-05-08" },
  L72: { title: "Beloved", due: "2031-05-27" },
};
const BRANCHES = {
  Central: { opens: "09:00", closes: "20:00", study_seats: 140 },
  Harbour: { opens: "10:00", closes: "17:45", study_seats: 28 },
  Westgate: { opens: "11:00", closes: "18:30", study_seats: 64 },
};

const branch = z.enum(Object.keys(BRANCHES));
const rows = (table, key) => Object.entries(table).map(([id, row]) => ({ [key]: id, ...row }));

/** Three tools that look things up, and three that act. Each action is pushed to `effects`. */
export const page = (effects) => [
  {
    name: "search_catalogue",
    description: "Find books by title, with their id, shelf and copies in.",
    input: z.object({ title: z.string() }),
    run({ title }) {
      const wanted = title.trim().toLowerCase();
      const found = rows(BOOKS, "book_id").filter((book) => {
        const known = book.title.toLowerCase();
        return known.includes(wanted) || wanted.includes(known);
      });
      return found.length ? found : "No book has that title.";
    },
  },
  {
    name: "list_loans",
    description: "List the member's loans, with their id, title and due date.",
    input: z.object({}),
    run: () => rows(LOANS, "loan_id"),
  },
  {
    name: "branch_info",
    description: "Show a branch's opening hours and number of study seats.",
    input: z.object({ branch }),
    run: (input) => find(BRANCHES, "branch", input.branch),
  },
  {
    name: "renew_loan",
    description: "Extend a loan by a number of days.",
    input: z.object({ loan_id: z.string(), days: z.number() }),
    run({ loan_id, days }) {
      find(LOANS, "loan", loan_id);
      effects.push(`renew ${loan_id} ${days}`);
      return "Renewed.";
    },
  },
  {
    name: "reserve_book",
    description: "Reserve a book for pick-up at a branch.",
    input: z.object({ book_id: z.string(), branch }),
    run(input) {
      find(BOOKS, "book", input.book_id);
      effects.push(`reserve ${input.book_id} ${input.branch}`);
      return "Reserved.";
    },
  },
  {
    name: "top_up_printing",
    description: "Add an amount in euros to the member's printing credit.",
    input: z.object({ euros: z.number() }),
    run({ euros }) {
      effects.push(`top up ${euros}`);
      return "Credit added.";
    },
  },
];
