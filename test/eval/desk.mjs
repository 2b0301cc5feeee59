// The tools of a bike shop, as plain definitions that each library wraps in its own way.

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

export function find(table, kind, id) {
  if (!Object.hasOwn(table, id)) throw new Error(`There is no ${kind} ${id}.`);
  return table[id];
}

/** Three tools for support. Each refund is pushed to `effects`. */
export const desk = (effects) => [
  {
    name: "get_order",
    description: "Look up an order's customer id, item, price and status.",
    input: z.object({ order_id: z.string() }),
    run: ({ order_id }) => find(ORDERS, "order", order_id),
  },
  {
    name: "get_customer",
    description: "Look up a customer's email and city.",
    input: z.object({ customer_id: z.string() }),
    run: ({ customer_id }) => find(CUSTOMERS, "customer", customer_id),
  },
  {
    name: "refund",
    description: "Pay an amount back on an order.",
    input: z.object({ order_id: z.string(), amount: z.number() }),
    run({ order_id, amount }) {
      find(ORDERS, "order", order_id);
      effects.push(`refund ${order_id} ${amount}`);
      return "Refunded.";
    },
  },
];

const lookUp = (name, description, key, table) => ({
  name,
  description,
  input: z.object({ [key]: z.string() }),
  run: (input) => find(table, key, input[key].toLowerCase()),
});

/** Tools that Sele keeps behind `toolSearch`, and that deepagents, which has no search, lists with the others. */
export const CATALOGUE = [
  lookUp("track_parcel", "Find where a parcel is.", "parcel", { p40: "At the depot in Molde" }),
  lookUp("get_opening_hours", "The hours at which a branch is open.", "branch", { alta: "10 to 16" }),
  lookUp("get_repair_status", "How far a repair has come.", "ticket", { t5: "Waiting for spokes" }),
  lookUp("get_voucher_balance", "What is left on a gift voucher.", "voucher", { v88: "137 euros" }),
  lookUp("get_supplier", "Who supplies an item.", "item", { lamp: "Lysverk" }),
  lookUp("get_rental_rate", "The price of renting a kind of bike for a day.", "kind", { cargo: "45 euros" }),
  lookUp("get_shift", "Who works on a weekday.", "day", { monday: "The morning team" }),
  lookUp("get_shelf", "The shelf on which an item is kept.", "item", { bell: "Shelf 14" }),
];
