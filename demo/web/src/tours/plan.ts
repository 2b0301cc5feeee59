import { type ModelRequest, type PlanStep, planExecute, tool } from "sele";
import type { ScriptedReply } from "sele/testing";
import { call, play, promptOf, type Story, think } from "./script.ts";
import { fields, text } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

type Step = Pick<PlanStep, "id" | "task" | "dependsOn">;

const STOCK = {
  Oslo: { rope: 12, harness: 9, helmet: 1 },
  Bergen: { rope: 5, harness: 8, helmet: 20 },
};
const WANTED = ["2 ropes", "6 harnesses", "6 helmets"];
const COURIER = "Book a courier for Friday";

interface Reservation {
  item: keyof typeof STOCK.Oslo;
  count: number;
  warehouse: keyof typeof STOCK;
}

const reserve = tool({
  name: "reserve",
  description: "Reserve stock in a warehouse.",
  input: fields({
    item: { type: "string", enum: Object.keys(STOCK.Oslo) },
    count: { type: "integer", minimum: 1 },
    warehouse: { type: "string", enum: Object.keys(STOCK) },
  }),
  run({ item, count, warehouse }: Reservation) {
    if (count <= STOCK[warehouse][item]) return `Reserved ${count} × ${item} in ${warehouse}.`;
    const other = warehouse === "Oslo" ? "Bergen" : "Oslo";
    throw new Error(`${warehouse} has only ${STOCK[warehouse][item]}. ${other} has ${STOCK[other][item]}.`);
  },
});

const bookCourier = tool({
  name: "book_courier",
  description: "Book a courier to collect what is reserved.",
  input: fields({ day: text }),
  run: ({ day }: { day: string }) => `A courier is booked for ${day}.`,
});

/** Reservations can run side by side. The courier waits for them all. */
function planOf(tasks: string[], firstId = 1): string {
  const steps: Step[] = tasks.map((task, index) => ({ id: `${firstId + index}`, task, dependsOn: [] }));
  const courier = steps.find(({ task }) => /courier/i.test(task));
  if (courier) courier.dependsOn = steps.filter((step) => step !== courier).map(({ id }) => id);
  return JSON.stringify({ steps });
}

/** The steps that a prompt reports on. */
const reportIn = (prompt: string) =>
  Array.from(
    prompt.matchAll(/^- Step (\S+) \((.+?)\): (.*)(?:\n {2}(.*))?/gm),
    ([, id, status, task = "", result = ""]) => ({
      id: Number(id) || 0,
      status,
      task,
      result: result.replace(/^REPLAN: /, ""),
    }),
  );

function planner(prompt: string): ScriptedReply {
  const past = reportIn(prompt);
  if (past.length === 0) {
    const refused = prompt.includes("turned down");
    const tasks = WANTED.map((goods) => `Reserve ${goods} in ${refused ? "Bergen" : "Oslo"}`);
    const reasoning = refused
      ? "You turned that down. A script cannot read why, and has only one other idea: take it all from Bergen."
      : "The three reservations do not depend on each other. The courier needs all of them.";
    return { reasoning, text: planOf([...tasks, COURIER]) };
  }
  const remaining = past.flatMap(({ status, task, result }, index) => {
    // The report has the steps of every earlier plan, and a later step may have taken this one's place.
    const isReplaced = past.slice(index + 1).some((later) => subjectOf(later.task) === subjectOf(task));
    if (status === "done" || isReplaced) return [];
    if (status === "not run") return task;
    const [, other = "", stock] = /\. (\w+) has (\d+)\./.exec(result) ?? [];
    return Number(/\d+/.exec(task)?.[0]) <= Number(stock) ? task.replace(/Oslo|Bergen/i, other) : [];
  });
  return {
    reasoning: "What is done can stay. I will plan only the rest, from a warehouse that has the stock.",
    text: planOf([...new Set(remaining)], Math.max(...past.map(({ id }) => id)) + 1),
  };
}

// A step is followed only if all of it is understood, since a word such as "not" changes everything.
const RESERVE = /^Reserve (\d+) (rope|harness|helmet)(?:e?s)? (?:in|from) (Oslo|Bergen)\.?$/i;
const BOOK = /^Book (?:a|the) courier (?:for|on) ((?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\.?$/i;

/** The goods or the courier that a step is about. */
const subjectOf = (task: string): string =>
  RESERVE.exec(task.trim())?.[2]?.toLowerCase() ?? (BOOK.test(task.trim()) ? "courier" : task);

function* executor(task: string): Story {
  const [, count, item = "", place = ""] = RESERVE.exec(task.trim()) ?? [];
  const day = BOOK.exec(task.trim())?.[1];
  if (!count && !day) return "REPLAN: The script cannot follow this step. A real model could try.";
  const warehouse = /Oslo/i.test(place) ? "Oslo" : "Bergen";
  const { text, failed } = yield day
    ? think("Nothing is left to wait for.", call("book_courier", { day }))
    : think(
        `I will ask ${warehouse}.`,
        call("reserve", { item: item.toLowerCase(), count: Number(count), warehouse }),
      );
  return failed ? `REPLAN: ${text}` : text;
}

function script(request: ModelRequest): ScriptedReply {
  const prompt = promptOf(request);
  if (request.output) return planner(prompt);
  if (request.tools.length) return play(executor(prompt.split("Your step: ").at(-1) ?? ""), request);
  const past = reportIn(prompt);
  const done = past.filter(({ status }) => status === "done").map(({ result }) => `- ${result}`);
  const failed = past
    .filter(({ status }) => status === "failed")
    .map(({ task, result }) => `\n\n“${task}” failed: ${result}`);
  return `**Here is what was done.**\n\n${done.join("\n") || "Nothing."}${failed.join("")}`;
}

const options: Options = {
  system: "You run logistics for a climbing shop.",
  tools: [reserve, bookCourier],
  builtins: false,
  strategy: planExecute({ checkpoint: true }),
};

export const plan: TourContent = {
  source: "plan.ts",
  prompt:
    "A climbing club needs 2 ropes, 6 harnesses and 6 helmets. Reserve them, in Oslo if you can, and book a courier for Friday.",
  hint: "Edit the plan first: change a number, the warehouse or the day, or remove a step.",
  examples: { plan: { task: ["Reserve 1 rope in Bergen", "Book a courier for Monday"] } },
  options,
  script,
};
