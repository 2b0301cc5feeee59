// What `recorder()` keeps holds the prompt, so a client gets it only if the server says so.
import { createAgent, SeleError } from "sele";
import { agUiHandler } from "sele/ag-ui";
import { createHandler } from "sele/http";
import { recorder } from "sele/plugins";
import { requestAt, scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { lastText } from "../support/kit.ts";

const SECRET = "The margin is 40%.";

function serve(options = {}) {
  const model = scriptedModel((request) =>
    lastText(request) === "Fail." ? new SeleError("model_auth", "Key sk-1.") : "Hello.",
  );
  const agent = createAgent({
    model,
    system: ({ context }) => `${SECRET} ${context}`,
    compaction: { summarizeAt: 1, keepMessages: 1, prompt: SECRET },
    plugins: [recorder()],
  });
  let requests = 0;
  // Each run has another prompt, so each stores one.
  const authorize = ({ headers }) => ({
    owner: "ann",
    context: ++requests,
    roles: [headers.get("x-role") ?? ""],
  });
  const handler = createHandler(agent, { authorize, onError() {}, ...options });
  const send = (path, body?, headers = {}) =>
    handler(
      new Request(
        `http://agent/threads/${path}`,
        body
          ? {
              method: "POST",
              body: JSON.stringify(body),
              headers: { "content-type": "application/json", ...headers },
            }
          : { headers },
      ),
    );
  return { agent, authorize, send };
}

test("no route gives a client a recorded request", async () => {
  const { agent, authorize, send } = serve();
  const heard = [];
  for (const input of ["One.", "Two.", "Fail."]) heard.push(await (await send("t/run", { input })).text());
  await send("t/fork", { id: "fork" });
  for (const id of ["t", "fork"])
    for (const path of [
      "",
      "?turns=1",
      "/status",
      "/events?follow=false",
      "/events?follow=false&turns=1",
      "/export",
      "/export?parts=true",
      "/files",
    ]) {
      const response = await send(id + path);
      expect(response.status, path).toBe(200);
      heard.push(await response.text());
    }
  const input = { threadId: "t", runId: "r", messages: [{ id: "m", role: "user", content: "Three." }] };
  const init = {
    method: "POST",
    body: JSON.stringify(input),
    headers: { "content-type": "application/json" },
  };
  const agUi = await (await agUiHandler(agent, { authorize })(new Request("http://agent", init))).text();
  expect(agUi).toContain("RUN_FINISHED");

  const { events } = await agent.thread("t", { owner: "ann" }).export();
  expect(new Set(events.flatMap(({ type, request }) => (request ? type : [])))).toEqual(
    new Set(["reply", "compaction", "no_reply"]),
  );
  const all = [agUi, ...heard].join("\n");
  expect(all).toContain('"type":"no_reply"');
  expect(all).not.toMatch(/margin|"request"/);
});

test.each(["/export", "/export?parts=true"])(
  "allowInspection gives %s whole to those whom it names",
  async (path) => {
    const { send } = serve({ allowInspection: async ({ roles }) => roles.includes("developer") });
    await send("t/run", { input: "Fail." });
    expect(await (await send(`t${path}`)).text()).not.toMatch(/margin|sk-1/);
    const whole = await (await send(`t${path}`, undefined, { "x-role": "developer" })).text();
    expect(whole).toContain("sk-1");
    expect((await requestAt(whole, 3)).system).toContain(SECRET);
  },
);

test("a client's import cannot plant the parts of later requests", async () => {
  const { agent, send } = serve({ allowImport: true, allowInspection: true });
  await send("t/run", { input: "One." });
  expect((await send("copy/import", await (await send("t/export")).json())).status).toBe(201);
  expect(JSON.stringify(await agent.thread("copy", { owner: "ann" }).export())).not.toContain('"request"');
});
