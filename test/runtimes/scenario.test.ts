import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium, noChromium, serveEntry } from "../support/chromium.ts";
import { startMessagesApi } from "../support/messages-stand-in.ts";
import { root, scratch, writeFile } from "../support/project.ts";
import { scenario } from "./scenario.ts";

const dir = scratch();

/** The scripted replies, in order. Each takes the last tool result, so the runtime's real results flow through. */
const script = [
  () => ({ thinking: "Find it.", calls: [{ name: "grep", input: { pattern: "order \\d+" } }] }),
  (found) => ({ calls: [{ name: "task", input: { description: found } }] }),
  (task) => ({
    thinking: "",
    calls: [{ name: "refund", input: { amount: Number(task.match(/(\d+) kr/)[1]) } }],
  }),
  (refunded) => ({ text: refunded }),
  (content) => ({ calls: [{ name: "write_file", input: { file_path: "/memories/log.md", content } }] }),
  () => ({ text: '{"ok":true}' }),
];

async function check(run: (baseURL: string) => Promise<unknown>) {
  const api = await startMessagesApi(({ messages }) => {
    const [block] = messages.at(-1).content;
    return script[api.requests.length - 1](block.text ?? block.content[0].text);
  });
  onTestFinished(api.close);
  expect(await run(api.url)).toEqual({
    pending: [["refund", "general-purpose"]],
    status: "done",
    output: { ok: true },
    streamed: '{"ok":true}',
    modelCalls: 6,
    remembered: '{"refunded":60}',
  });
  expect(api.rejections).toEqual([]);
}

async function bundle(main: string) {
  const stdin = {
    contents: `import { scenario } from "./test/runtimes/scenario.ts"; ${main}`,
    resolveDir: root,
  };
  return (await build({ stdin, bundle: true, format: "esm", write: false })).outputFiles[0].text;
}

test("on Node", () => check(scenario));

test("on workerd, without nodejs_compat", async () => {
  const script = await bundle(
    "export default { fetch: async (r) => Response.json(await scenario(await r.text())) };",
  );
  const worker = new Miniflare({
    modules: [{ type: "ESModule", path: "worker.js", contents: script }],
    compatibilityDate: "2026-04-01",
    cf: false,
  });
  onTestFinished(() => worker.dispose());
  await check(async (body) =>
    (await worker.dispatchFetch("http://127.0.0.1/", { method: "POST", body })).json(),
  );
});

test("on Deno, with no permission but loopback", async () => {
  const file = join(dir, "main.js");
  writeFile(file, await bundle("console.log(JSON.stringify(await scenario(Deno.args[0])));"));
  const deno = (url) =>
    promisify(execFile)(join(root, "node_modules/.bin/deno"), [
      "run",
      "--no-prompt",
      "--allow-net=127.0.0.1",
      file,
      url,
    ]);
  await check(async (url) => JSON.parse((await deno(url)).stdout));
});

test.skipIf(noChromium)("in Chromium", async () => {
  const [browser, site] = await Promise.all([
    launchChromium(),
    serveEntry(new URL("scenario.ts", import.meta.url)),
  ]);
  onTestFinished(() => browser.close().then(site.close));
  const page = await browser.newPage();
  await page.goto(site.url);
  await check((url) => page.evaluate((url) => window.app.scenario(url), url));
});
