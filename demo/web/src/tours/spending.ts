// One question that the script can answer under several strategies. It is the ReWOO tour, and the comparison's task.
import { type ModelRequest, rewoo } from "sele";
import type { ScriptedReply } from "sele/testing";
import { call, play, promptOf, type Story, think, transcriptOf } from "./script.ts";
import { type Customer, findCustomer, type Order, searchOrders } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

const EMAILS = ["ingrid@example.com", "tomas@example.com"];

/** The answer, from whichever customers and orders have come into view. */
function answerFrom(text: string): string {
  const records = [...new Set(text.match(/\{"id":"[AC]-[^{}]*\}/g))].map((json) => JSON.parse(json));
  const totals = records
    .filter((record): record is Customer => "email" in record)
    .map(({ id, name }) => {
      const orders: Order[] = records.filter(({ customer }) => customer === id);
      return { name, orders: orders.length, spent: orders.reduce((sum, { price }) => sum + price, 0) };
    })
    .sort((a, b) => b.spent - a.spent);
  const [first, second] = totals;
  if (!first || !second) return "I cannot tell: without tools I have no way to see their orders.";
  return `**${first.name}** has spent €${first.spent - second.spent} more: €${first.spent}, against €${second.spent} for ${second.name}.`;
}

function* lookUp(emails: string[]): Generator<ScriptedReply, string, { text: string; value: unknown }> {
  let evidence = "";
  for (const email of emails) {
    const customer = yield think(`Who is ${email}?`, call("find_customer", { email }));
    const orders = yield think(
      "Now the orders.",
      call("search_orders", { customer_id: (customer.value as Customer).id }),
    );
    evidence += `${customer.text} ${orders.text} `;
  }
  return evidence;
}

function* stepByStep(): Story {
  return answerFrom(yield* lookUp(EMAILS));
}

const callPlan = EMAILS.flatMap((email, index) => [
  { id: `#E${index + 1}`, tool: "find_customer", input: { email } },
  { id: `#E${index + 3}`, tool: "search_orders", input: { customer_id: `#E${index + 1}.id` } },
]).sort((a, b) => a.id.localeCompare(b.id));

const taskPlan = EMAILS.map((email, index) => ({
  id: `${index + 1}`,
  task: `Get the orders of ${email}`,
  dependsOn: [],
}));

function script(request: ModelRequest): ScriptedReply {
  const prompt = promptOf(request);
  const shape = JSON.stringify(request.output ?? "");
  const answer = answerFrom(transcriptOf(request));
  if (shape.includes('"tool"')) {
    const reasoning =
      "I can plan every call without seeing a result: variables stand for what I do not know yet.";
    return { reasoning, text: JSON.stringify({ steps: callPlan }) };
  }
  if (shape.includes('"spentMore"')) {
    // The comparison asks what an answer says, and this script knows the form of its own.
    const [, spentMore = "not said", euros = 0] = /\*\*(\w+) \w+\*\* has spent €(\d+)/.exec(prompt) ?? [];
    return JSON.stringify({ spentMore, byEuros: Number(euros) });
  }
  if (shape.includes('"dependsOn"')) return JSON.stringify({ steps: taskPlan });
  if (shape.includes('"passed"')) {
    const passed = prompt.includes(answer);
    return JSON.stringify({
      feedback: passed ? "The totals match the orders." : "The totals are wrong.",
      passed,
      score: passed ? 10 : 0,
    });
  }
  if (request.tools.length === 0) return answer;
  const step = prompt.split("Your step: ")[1];
  return play(step ? lookUp(EMAILS.filter((email) => step.includes(email))) : stepByStep(), request);
}

const options: Options = {
  system: "You answer questions about a climbing shop.",
  tools: [findCustomer, searchOrders],
  builtins: false,
  strategy: rewoo(),
};

export const spending: TourContent = {
  source: "spending.ts",
  prompt: `Who has spent more with us, ${EMAILS.join(" or ")}, and by how much?`,
  hint: "Open a step to see its variable filled in. No model is called between the steps.",
  options,
  script,
};
