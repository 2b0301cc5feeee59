// On Cloudflare, neither a stream nor a socket outlasts its token, also through a hibernation.
import { once } from "node:events";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

const WebSocket = createRequire(createRequire(import.meta.url).resolve("miniflare"))("ws");
const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });
const dir = scratch();

test("a revoked token's reader is cut off before the next message, and a good one's is not", async () => {
  const server = await startWorkerd(new URL("revoking-worker.ts", import.meta.url), dir, {
    AGENT: "AgentObject",
  });
  onTestFinished(server.kill);
  const url = `${server.url}/threads/t`;
  const revoke = async (token) => (await fetch(`${server.url}/revoke/${token}`)).json();
  const headers = { token: "writer", "content-type": "application/json" };
  const say = (input) => fetch(`${url}/run`, { method: "POST", headers, body: JSON.stringify({ input }) });

  async function stream(headers) {
    const reader = { text: "", ended: false };
    const { body } = await fetch(`${url}/events?socket=true`, { headers });
    const write = (text) => {
      reader.text += text;
    };
    const close = () => {
      reader.ended = true;
    };
    body.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write, close })).catch(close);
    await soon(() => expect(reader.text).toContain("ticket"));
    return reader;
  }
  async function socket(offered) {
    const reader = { text: "", ended: false };
    const line = new WebSocket(`${url.replace("http", "ws")}/events`, [
      "sele",
      /"ticket":"(.+?)"/.exec(offered.text)[1],
    ]);
    line.on("message", (data) => (reader.text += data));
    line.on("close", () => (reader.ended = true));
    await once(line, "open");
    line.send("0");
    await soon(() => expect(reader.text || reader.ended).toBeTruthy());
    return reader;
  }
  const heard = (reader) => [reader.text.match(/Secret \d/g)?.at(-1), reader.ended];

  await say("Secret 1");
  const [byStream, kept, lateTicket] = await Promise.all(
    ["a", "good", "a"].map((token) => stream({ token })),
  );
  const [awake, asleep] = await Promise.all(["a", "b"].map((token) => stream({ token }).then(socket)));
  await revoke("a");
  expect(heard(await socket(lateTicket))).toEqual([undefined, true]);
  await say("Secret 2");
  await soon(() =>
    expect([byStream, awake, kept, asleep].map(heard)).toEqual([
      ["Secret 1", true],
      ["Secret 1", true],
      ["Secret 2", false],
      ["Secret 2", false],
    ]),
  );

  const good = await socket(kept);
  const tooLargeToKeep = await socket(await stream({ token: "good", cookie: "c".repeat(20_000) }));
  // An idle object hibernates after 10 s.
  await sleep(12_000);
  const births = await revoke("b");
  await say("Secret 3");
  await soon(() =>
    expect([asleep, good, tooLargeToKeep].map(heard)).toEqual([
      ["Secret 2", true],
      ["Secret 3", false],
      ["Secret 2", true],
    ]),
  );
  expect(await revoke("nobody")).toBeGreaterThan(births);
  expect(server.log).toBe("");
});
