import { tool } from "sele";
import * as z from "zod";

const ORDERS = {
  A12: { customer_id: "C7", item: "helmet", price: 64, status: "shipped" },
  A31: { customer_id: "C2", item: "saddle", price: 47, status: "delayed" },
  A58: { customer_id: "C9", item: "lamp", price: 23, status: "cancelled" },
};
const CUSTOMERS = {
  C2: { email: "kv22@example.com", city: "Bodo" },
  C7: { email: "rs71@example.com", city: "Narvik" },
  C9: { email: "mt93@example.com", city: "Alta" },
};

function find(table, kind, id) {
  if (!Object.hasOwn(table, id)) throw new Error(`There is no ${kind} ${id}.`);
  return table[id];
}

/** The options of a support agent with three tools. Each refund is pushed to `effects`. */
export const desk = (effects) => ({
  system: "You handle support for a bike shop.",
  builtins: false,
  tools: [
    tool({
      name: "get_order",
      description: "Look up an order's customer id, item, price and status.",
      input: z.object({ order_id: z.string() }),
      run: ({ order_id }) => find(ORDERS, "order", order_id),
    }),
    tool({
      name: "get_customer",
      description: "Look up a customer's email and city.",
      input: z.object({ customer_id: z.string() }),
      run: ({ customer_id }) => find(CUSTOMERS, "customer", customer_id),
    }),
    tool({
      name: "refund",
      description: "Pay an amount back on an order.",
      input: z.object({ order_id: z.string(), amount: z.number() }),
      run({ order_id, amount }) {
        find(ORDERS, "order", order_id);
        effects.push(`refund ${order_id} ${amount}`);
        return "Refunded.";
      },
    }),
  ],
});
