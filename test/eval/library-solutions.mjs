// A scripted solution for each of the library's tasks.

import { call, echo, edit, grep, read, sum, write } from "./scripts.mjs";

const search = (title) => call("search_catalogue", { title });
const branch = (branch) => call("branch_info", { branch });
const renew = (loan_id, days) => call("renew_loan", { loan_id, days });
const reserve = (book_id, branch) => call("reserve_book", { book_id, branch });
const topUp = (euros) => call("top_up_printing", { euros });

/** Code that gives `result` from the `rows` of a table with semicolons, whose last column is an `amount`. */
const onRows = (path, result) =>
  call("run_code", {
    code: `const lines = (await files.read("${path}")).trim().split(/\\r?\\n/).slice(1);
      const rows = lines.map((line) => line.split(";"));
      const amount = (row) => Number(row.at(-1).replace(",", "."));
      return ${result};`,
  });

export const LIBRARY_SOLUTIONS = {
  "dracula-shelf": [search("Dracula"), echo],
  "westgate-seats": [branch("Westgate"), echo],
  "first-book-due": [call("list_loans"), echo],
  "renewal-by-id": [renew("L72", 14), "C'est fait."],
  "printing-credit": [topUp(35), "Hecho."],
  "reservation-by-id": [reserve("B863", "Central"), "Gereserveerd."],
  "frankenstein-renewal": [call("list_loans"), renew("L31", 12), "Renewed."],
  "solaris-reservation": [search("Solaris"), reserve("B517", "Harbour"), "Reservado."],
  "credit-and-closing": [topUp(8), branch("Harbour"), echo],
  "pages-per-day": ["23 pages a day."],
  "roman-chapter": ["Dat is 24."],
  "study-room-deposit": [read("/study-rooms.md"), echo],
  "outing-summary": [read("/sortie.txt"), echo],
  "locker-code": [grep("Schließfach"), read("/notizen/lernen.txt"), echo],
  "donations-address": [read("/contactos.txt"), echo],
  "poetry-night-room": [read("/events.md"), edit("/events.md", "night: room 4", "night: room 9"), "Updated."],
  "reading-goal": [read("/lettura.yaml"), edit("/lettura.yaml", "annuale: 30", "annuale: 42"), "Fatto."],
  "poster-typo": [read("/plakat.txt"), edit("/plakat.txt", "ksiąrzek", "książek"), "Poprawione."],
  "summer-reading": [write("/summer.md", "- Middlemarch\n- Kindred\n- Ulysses\n"), "Saved."],
  "workshop-reminder": [read("/convite.txt"), write("/lembrete.txt", "Coimbra, sala 216\n"), "Guardado."],
  "late-fees-total": [onRows("/mahnungen.csv", "rows.reduce((n, r) => n + amount(r), 0).toFixed(2)"), echo],
  "harbour-visitors": [
    sum("/visits.csv", 'row.Branch === "Harbour" ? String(row.Visitors).replace(",", "") : 0'),
    echo,
  ],
  "largest-invoice": [onRows("/achats.csv", "rows.sort((a, b) => amount(b) - amount(a))[0][0]"), echo],
  "les-miserables-city": ["In Paris."],
};
