// The route that a payment provider calls. Clients cannot signal, so this is the only way to say that an invoice is paid.

import type { Agent } from "sele";
import { bears, OWNER, type Tokens } from "./owner.ts";

export const isWebhook = ({ method, url }: Request): boolean =>
  method === "POST" && new URL(url).pathname === "/paid";

export async function webhook(request: Request, agent: Agent, { WEBHOOK_TOKEN }: Tokens): Promise<Response> {
  if (!(await bears(request, WEBHOOK_TOKEN))) return new Response("The token was refused.", { status: 401 });
  const { id, thread, invoice } = ((await request.json().catch(() => null)) ?? {}) as Record<string, string>;
  if (![id, thread, invoice].every((field) => typeof field === "string" && /^[\w-]{1,100}$/.test(field)))
    return new Response("Send JSON with an id, a thread and an invoice: letters, digits, _ and -.", {
      status: 400,
    });
  const waiting = agent.thread(thread as string, { owner: OWNER, turns: 0 });
  // A signal would bring an unknown thread into being.
  if ((await waiting.load()).status === "idle")
    return new Response("There is no such thread.", { status: 404 });
  // A provider may send one event twice. The thread drops a signal whose id it has had.
  await waiting.signal(`paid:${invoice}`, "It is paid.", { id });
  return new Response(null, { status: 204 });
}
