// Two tools that take their time in the background. A sleep is stored in the journal, so it holds no timer to lose.
import { type ModelRequest, tool } from "sele";
import type { ScriptedReply } from "sele/testing";
import { call, play, promptOf, type Story, think } from "./script.ts";
import { fields, listProducts, type Product, text } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

const TASK =
  "Ask the supplier when Skarv ropes are back in stock, and remind me in 30 seconds to call Ingrid.";
const ASIDE = "Meanwhile, which rope is the cheapest?";

const askSupplier = tool({
  name: "ask_supplier",
  description: "Ask the supplier when a product is back in stock. The answer takes a while.",
  input: fields({ product: text }),
  readOnly: true,
  background: true,
  async steps({ product }: { product: string }, scope) {
    await scope.sleep(15_000);
    return `The supplier says: 40 of “${product}” will ship on Thursday.`;
  },
});

const remind = tool({
  name: "remind",
  description: "Get a note back after some seconds.",
  input: fields({ note: text, seconds: { type: "integer", minimum: 1 } }),
  undoable: true,
  background: true,
  async steps({ note, seconds }: { note: string; seconds: number }, scope) {
    await scope.sleep(seconds * 1000);
    return `Reminder: ${note}`;
  },
});

function* startBoth(): Story {
  yield think(
    "Both take a while, and neither needs me to wait.",
    call("ask_supplier", { product: "Skarv 60 m" }),
    call("remind", { note: "call Ingrid.", seconds: 30 }),
  );
  return "I have asked the supplier and set the reminder. We can talk about something else meanwhile.";
}

function* cheapestRope(): Story {
  const ropes = yield think("The jobs go on while I look.", call("list_products", { kind: "rope" }));
  const [cheapest] = (ropes.value as Product[]).toSorted((a, b) => a.price - b.price);
  return `The **${cheapest?.name}**, at €${cheapest?.price}.`;
}

function script(request: ModelRequest): ScriptedReply {
  const prompt = promptOf(request);
  if (prompt === TASK) return play(startBoth(), request);
  if (prompt === ASIDE) return play(cheapestRope(), request);
  const outcome = /(The supplier says|Reminder): .*/.exec(prompt)?.[0];
  return outcome ? `**${outcome}**` : new Error("A script cannot answer that.");
}

const options: Options = {
  system: "You help the staff of a climbing shop. When a background job reports, tell the user.",
  tools: [askSupplier, remind, listProducts],
  builtins: false,
};

export const waiting: TourContent = {
  source: "waiting.ts",
  prompt: TASK,
  hint: "Ask something else, or reload the page, while the jobs wait. The supplier is a pretend one.",
  aside: ASIDE,
  invitesReload: true,
  options,
  script,
};
