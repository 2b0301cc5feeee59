import type { Script } from "sele/testing";
import { call, type Outcome, play, type Story, think, todos } from "./script.ts";
import { type Customer, deskTools, type Order, onlyBuiltins } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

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
  // The visitor's edit may have named another order.
  const changed = !change.failed && (change.value as Order).id === order.id;
  const size = changed ? (change.value as Order).size : order.size;
  const outcome = changed ? `is now size ${size}` : `stays at size ${size}: ${why(change)}`;

  const undone = changed ? [] : [2];
  const reaction =
    size === "M" ? "That went through." : `You chose ${size} rather than M, so I will record that.`;
  const edit = yield think(
    changed ? `${reaction} The case log is next.` : `The order ${outcome}. The log should say so.`,
    call("edit_file", {
      file_path: LOG,
      old_string: "Ingrid Solberg: wrong harness size, not yet handled",
      new_string: `${customer.name}: ticket ${ticket}, order ${order.id} ${outcome}`,
    }),
    todos(TASKS, 3, undone),
  );
  if (edit.failed) undone.push(3);
  yield think(undone.length ? "The rest stays undone." : "That is everything.", todos(TASKS, 4, undone));

  return `**${customer.name}'s ${order.item} ${outcome}.**

| Step | Outcome |
|---|---|
| Ticket | ${ticket} opened |
| Order ${order.id} | ${changed ? `Size ${order.size} → ${size}` : "Unchanged"} |
| Case log | ${edit.failed ? `Unchanged: ${why(edit)}` : `Updated in \`${LOG}\``} |`;
}

const script: Script = (request) => play(story(), request);

const options: Options = {
  system: "You handle support for a climbing shop.",
  tools: deskTools,
  builtins: onlyBuiltins("read_file", "edit_file", "write_todos"),
  interruptOn: { change_order: true, edit_file: true },
};

export const support: TourContent = {
  source: "support.ts",
  prompt: `ingrid@example.com ordered a harness in the wrong size and needs M. Open a ticket, fix the order and update ${LOG}.`,
  hint: "When it asks for approval, try editing the size or rejecting the change.",
  files: {
    [LOG]:
      "Tomas Vik: asked when his helmet ships, answered\nIngrid Solberg: wrong harness size, not yet handled\n",
  },
  options,
  script,
};
