import { tool } from "sele";
import * as z from "zod";
import { desk } from "./desk.mjs";

const FILES = {
  "/app/server.ini": "host = localhost\nport = 8421\nworkers = 3\n",
  "/app/cache.ini": "size = 256\nlifetime = 75\n",
  "/notes/monday.md": "Order more chains.\nThe invoice from the courier is late.\n",
  "/notes/tuesday.md": "The warranty on frames now lasts six years.\n",
  "/shop/prices.csv": "item,price\nbell,12\npump,35\nlock,28\n",
};

/** A long listing in which only the middle row holds what is asked for, so that no preview shows it. */
function listing(name, description, row, needle) {
  const rows = Array.from({ length: 301 }, (_, index) => (index === 150 ? needle : row(index)));
  return () => ({
    tools: [tool({ name, description, input: z.object({}), run: () => rows.join("\n") })],
    compaction: { evictOver: 200 },
  });
}

const plain = () => ({ builtins: false });
const forgetful = () => ({ builtins: false, compaction: { summarizeAt: 150, keepMessages: 1 } });
const SMALL_TALK =
  "We cycled along the coast for most of last week. The first day was wet, the second was windy, and on the third " +
  "a ferry left without us, so we slept in a boathouse and ate what was left of the bread. After that the weather " +
  "turned, the roads were empty, and we made up the lost time without trying. The last climb was longer than the " +
  "map had promised, but there was a bakery at the top and a long, smooth road down to the station. Just say OK.";

/**
 * A task passes when its last run ends as `done`, and:
 * - the answer holds each of `says` as a whole word, and none of `avoids`;
 * - the files that it began with are as they were, but for the replacement in `edit`;
 * - the desk did what `effects` lists, and nothing else.
 *
 * `after` names the context event that the task is about: without it, the right answer does not count.
 * Prompts may be tuned on the tasks marked `tuning`, and never on the `held-out` ones.
 */
export const TASKS = [
  {
    name: "order-status",
    set: "tuning",
    agent: desk,
    turns: ["What is the status of order A12?"],
    says: ["shipped"],
  },
  {
    name: "two-orders",
    set: "tuning",
    agent: desk,
    turns: ["Look up orders A12 and A31. Which item is in each?"],
    says: ["helmet", "saddle"],
  },
  {
    name: "customer-city",
    set: "tuning",
    agent: desk,
    turns: ["In which city does the customer who placed order A12 live?"],
    says: ["Narvik"],
  },
  {
    name: "two-customers",
    set: "held-out",
    agent: desk,
    turns: ["In which cities do customers C2 and C9 live?"],
    says: ["Bodo", "Alta"],
  },
  {
    name: "customer-email",
    set: "held-out",
    agent: desk,
    turns: ["Order A31 is late. What is the email address of its customer?"],
    says: ["kv22@example.com"],
  },
  {
    name: "refund",
    set: "held-out",
    agent: desk,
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
    set: "held-out",
    files: FILES,
    turns: ["One of the files sets a lifetime. Search for it and tell me the value."],
    says: ["75"],
  },
  {
    name: "edit-price",
    set: "held-out",
    files: FILES,
    turns: ["The pump in /shop/prices.csv costs 35. Make it 39."],
    edit: ["/shop/prices.csv", "35", "39"],
  },
  {
    name: "evicted-log",
    set: "tuning",
    agent: listing("get_log", "Get the server log.", () => "INFO request served", "ERROR code 7319"),
    turns: ["Get the server log. What is the code on its ERROR line?"],
    says: ["7319"],
    after: "eviction",
  },
  {
    name: "evicted-stock",
    set: "held-out",
    agent: listing("list_stock", "List the stock.", (index) => `bolt ${index}: sold out`, "tandem: 862 left"),
    turns: ["List the stock. How many of the tandem are left?"],
    says: ["862"],
    after: "eviction",
  },
  {
    name: "recall-locker",
    set: "tuning",
    agent: forgetful,
    turns: [`My locker number is 4172. ${SMALL_TALK}`, "What is my locker number?"],
    says: ["4172"],
    after: "compaction",
  },
  {
    name: "recall-booking",
    set: "held-out",
    agent: forgetful,
    turns: [`Our train booking has the reference QX58. ${SMALL_TALK}`, "What is our booking reference?"],
    says: ["QX58"],
    after: "compaction",
  },
  {
    name: "count-wheels",
    set: "tuning",
    agent: plain,
    turns: ["A shop has 7 bicycles and 4 tricycles. How many wheels is that in all?"],
    says: ["26"],
  },
  {
    name: "count-change",
    set: "held-out",
    agent: plain,
    turns: ["I buy 3 bells at 12 euros each and pay with 50 euros. How much change do I get?"],
    says: ["14"],
  },
];
