import { call, type Outcome, play, type Story, think, todos } from "./script.ts";
import { type Customer, deskTools, type Order, onlyBuiltins } from "./shop.ts";
import type { Tour } from "./tour.ts";

const LOG = "/cases/log.txt";
const TASKS = ["Find the customer and the order", "Open a ticket", "Change the size", "Update the case log"];

/** Why a call did not go through, as the end of a sentence. */
function why({ text }: Outcome): string {
  const rejection = /^The user rejected this call\. ?(.*)/s.exec(text);
  if (!rejection) return text.replace(/\.$/, "");
  return rejection[1] ? `you said “${rejection[1]}”` : "you rejected it";
}

function* story(): Story {
  const found = yield think(
    "I have an email address, so I can start with the customer record.",
    call("find_customer", { email: "ingrid@example.com" }),
    todos(TASKS, 0),
  );
  const customer = found.value as Customer;
  const orders = yield think(
    `${customer.name} is customer ${customer.id}. Which of her orders is the harness?`,
    call("search_orders", { customer_id: customer.id }),
  );
  const order = (orders.value as Order[] | undefined)?.find(({ item }) => item.includes("harness"));
  if (!order) return `I found no harness among the orders of ${customer.name}.`;

  const opened = yield think(
    `${order.id} has size ${order.size} and is still ${order.status}, so there is time. A ticket comes first.`,
    call("open_ticket", { order_id: order.id, summary: `Ordered size ${order.size}, needs M.` }),
    todos(TASKS, 1),
  );
  const ticket = (opened.value as { id: string } | undefined)?.id ?? "(none)";
  const change = yield think(
    "Now the change itself. It touches a live order, so a person has to approve it.",
    call("change_order", { order_id: order.id, size: "M" }),
    todos(TASKS, 2),
  );
  const size = change.failed ? order.size : (change.value as Order).size;
  const outcome = change.failed ? `stays at size ${size}: ${why(change)}` : `is now size ${size}`;

  const tasks = change.failed ? TASKS.with(2, "Leave the size as it is") : TASKS;
  const reaction =
    size === "M" ? "That went through." : `You chose ${size} rather than M, so I will record that.`;
  const edit = yield think(
    change.failed ? `The order ${outcome}. The log should say so.` : `${reaction} The case log is next.`,
    call("edit_file", {
      file_path: LOG,
      old_string: "Ingrid Solberg: wrong harness size, not yet handled",
      new_string: `${customer.name}: ticket ${ticket}, order ${order.id} ${outcome}`,
    }),
    todos(tasks, 3),
  );
  yield think("That is everything.", todos(tasks, 4));

  return `**${customer.name}'s ${order.item} ${outcome}.**

| Step | Outcome |
|---|---|
| Ticket | ${ticket} opened |
| Order ${order.id} | ${change.failed ? "Unchanged" : `Size ${order.size} → ${size}`} |
| Case log | ${edit.failed ? `Unchanged: ${why(edit)}` : `Updated in \`${LOG}\``} |`;
}

export const support: Tour = {
  id: "support",
  title: "Support desk",
  label: "ReAct",
  blurb: "Looks up a customer, opens a ticket, and asks you before it changes an order.",
  prompt: `ingrid@example.com ordered a harness in the wrong size and needs M. Open a ticket, fix the order and update ${LOG}.`,
  hint: "When it asks for approval, try editing the size or rejecting the change.",
  files: {
    [LOG]:
      "Tomas Vik: asked when his helmet ships, answered\nIngrid Solberg: wrong harness size, not yet handled\n",
  },
  options: {
    system: "You handle support for a climbing shop.",
    tools: deskTools,
    builtins: onlyBuiltins("read_file", "edit_file", "write_todos"),
    interruptOn: { change_order: true, edit_file: true },
  },
  script: (request) => play(story(), request),
};
