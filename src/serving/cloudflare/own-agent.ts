// The agent that `host.connect` gives the Worker's own code: a client of the objects that they trust.

import { demandInput } from "../../kernel/base/checks.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Caller } from "../http/authorize.ts";
import { connect } from "../http/connect.ts";
import { readAnswer, Transport } from "../http/transport.ts";
import type { Asker } from "./passing-on.ts";

export function ownAgent(
  caller: Caller,
  basePath: string | undefined,
  route: (request: Request, asker: Asker) => Promise<Response>,
): Agent {
  const url = `https://agent${`/${basePath ?? ""}`.replace(/\/+/g, "/")}`;
  const optionsFor = (who: Caller) => ({
    fetch: (to: string, init: RequestInit) => route(new Request(to, init), { ...who, trusted: true }),
  });
  const agent = connect(url, optionsFor(caller));

  /** Each thread is deleted by its own object. The owner's goes last, since its listing is how the rest is found. */
  async function erase(owner: string): Promise<void> {
    demandInput(typeof owner === "string" && owner, "erase takes the owner, as text that is not empty.");
    const options = optionsFor({ owner });
    const theirs = connect(url, options);
    let cursor: string | undefined;
    do {
      const page = await theirs.threads({ cursor });
      await Promise.all(page.threads.map(({ id }) => theirs.thread(id).delete()));
      cursor = page.cursor;
    } while (cursor);
    const transport = new Transport(url, options);
    await transport.retry(() => transport.send("/threads", { method: "DELETE" }, readAnswer));
  }

  return {
    ...agent,
    thread(id, { actor = caller.actor, roles = caller.roles, turns } = {}) {
      const isSame = actor === caller.actor && roles === caller.roles;
      return (isSame ? agent : connect(url, optionsFor({ ...caller, actor, roles }))).thread(id, { turns });
    },
    erase,
  };
}
