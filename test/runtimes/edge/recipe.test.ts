// The manual's Workers, built from the pages' own code blocks. Claude is the strict stand-in, with scripted replies.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { connect } from "sele/http";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../integrations/loopback.ts";
import { approve, call, calls } from "../../support/kit.ts";
import { startMessagesApi } from "../../support/messages-stand-in.ts";
import { blockOf } from "../../support/pages.ts";
import { root, scratch, writeFile } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

const PAGE = "recipes/support-agent";
// Inside the checkout, so that the samples find its packages.
const dir = scratch(join(root, "test/package"));
const soon = (check) => vi.waitFor(check, { timeout: 30_000 });

async function serve(folder: string, code: string, objects, vars?) {
  writeFile(join(folder, "worker.ts"), code);
  const server = await startWorkerd(pathToFileURL(join(folder, "worker.ts")), folder, objects, vars);
  onTestFinished(server.kill);
  return server;
}

function script({ messages }) {
  const { type, text = "" } = messages.at(-1).content.at(-1);
  if (type === "tool_result") return { text: "I am on it." };
  if (!text.includes("refund 80")) return { text: `News: ${text}` };
  return calls(call("await_payment", { invoice: "1042" }), call("refund", { invoice: "1041", amount: 80 }));
}

test("the support agent", async () => {
  const told = [];
  const backend = await listen(async (request) => {
    const [path, body] = [new URL(request.url).pathname, await request.json()];
    if (path !== "/settings") return Response.json({ ok: told.push({ path, ...body }) > 0 });
    const budget = body.owner.includes("thrifty") ? 1e-6 : 1;
    return Response.json({ prompt: `You work for ${body.owner}.`, price: { input: 3, output: 15 }, budget });
  });
  const claude = await startMessagesApi(script);
  onTestFinished(() => claude.close().then(backend.close));

  const config = JSON.parse(blockOf(PAGE, "// wrangler.jsonc").replace(/^.*/, ""));
  const [{ name, class_name }] = config.durable_objects.bindings;
  expect(config.migrations[0].new_sqlite_classes).toEqual([class_name]);
  const vars = {
    BACKEND: backend.url.slice(0, -1),
    SECRET: "change-me",
    ANTHROPIC_API_KEY: "test",
    ANTHROPIC_BASE_URL: claude.url,
  };
  const server = await serve(dir, blockOf(PAGE, `// ${config.main}`), { [name]: class_name }, vars);

  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  writeFile(join(dir, "try.mts"), blockOf(PAGE, "// try.mts").replace("http://localhost:8787", server.url));
  const { signedIn, threadId } = await import(join(dir, "try.mts"));
  expect(printed.mock.calls.flat().filter(Boolean)).toEqual([
    "I am on it.",
    'News: {"amount":120}',
    'News: {"ok":true}',
  ]);
  expect(told).toMatchObject([
    { path: "/tell-staff", owner: '["bikes","ada"]', threadId, input: { amount: 80 } },
    { path: "/refund", owner: '["bikes","ada"]', invoice: "1041", amount: 80 },
  ]);

  const ada = { shop: "bikes", customer: "ada" };
  const agentOf = async (claims) => connect(server.url, { headers: await signedIn(claims) });
  const thread = (await agentOf(ada)).thread(threadId);
  expect((await thread.load()).events.filter(({ actor }) => actor)).toMatchObject([{ actor: "sam" }]);
  await thread.run("Now refund 80 again.");
  await soon(async () => expect((await thread.load()).pending).toHaveLength(1));
  await expect(thread.resume(thread.state.pending.map(approve))).rejects.toMatchObject({ code: "forbidden" });
  const [, signature] = (await signedIn(ada)).authorization.split(".");
  const forged = `${btoa(JSON.stringify({ ...ada, roles: ["staff"], expires: 1e15 }))}.${signature}`;
  const refused = await fetch(`${server.url}/threads`, { headers: { authorization: `Bearer ${forged}` } });
  expect(refused.status).toBe(401);

  const other = await agentOf({ shop: "thrifty", customer: "åse 語" });
  expect((await other.threads()).threads).toEqual([]);
  expect(await other.thread("help").run("Please refund 80.")).toMatchObject({ reason: "max_cost" });

  const post = async (path, claims) =>
    (await fetch(server.url + path, { method: "POST", headers: await signedIn(claims) })).status;
  expect([await post("/paid", ada), await post("/erase", { ...ada, roles: ["staff"] })]).toEqual([403, 403]);
  expect(await post("/erase", { ...ada, roles: ["backend"] })).toBe(204);
  expect([(await thread.load()).events, (await other.threads()).threads.length]).toEqual([[], 1]);
  expect([claude.rejections, server.log]).toEqual([[], ""]);
});

test("the support agent's stand-in backend", async () => {
  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  writeFile(join(dir, "backend.mjs"), blockOf(PAGE, "// backend.mjs").replace("8000", "0"));
  const { server } = await import(join(dir, "backend.mjs"));
  onTestFinished(() => printed.mockRestore() ?? void server.close());
  const { port } = await vi.waitUntil(() => server.address());
  const post = (path, secret) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      method: "POST",
      headers: { authorization: `Bearer ${secret}` },
      body: "{}",
    });
  expect((await post("/refund", "guess")).status).toBe(401);
  expect(await (await post("/refund", "change-me")).json()).toEqual({ ok: true });
  expect(await (await post("/settings", "change-me")).json()).toMatchObject({
    budget: 1,
    price: { input: 3 },
  });
});
