// Responses that go on for long do not outlast their token. Cloudflare's are in test/runtimes/edge/revoked.test.ts.
import { HttpAgent } from "@ag-ui/client";
import { createAgent } from "sele";
import { agUiHandler } from "sele/ag-ui";
import { scriptedModel } from "sele/testing";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { call, calls, collect, gate, simple } from "../support/kit.ts";
import { bearer, serve } from "./wire.ts";

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());
const skip = (ms: number) => vi.setSystemTime(Date.now() + ms);
const textsOf = (response: Response) => response.body.pipeThrough(new TextDecoderStream());

const down = new Error("The session service is down.");

test.each([
  ["refuses", () => undefined, []],
  ["names another owner", () => ({ owner: "bob" }), []],
  ["throws", () => Promise.reject(down), [down]],
])("an event stream ends with nothing more once authorize %s", async (_, later, reported) => {
  const authorize = vi.fn(bearer);
  const { agent, send, errors } = serve(() => "Ok.", {}, { authorize });
  const thread = agent.thread("t", { owner: "ann" });
  await thread.run("Before.");
  const heard = collect(textsOf(await send("GET", "/threads/t/events")));
  await thread.load();
  authorize.mockImplementation(later);
  skip(30_000);
  await thread.run("After.");
  const text = (await heard).join("");
  expect([text.includes("Before."), text.includes("After."), errors]).toEqual([true, false, reported]);
});

test("a good token is asked about once in 30 seconds of sending, and not while the thread is idle", async () => {
  const authorize = vi.fn(bearer);
  const { agent, client, line } = serve(() => "Ok.", {}, { authorize });
  const remote = client().thread("t");
  onTestFinished(remote.subscribe(() => {}));
  await vi.waitFor(() => expect(remote.state.status).toBe("idle"));
  for (const [idle, asked] of [
    [0, 1],
    [30_000, 2],
    [3_600_000, 3],
    [1000, 3],
  ]) {
    skip(idle);
    const { runId } = await agent.thread("t", { owner: "ann" }).run("Go.");
    await vi.waitFor(() => expect(remote.state.result?.runId).toBe(runId));
    expect(authorize).toHaveBeenCalledTimes(asked);
  }
  expect(line.requests).toEqual(["GET /threads/t/events"]);
});

test("a client whose token expires in mid-run goes on with its next one, and misses nothing", async () => {
  let token = "first";
  const renew = simple("renew", () => {
    token = "second";
    skip(30_000);
    return "Renewed.";
  });
  const authorize = (request) => bearer(request) === token && "ann";
  const { agent, client } = serve([calls(call("renew")), "Done."], { tools: [renew] }, { authorize });
  const thread = client("ann", { headers: () => ({ authorization: `Bearer ${token}` }) }).thread("t");
  expect((await thread.run("Go.")).text).toBe("Done.");
  expect(thread.state.events).toEqual((await agent.thread("t", { owner: "ann" }).load()).events);
});

test("an export in parts ends with an error", async () => {
  const authorize = vi.fn(bearer);
  const { agent, send } = serve([], {}, { authorize });
  const { files } = agent.thread("t", { owner: "ann" });
  for (const name of "abcdef") await files.write(`/${name}`, name.repeat(1_100_000));
  const response = await send("GET", "/threads/t/export?parts=true");
  authorize.mockReturnValue(undefined);
  skip(30_000);
  const lines = (await response.text()).trim().split("\n");
  expect(JSON.parse(lines.at(-1))).toMatchObject({ error: { code: "unauthorized" } });
  expect(lines.some((line) => line.includes("ffffffff"))).toBe(false);
});

test.each([
  [true, { type: "RUN_FINISHED" }],
  [false, { type: "RUN_ERROR", code: "unauthorized" }],
])("an AG-UI run goes on, and its stream only if the token is still good: %s", async (isGood, ending) => {
  const { opened, open } = gate();
  const model = scriptedModel([calls(call("look_up")), "Done."]);
  const agent = createAgent({ model, tools: [simple("look_up", () => opened.then(() => "The secret."))] });
  let valid = true;
  const handler = agUiHandler(agent, {
    authorize: async (request) => valid && (await request.clone().json()).threadId === "t" && "ann",
  });
  const fetch = (url, init) => handler(new Request(url, init));
  const events = [];
  function onEvent({ event }) {
    events.push(event);
    if (event.type !== "TOOL_CALL_END") return;
    valid = isGood;
    skip(30_000);
    open();
  }
  const initialMessages = [{ id: "1", role: "user" as const, content: "Go." }];
  await new HttpAgent({ url: "http://agent.test", threadId: "t", fetch, initialMessages }).runAgent(
    {},
    { onEvent },
  );
  expect(events.at(-1)).toMatchObject(ending);
  expect(JSON.stringify(events).includes("The secret.")).toBe(isGood);
  await vi.waitFor(async () =>
    expect((await agent.thread("t", { owner: "ann" }).load()).status).toBe("done"),
  );
});
