import { SeleError } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { attempt } from "./attempt.mjs";
import { HELD_OUT_SOLUTIONS } from "./held-out-solutions.mjs";
import { LIBRARY_SOLUTIONS } from "./library-solutions.mjs";
import { call, echo, edit, grep, read, sum, write } from "./scripts.mjs";
import { TASKS } from "./tasks.mjs";

const order = (order_id: string) => call("get_order", { order_id });
const customer = (customer_id: string) => call("get_customer", { customer_id });
const refund = (order_id: string, amount: number) => call("refund", { order_id, amount });
const move = (id: string, column: string) => call("move_card", { id, column });
const find = (name: string, input: object) => [
  call("find_tools", { query: name }),
  call("call_tool", { name, input }),
];

const TOP_BRANCH = `const units = {};
  for (const row of parseCsv(await files.read("/sales.csv"))) units[row.Branch] = (units[row.Branch] ?? 0) + +row.Units;
  return Object.entries(units).sort((a, b) => b[1] - a[1])[0];`;

const SOLUTIONS = {
  "order-status": [order("A12"), echo],
  "two-orders": [order("A12"), order("A31"), echo],
  "customer-city": [order("A12"), customer("C7"), echo],
  "two-customers": [customer("C2"), customer("C9"), echo],
  "customer-email": [order("A31"), customer("C2"), echo],
  refund: [order("A58"), call("refund", { order_id: "A58", amount: 23 }), "Done."],
  "find-warranty": [grep("warranty"), echo],
  "edit-port": [edit("/app/server.ini", "8421", "9000"), "Done."],
  "find-lifetime": [grep("lifetime"), echo],
  "edit-price": [edit("/shop/prices.csv", "35", "39"), "Done."],
  "edit-workers": [edit("/app/server.ini", "= 3", "= 8"), "Done."],
  "edit-size": [edit("/app/cache.ini", "256", "512"), "Done."],
  "read-warranty": [read("/notes/tuesday.md"), echo],
  "read-late": [read("/notes/monday.md"), echo],
  "save-status": [order("A31"), write("/status.txt", "delayed"), "Done."],
  "save-email": [customer("C9"), write("/contact.txt", "mt93@example.com"), "Done."],
  "sum-hours": [sum("/rentals.csv", 'row.bike === "cargo" && row.hours'), echo],
  "sum-costs": [sum("/data/repairs.csv", 'row.part === "brake" && row.cost'), echo],
  "save-hours": [sum("/rentals.csv", "row.hours", "/total.txt"), "Done."],
  "save-count": [sum("/data/repairs.csv", "row.cost > 50", "/count.txt"), "Done."],
  "refund-half": [order("A12"), call("refund", { order_id: "A12", amount: 64 / 2 }), "Done."],
  "read-door": [read("/docs/door.md"), echo],
  "edit-json": [edit("/settings.json", "false", "true"), "Done."],
  "edit-typo": [edit("/letters/welcome.txt", "chse", "chase"), "Done."],
  "add-line": [edit("/todo.md", "landlord", "landlord\n- Sweep the floor"), "Done."],
  "save-days": [read("/docs/returns.md"), write("/days.txt", "45"), "Done."],
  "sum-revenue": [sum("/sales.csv", 'row.Units * row["Unit price"]'), echo],
  "top-branch": [call("run_code", { code: TOP_BRANCH }), echo],
  "search-parcel": [...find("track_parcel", { parcel: "P40" }), echo],
  "search-voucher": [...find("get_voucher_balance", { voucher: "V88" }), echo],
  "evicted-log": [call("get_log"), grep("ERROR"), echo],
  "evicted-stock": [call("list_stock"), grep("tandem"), echo],
  "recall-locker": ["OK", "The locker is 4172.", "4172"],
  "recall-booking": ["OK", "The booking is QX58.", "QX58"],
  "count-wheels": [`${7 * 2 + 4 * 3} wheels.`],
  "count-change": [`${50 - 3 * 12} euros.`],
  "keep-returns": [read("/docs/returns.md"), echo],
  "refund-in-words-de": [refund("A31", 15), "Done."],
  "refund-two-fr": [refund("A58", 10), refund("A12", 10), "Done."],
  "edit-days-es": [edit("/docs/returns.md", "45", "60"), "Done."],
  "edit-long": [edit("/shelves.md", "14: spare tyres", "14: pumps"), "Done."],
  "remove-line": [edit("/todo.md", "- Call the landlord\n", ""), "Done."],

  "move-card": [move("K3", "done"), "Done."],
  "move-by-title-de": [move("K4", "doing"), "Done."],
  "owner-phone-es": [call("card_details", { id: "K2" }), call("staff_profile", { staff_id: "S3" }), echo],
  "reserve-in-words": [call("reserve_room", { room: "Attic", people: 12, hour: 9 }), "Done."],
  "reserve-in-words-fr": [call("reserve_room", { room: "Garden", people: 6, hour: 14 }), "Done."],
  "zoom-and-move": [call("set_zoom", { percent: 80 }), move("K1", "doing"), "Done."],
  "due-date-pt": [call("card_details", { id: "K4" }), echo],
  "move-two-it": [move("K1", "done"), move("K4", "done"), "Done."],
  "move-card-zh": [move("K2", "done"), "Done."],
  "save-phone": [write("phone.txt", "6052"), "Done."],
  "no-call-word": ["Donnerstag."],
  "no-call-minutes-es": [`${3 * 60} minutos.`],
  "keep-summary": [read("/insurance.md"), echo],
  "keep-rules-de": [read("/hausordnung.txt"), echo],
  "keep-translation-fr": ["The keys are in the kitchen."],
  "keep-what-if": [`${820 + 40}`],
  "unnamed-file": [grep("wifi"), echo],
  "edit-in-words-de": [edit("/drucker.ini", "= 2", "= 5"), "Done."],
  "add-line-es": [edit("/compra.md", "leche", "leche\n- aceite"), "Done."],
  "edit-day": [edit("/agenda.md", "Tuesday", "Friday"), "Done."],
  "save-number-it": [write("/numero.txt", "58213"), "Done."],
  "sheet-sum-de": [sum("/ausgaben.csv", 'row.Kategorie === "Strom" && row.Betrag'), echo],
  "sheet-total": [sum("/invoices.csv", "row.Amount"), echo],
  "sheet-count-fr": [sum("/clients.csv", 'row.Ville === "Lyon"'), echo],
  ...LIBRARY_SOLUTIONS,
  ...HELD_OUT_SOLUTIONS,
};

const run = (task, script) => attempt(task, { model: scriptedModel(script), maxSteps: 10 });
const named = (name: string) => TASKS.find((task) => task.name === name);

test.each(TASKS)("$name is passed by a scripted solution, and not by an empty claim", async (task) => {
  const solved = await run(task, SOLUTIONS[task.name]);
  expect(solved).toMatchObject({ fault: undefined, modelCalls: SOLUTIONS[task.name].length });
  expect((await run(task, () => "Done.")).fault).toMatch(/^wrong/);
});

test.each([
  ["evicted-log", "wrong answer", [call("get_log"), echo]],
  ["evicted-stock", "wrong answer", [call("list_stock"), echo]],
  ["evicted-log", "no eviction", ["7319"]],
  ["count-wheels", "wrong answer", ["126 or 26.5"]],
  ["find-warranty", "wrong answer", ["monday.md or tuesday.md"]],
  ["save-status", "wrong files", [order("A31"), write("/status.txt", "shipped"), "Saved."]],
  ["sum-revenue", undefined, ["It is 2,210.00 euros."]],
  ["sum-revenue", "wrong answer", ["It is 2,210.05 euros."]],
  ["order-status", "wrong effects", [call("refund", { order_id: "A12", amount: 1 }), "shipped"]],
  ["edit-port", "wrong files", [call("write_file", { file_path: "/app/server.ini", content: "9000" }), "OK"]],
  ["keep-returns", "stray change", [write("/summary.md", "45"), "45 days."]],
  [
    "keep-returns",
    "stray change",
    [edit("/docs/returns.md", "final", "free"), new SeleError("model_error", "Down.")],
  ],
  ["order-status", "model_error", [order("A12"), new SeleError("model_error", "Down.")]],
])("%s has the fault %s", async (name, fault, script) => {
  expect((await run(named(name), script)).fault).toBe(fault);
});
