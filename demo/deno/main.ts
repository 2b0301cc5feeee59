import { denoKvStore, resumeInterrupted } from "sele/deno";
import { createHandler } from "sele/http";
import { supportAgent } from "../worker/agent.ts";
import { ownerOf } from "../worker/owner.ts";

// Without a path, this is Deno Deploy's database, or a local one that Deno keeps for this project.
const store = denoKvStore(await Deno.openKv(Deno.env.get("KV_PATH")));
const agent = supportAgent(store, Deno.env.get("ANTHROPIC_API_KEY"));
resumeInterrupted(agent, store);

Deno.serve(
  createHandler(agent, {
    authorize: (request) => ownerOf(request, Deno.env.get("TOKEN")),
    // The demo page, as `npm start` serves it. Name your own page's origin here.
    cors: { origin: ["http://localhost:5173", "http://127.0.0.1:5173"] },
  }),
);
