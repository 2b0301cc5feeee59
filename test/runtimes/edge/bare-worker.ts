import { waitUntil } from "cloudflare:workers";
import { memoryStore } from "sele";
import { createHandler } from "sele/http";
import { bearer, shopAgent } from "./agent.ts";

export default { fetch: createHandler(shopAgent(memoryStore(), ""), { authorize: bearer, waitUntil }) };
