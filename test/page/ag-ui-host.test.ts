// The real AG-UI client against hostAgent, on workerd.
import { HttpAgent } from "@ag-ui/client";
import { connect } from "sele/http";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { scratch } from "../support/project.ts";
import type { Server } from "../support/server.ts";
import { startWorkerd } from "../support/workerd.ts";

const dir = scratch();
let server: Server;
beforeAll(async () => {
  server = await startWorkerd(new URL("./worker.ts", import.meta.url), dir, { AGENT: "AgentObject" });
});
afterAll(() => server.kill());

const tools = [{ name: "locate", description: "Where the user is.", parameters: { type: "object" } }];
const headers = { authorization: "ann" };
const threadOf = (id) => connect(`${server.url}/api`, { headers }).thread(id);

function client(threadId, content, as = headers) {
  const initialMessages = [{ id: "u", role: "user", content }];
  return new HttpAgent({ url: `${server.url}/api/ag-ui`, threadId, headers: as, initialMessages });
}

test("a frontend tool is called and answered, and the turn is edited", async () => {
  const agent = client("a/b", "Where?");
  await agent.runAgent({ tools });
  const [{ id, function: called }] = agent.messages[1].toolCalls;
  expect(called.name).toBe("locate");
  agent.addMessage({ id: "r", role: "tool", toolCallId: id, content: "Oslo" });
  await agent.runAgent({ tools });
  expect(agent.messages.at(-1).content).toBe("You are in Oslo.");

  const stranger = client("a/b", "Mine.", { authorization: "bob" });
  await stranger.runAgent();
  expect(stranger.messages).toHaveLength(2);
  agent.setMessages([{ id: "u", role: "user", content: "this." }]);
  await agent.runAgent({ tools });
  expect((await threadOf("a/b").load()).messages).toHaveLength(2);
  expect(agent.messages.at(-1).content).toMatch(/^Heard/);
});

test("the declared tools outlast a restart, and go with the thread", async () => {
  const keys = async () => (await fetch(`${server.url}/keys`)).json();
  await client("gone", "Where?").runAgent({ tools });
  await server.kill();
  await server.start();
  const thread = threadOf("gone");
  const [{ id }] = (await thread.load()).pending;
  expect((await thread.resume([{ id, action: "answer", value: "Bergen" }])).text).toBe("You are in Bergen.");
  expect(await keys()).toContain("sele-frontend-tools");
  await thread.delete();
  expect(await keys()).toEqual([]);
});

test("closing the connection stops the run", async () => {
  const agent = client("stop", "Wait.");
  await agent.runAgent({}, { onTextMessageContentEvent: () => agent.abortRun() });
  await vi.waitFor(
    async () => expect((await threadOf("stop").load()).result?.reason).toBe("aborted"),
    30_000,
  );
});

test("a stream does not outlast its token", async () => {
  const agent = client("revoked", "Wait.", { authorization: "eve" });
  const onRunErrorEvent = vi.fn();
  const onTextMessageStartEvent = async () => void (await fetch(`${server.url}/revoke`));
  await agent.runAgent({}, { onTextMessageStartEvent, onRunErrorEvent });
  expect(onRunErrorEvent.mock.calls[0][0].event.code).toBe("unauthorized");
});

test.each([
  [401, { threadId: "t" }, {}],
  [400, { threadId: "" }, headers],
  [400, { threadId: "t", runId: "r", messages: 5 }, headers],
])("status %i for a bad request", async (status, body, as) => {
  const init = {
    method: "POST",
    headers: { "content-type": "application/json", ...as },
    body: JSON.stringify(body),
  };
  expect((await fetch(`${server.url}/api/ag-ui`, init)).status).toBe(status);
});
