// A server for sql.mjs. Each piece of its scripted reply is the time at which it was written.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { createHandler } from "../../dist/entries/http.js";
import { postgresStore } from "../../dist/entries/sql.js";
import { createAgent } from "../../dist/index.js";
import { serveInstance } from "../support/instance.mjs";

const model = {
  id: "scripted",
  async generate(_, onDelta) {
    let text = "";
    for (let piece = 0; piece < 50; piece++) {
      const now = `${Date.now()} `;
      text += now;
      onDelta({ type: "text", text: now });
      await sleep(20);
    }
    return { content: [{ type: "text", text }], stop: "end" };
  },
};

const store = postgresStore(new pg.Pool({ connectionString: process.argv[2] }));
serveInstance(createHandler(createAgent({ model, store }), { authorize: () => "ada" }));
