// The tools of a made-up climbing shop. What they change is kept in the thread's files, so it forks with the thread.
import { type JsonSchema, type SeleError, type Tool, type ToolContext, tool } from "sele";

export interface Customer {
  id: string;
  name: string;
  email: string;
}

export interface Order {
  id: string;
  customer: string;
  item: string;
  size?: string;
  price: number;
  status: "packing" | "shipped" | "delivered";
}

export interface Product {
  name: string;
  kind: string;
  price: number;
  rating: number;
}

const CUSTOMERS: Customer[] = [
  { id: "C-17", name: "Ingrid Solberg", email: "ingrid@example.com" },
  { id: "C-23", name: "Tomas Vik", email: "tomas@example.com" },
];

const ORDERS: Order[] = [
  { id: "A-1007", customer: "C-17", item: "Skarv 60 m rope", price: 189, status: "delivered" },
  { id: "A-1031", customer: "C-17", item: "Chalk bag", price: 19, status: "shipped" },
  { id: "A-1042", customer: "C-17", item: "Tind harness", size: "S", price: 85, status: "packing" },
  { id: "A-1044", customer: "C-23", item: "Varde helmet", size: "L", price: 74, status: "shipped" },
];

const PRODUCTS: Product[] = [
  { name: "Skarv 60 m", kind: "rope", price: 189, rating: 4.8 },
  { name: "Lomvi 60 m", kind: "rope", price: 139, rating: 4.5 },
  { name: "Teist 50 m", kind: "rope", price: 95, rating: 4.1 },
  { name: "Tind", kind: "harness", price: 85, rating: 4.7 },
  { name: "Varde", kind: "helmet", price: 74, rating: 4.6 },
];

export const text = { type: "string" };

/** Plain JSON Schema keeps the page small. A zod, valibot or arktype schema works in the same place. */
export const fields = (properties: Record<string, JsonSchema> = {}): JsonSchema => ({
  type: "object",
  properties,
  required: Object.keys(properties),
});

/** Leaves out the built-in tools that are not named. */
export function onlyBuiltins(...wanted: string[]): Record<string, false> {
  const all = "ls read_file write_file edit_file delete_file glob grep write_todos task".split(" ");
  return Object.fromEntries(all.filter((name) => !wanted.includes(name)).map((name) => [name, false]));
}

const ORDERS_FILE = "/shop/orders.json";

const readOrders = ({ files }: ToolContext): Promise<Order[]> =>
  files.read(ORDERS_FILE).then(JSON.parse, (error: SeleError) => {
    if (error.code !== "file_not_found") throw error;
    return structuredClone(ORDERS);
  });

export const findCustomer = tool({
  name: "find_customer",
  description: "Find a customer by email address.",
  input: fields({ email: text }),
  idempotent: true,
  readOnly: true,
  run({ email }: { email: string }) {
    const customer = CUSTOMERS.find((each) => each.email === email.trim().toLowerCase());
    if (!customer) throw new Error(`No customer has the address ${email}.`);
    return customer;
  },
});

export const searchOrders = tool({
  name: "search_orders",
  description: "List a customer's orders, with prices in euros. Takes the id that find_customer gives.",
  input: fields({ customer_id: text }),
  idempotent: true,
  readOnly: true,
  async run({ customer_id }: { customer_id: string }, context) {
    return (await readOrders(context)).filter(({ customer }) => customer === customer_id);
  },
});

export const openTicket = tool({
  name: "open_ticket",
  undoable: true,
  description: "Open a support ticket about an order.",
  input: fields({ order_id: text, summary: text }),
  sequential: true,
  async run({ order_id, summary }: { order_id: string; summary: string }, { files }) {
    const id = `T-${301 + (await files.list("/tickets/")).length}`;
    await files.write(`/tickets/${id}.md`, `# ${id}\n\nOrder ${order_id}: ${summary}\n`);
    return { id };
  },
});

export const changeOrder = tool({
  name: "change_order",
  undoable: true,
  description: "Change the size in an order that has not shipped.",
  input: fields({ order_id: text, size: { type: "string", enum: ["XS", "S", "M", "L", "XL"] } }),
  sequential: true,
  async run({ order_id, size }: { order_id: string; size: string }, context) {
    const orders = await readOrders(context);
    const order = orders.find(({ id }) => id === order_id);
    if (!order) throw new Error(`There is no order ${order_id}.`);
    if (order.status !== "packing") throw new Error(`Order ${order_id} is already ${order.status}.`);
    order.size = size;
    await context.files.write(ORDERS_FILE, JSON.stringify(orders, null, 2));
    return order;
  },
});

export const listProducts = tool({
  name: "list_products",
  description: "List the products of one kind, with prices in euros.",
  input: fields({ kind: { type: "string", enum: ["rope", "harness", "helmet"] } }),
  idempotent: true,
  readOnly: true,
  run: ({ kind }: { kind: string }) => PRODUCTS.filter((product) => product.kind === kind),
});

export const deskTools: Tool[] = [findCustomer, searchOrders, openTicket, changeOrder];
