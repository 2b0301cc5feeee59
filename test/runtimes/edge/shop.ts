import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { connect } from "sele/http";

/** The outside world: it records every effect, and holds those of the threads in `holding`. */
export async function openShop() {
  const effects = [];
  const holding = new Set<string>();
  const held = new Map<string, () => void>();
  const server = createServer(async (request, response) => {
    const effect = await json(request);
    effects.push(effect);
    const answer = () => response.end(`${effect.name} ok`);
    if (holding.has(`${effect.threadId} ${effect.name}`)) held.set(effect.threadId, answer);
    else answer();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    holding,
    release: (threadId: string) => held.get(threadId)(),
    of: (threadId: string) => effects.filter((effect) => effect.threadId === threadId),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The input that has the scripted model make these calls, one after another. */
export const plan = (...calls) => JSON.stringify(calls.map((call) => [call].flat()));

export const as = (owner: string) => ({ authorization: `Bearer ${encodeURIComponent(owner)}` });

export const clientOf = ({ url }, owner = "ann") => connect(url, { headers: as(owner) });
