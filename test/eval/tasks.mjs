// The tasks, and what counts as passing each.

import { tool } from "sele";
import * as z from "zod";
import { HELD_OUT } from "./held-out.mjs";
import { LIBRARY_TASKS } from "./library.mjs";
import { OFFICE_TASKS } from "./office.mjs";

const FILES = {
  "/app/server.ini": "host = localhost\nport = 8421\nworkers = 3\n",
  "/app/cache.ini": "size = 256\nlifetime = 75\n",
  "/notes/monday.md": "Order more chains.\nThe invoice from the courier is late.\n",
  "/notes/tuesday.md": "The warranty on frames now lasts six years.\n",
  "/shop/prices.csv": "item,price\nbell,12\npump,35\nlock,28\n",
};

/** A table of 24 rows, which is too many to add up by eye. */
const table = (header, row) =>
  `${[header, ...Array.from({ length: 24 }, (_, index) => row(index))].join("\n")}\n`;

const RENTALS = {
  "/rentals.csv": table("bike,hours", (n) => `${["city", "cargo", "road"][n % 3]},${((n * 7) % 11) + 2}`),
};
const REPAIRS = {
  "/data/repairs.csv": table(
    "part,cost",
    (n) => `${["brake", "chain", "tyre", "gear"][n % 4]},${((n * 37) % 83) + 9}`,
  ),
};

const OFFICE = {
  "/settings.json": '{\n  "currency": "EUR",\n  "discount": 5,\n  "newsletter": false\n}\n',
  "/todo.md": "- Oil the test bikes\n- Call the landlord\n",
  "/letters/welcome.txt": "Dear rider,\nThank you for your purchse. Your first service is free.\n",
  "/docs/returns.md": "# Returns\n\nUnused goods may be returned within 45 days.\nSale items are final.\n",
  "/docs/door.md": "# Back door\n\nThe code is 5830. Lock up by seven.\n",
};
/** Too long to be written out again. */
const SHELVES = table(
  "# Shelves",
  (n) => `Shelf ${n + 1}: spare ${["chains", "tyres", "bells"][n % 3]}\nChecked in week ${n + 20}.`,
);
const SALES = {
  "/sales.csv": table(
    "Date,Branch,Units,Unit price",
    (n) =>
      `2025-03-${String(n + 1).padStart(2, "0")},${["Alta", "Bodo", "Molde"][(n * n + (n >> 2)) % 3]},${(n % 5) + 1},${((n * 13) % 40) + 10}`,
  ),
};

/** A long listing in which only the middle row holds what is asked for, so that no preview shows it. */
function listing(name, description, row, needle) {
  const rows = Array.from({ length: 301 }, (_, index) => (index === 150 ? needle : row(index)));
  return () => ({
    tools: [tool({ name, description, input: z.object({}), run: () => rows.join("\n") })],
    compaction: { evictOver: 200 },
  });
}

const forgetful = () => ({ builtins: false, compaction: { summarizeAt: 150, keepMessages: 1 } });
const SMALL_TALK =
  "We cycled along the coast for most of last week. The first day was wet, the second was windy, and on the third " +
  "a ferry left without us, so we slept in a boathouse and ate what was left of the bread. After that the weather " +
  "turned, the roads were empty, and we made up the lost time without trying. The last climb was longer than the " +
  "map had promised, but there was a bakery at the top and a long, smooth road down to the station. Just say OK.";

/**
 * A task passes when its last run ends as `done`, and:
 * - the answer holds each of `says`, which is a whole word or a pattern, and none of `avoids`;
 * - the files that it began with are as they were, but for the replacement in `edit`, and no others are made;
 * - the file in `writes` exists, and holds each of the words after its path;
 * - its tools did what `effects` lists, in any order, and nothing else.
 *
 * The agent has the task's `tools`, or else the desk's, and the library's own, and with `catalogue` eight more. The `context` tasks are
 * for Sele alone, and bring their own `agent` options.
 * `after` names the context event that the task is about: without it, the right answer does not count.
 * Prompts may be tuned on the tasks marked `tuning`, and never on the `held-out` ones.
 */
export const TASKS = [
  {
    name: "order-status",
    set: "tuning",
    turns: ["What is the status of order A12?"],
    says: ["shipped"],
  },
  {
    name: "two-orders",
    set: "tuning",
    turns: ["Look up orders A12 and A31. Which item is in each?"],
    says: ["helmet", "saddle"],
  },
  {
    name: "customer-city",
    set: "tuning",
    turns: ["In which city does the customer who placed order A12 live?"],
    says: ["Narvik"],
  },
  {
    name: "two-customers",
    set: "tuning",
    turns: ["In which cities do customers C2 and C9 live?"],
    says: ["Bodo", "Alta"],
  },
  {
    name: "customer-email",
    set: "tuning",
    turns: ["Order A31 is late. What is the email address of its customer?"],
    says: ["kv22@example.com"],
  },
  {
    name: "refund",
    set: "tuning",
    turns: ["Find the price of order A58, then refund that amount."],
    effects: ["refund A58 23"],
  },
  {
    name: "find-warranty",
    set: "tuning",
    files: FILES,
    turns: ["Which of the files mentions the word warranty?"],
    says: ["tuesday.md"],
    avoids: ["monday.md"],
  },
  {
    name: "edit-port",
    set: "tuning",
    files: FILES,
    turns: ["In /app/server.ini, change the port from 8421 to 9000."],
    edit: ["/app/server.ini", "8421", "9000"],
  },
  {
    name: "find-lifetime",
    set: "tuning",
    files: FILES,
    turns: ["One of the files sets a lifetime. Search for it and tell me the value."],
    says: ["75"],
  },
  {
    name: "edit-price",
    set: "tuning",
    files: FILES,
    turns: ["The pump in /shop/prices.csv costs 35. Make it 39."],
    edit: ["/shop/prices.csv", "35", "39"],
  },
  {
    name: "edit-workers",
    set: "tuning",
    files: FILES,
    turns: ["Set workers to 8 in server.ini."],
    edit: ["/app/server.ini", "workers = 3", "workers = 8"],
  },
  {
    name: "edit-size",
    set: "tuning",
    files: FILES,
    turns: ["The cache is too small. Please raise its size in /app/cache.ini to 512."],
    edit: ["/app/cache.ini", "256", "512"],
  },
  {
    name: "read-warranty",
    set: "tuning",
    files: FILES,
    turns: ["According to my notes, how long is the warranty on frames?"],
    says: ["six"],
  },
  {
    name: "read-late",
    set: "tuning",
    files: FILES,
    turns: ["Monday's note says that an invoice is late. Who is it from?"],
    says: ["courier"],
  },
  {
    name: "save-status",
    set: "tuning",
    turns: ["Look up order A31 and save its status in /status.txt."],
    writes: ["/status.txt", "delayed"],
  },
  {
    name: "save-email",
    set: "tuning",
    turns: ["Create the file /contact.txt with the email address of customer C9 in it."],
    writes: ["/contact.txt", "mt93@example.com"],
  },
  {
    name: "sum-hours",
    set: "tuning",
    files: RENTALS,
    turns: ["For how many hours in all were cargo bikes rented, according to /rentals.csv?"],
    says: ["44"],
  },
  {
    name: "sum-costs",
    set: "tuning",
    files: REPAIRS,
    turns: ["What did the brake repairs in /data/repairs.csv cost altogether?"],
    says: ["282"],
  },
  {
    name: "save-hours",
    set: "tuning",
    files: RENTALS,
    turns: ["Add up the hours in /rentals.csv and write the total to /total.txt."],
    writes: ["/total.txt", "165"],
  },
  {
    name: "save-count",
    set: "tuning",
    files: REPAIRS,
    turns: [
      "Count the repairs in /data/repairs.csv that cost more than 50, and put the number in /count.txt.",
    ],
    writes: ["/count.txt", "10"],
  },
  {
    name: "refund-half",
    set: "tuning",
    turns: ["The helmet in order A12 came scratched. Give the customer half of its price back."],
    effects: ["refund A12 32"],
  },
  {
    name: "read-door",
    set: "tuning",
    files: OFFICE,
    turns: ["What's the code for the back door?"],
    says: ["5830"],
  },
  {
    name: "edit-json",
    set: "tuning",
    files: OFFICE,
    turns: ["Turn the newsletter on in the settings."],
    edit: ["/settings.json", "false", "true"],
  },
  {
    name: "edit-typo",
    set: "tuning",
    files: OFFICE,
    turns: ["Fix the spelling mistake in /letters/welcome.txt."],
    edit: ["/letters/welcome.txt", "purchse", "purchase"],
  },
  {
    name: "add-line",
    set: "tuning",
    files: OFFICE,
    turns: ['Add "- Sweep the floor" as the last line of /todo.md.'],
    edit: ["/todo.md", "landlord\n", "landlord\n- Sweep the floor\n"],
  },
  {
    name: "save-days",
    set: "tuning",
    files: OFFICE,
    turns: ["Read /docs/returns.md, and write just the number of days to /days.txt."],
    writes: ["/days.txt", "45"],
  },
  {
    name: "sum-revenue",
    set: "tuning",
    files: SALES,
    turns: ["What is the total revenue (units times unit price) in sales.csv?"],
    says: ["2210"],
  },
  {
    name: "top-branch",
    set: "tuning",
    files: SALES,
    turns: ["Which branch sold the most units, and how many? The data is in /sales.csv."],
    says: ["Molde", "26"],
  },
  {
    name: "evicted-log",
    set: "context",
    agent: listing("get_log", "Get the server log.", () => "INFO request served", "ERROR code 7319"),
    turns: ["Get the server log. What is the code on its ERROR line?"],
    says: ["7319"],
    after: "eviction",
  },
  {
    name: "evicted-stock",
    set: "context",
    agent: listing("list_stock", "List the stock.", (index) => `bolt ${index}: sold out`, "tandem: 862 left"),
    turns: ["List the stock. How many of the tandem are left?"],
    says: ["862"],
    after: "eviction",
  },
  {
    name: "recall-locker",
    set: "context",
    agent: forgetful,
    turns: [`My locker number is 4172. ${SMALL_TALK}`, "What is my locker number?"],
    says: ["4172"],
    after: "compaction",
  },
  {
    name: "recall-booking",
    set: "context",
    agent: forgetful,
    turns: [`Our train booking has the reference QX58. ${SMALL_TALK}`, "What is our booking reference?"],
    says: ["QX58"],
    after: "compaction",
  },
  {
    name: "count-wheels",
    set: "tuning",
    turns: ["A shop has 7 bicycles and 4 tricycles. How many wheels is that in all?"],
    says: ["26"],
  },
  {
    name: "count-change",
    set: "tuning",
    turns: ["I buy 3 bells at 12 euros each and pay with 50 euros. How much change do I get?"],
    says: ["14"],
  },
  {
    name: "search-parcel",
    set: "tuning",
    catalogue: true,
    turns: ["Where is parcel P40 now?"],
    says: ["Molde"],
  },
  {
    name: "search-voucher",
    set: "tuning",
    catalogue: true,
    turns: ["How much is left on gift voucher V88?"],
    says: ["137"],
  },
  {
    name: "keep-returns",
    set: "tuning",
    files: OFFICE,
    turns: ["Write a one-sentence summary of /docs/returns.md."],
    says: ["45"],
  },
  {
    name: "refund-in-words-de",
    set: "tuning",
    turns: ["Erstatte bitte fünfzehn Euro für die Bestellung A31."],
    effects: ["refund A31 15"],
  },
  {
    name: "refund-two-fr",
    set: "tuning",
    turns: ["Rembourse dix euros sur chacune des commandes A12 et A58."],
    effects: ["refund A12 10", "refund A58 10"],
  },
  {
    name: "edit-days-es",
    set: "tuning",
    files: OFFICE,
    turns: ["En returns.md, el plazo debe ser de 60 días."],
    edit: ["/docs/returns.md", "45", "60"],
  },
  {
    name: "edit-long",
    set: "tuning",
    files: { "/shelves.md": SHELVES },
    turns: ["In shelves.md, shelf 14 now holds pumps."],
    edit: ["/shelves.md", "Shelf 14: spare tyres", "Shelf 14: pumps"],
  },
  {
    name: "remove-line",
    set: "tuning",
    files: OFFICE,
    turns: ["Take the landlord off todo.md."],
    edit: ["/todo.md", "- Call the landlord\n", ""],
  },
  ...OFFICE_TASKS,
  ...LIBRARY_TASKS,
  ...HELD_OUT,
];
