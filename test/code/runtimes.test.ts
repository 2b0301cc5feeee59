// The packed package, in apps that have no configuration for it.
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { build, createServer, preview } from "vite";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { launchChromium, noChromium } from "../support/chromium.ts";
import { deno } from "../support/deno.ts";
import { exec, root, scratch, writeFile } from "../support/project.ts";
import { runWorker } from "../support/wrangler.ts";

const source = scratch();
const app = scratch();

const sales = {
  text: `parseCsv gave these numbers in plain form, ready for Number(): amount ("0,50" is 0.50)
{"north":1225000,"south":631250,"east":643750}`,
  lines: 50_001,
  last: "49999,east,99.5",
};
const limits = [/CPU limit/, /out of memory/, /Stack overflow/, /output limit/, /^1000$/].map((pattern) =>
  expect.stringMatching(pattern),
);

/** Copies, since Vite treats a linked package as the app's own source. */
function installDependencies(of: string) {
  for (const name of Object.keys(
    JSON.parse(readFileSync(join(of, "package.json"), "utf8")).dependencies ?? {},
  )) {
    if (name === "@anthropic-ai/sdk") continue;
    cpSync(join(root, "node_modules", name), join(app, "node_modules", name), { recursive: true });
  }
}

beforeAll(() => {
  for (const name of ["src", "package.json", "tsconfig.json"]) {
    cpSync(join(root, name), join(source, name), { recursive: true });
  }
  symlinkSync(join(root, "node_modules"), join(source, "node_modules"));
  const tarball = join(source, exec("npm", ["pack", "--silent"], source).trim());
  const installed = join(app, "node_modules/sele");
  writeFile(join(installed, "package.json"), "");
  exec("tar", ["-xzf", tarball, "--strip-components=1"], installed);
  installDependencies(installed);
  installDependencies(join(app, "node_modules/quickjs-emscripten-core"));
  for (const name of ["app.js", "page.js"]) cpSync(join(import.meta.dirname, name), join(app, name));
  writeFile(join(app, "package.json"), '{ "type": "module" }');
  writeFile(
    join(app, "index.html"),
    '<link rel="icon" href="data:,"><script type="module" src="/page.js"></script>',
  );
});

const imports = 'import { passLimits, totalSales } from "./app.js";';

test("Deno, with no permissions", () => {
  writeFile(
    join(app, "main.js"),
    `${imports} console.log(JSON.stringify([await totalSales(), await passLimits()]));`,
  );
  expect(JSON.parse(exec(deno, ["run", "--no-lock", "--no-prompt", "main.js"], app))).toEqual([
    sales,
    limits,
  ]);
});

test("workerd, as wrangler bundles it", async () => {
  writeFile(
    join(app, "worker.js"),
    `${imports} export default { fetch: async () => Response.json([await totalSales(), await passLimits()]) };`,
  );
  const worker = runWorker(app);
  expect(await (await worker.dispatchFetch("http://127.0.0.1/")).json()).toEqual([sales, limits]);
});

describe.skipIf(noChromium)("Chromium", () => {
  const config = { root: app, configFile: false, logLevel: "error" } as const;
  const loopback = { host: "127.0.0.1", port: 0 };
  const servers = {};
  let browser: Browser;

  beforeAll(async () => {
    browser = await launchChromium();
    await build(config);
    servers.build = await preview({ ...config, preview: loopback });
    servers.dev = await (await createServer({ ...config, server: loopback })).listen();
  });
  afterAll(() => Promise.all([browser, servers.build, servers.dev].map((each) => each?.close())));

  async function visit(mode: string) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    await page.goto(servers[mode].resolvedUrls.local[0]);
    await page.waitForFunction("window.app");
    return page;
  }

  test("totals a large CSV, and holds the limits", async () => {
    const page = await visit("build");
    expect(await page.evaluate("app.totalSales()")).toEqual(sales);
    expect(await page.evaluate("app.passLimits()")).toEqual(limits);
  });

  test.each(["dev", "build"])("under Vite's %s, a page can stop a loop that no limit would", async (mode) => {
    const page = await visit(mode);
    const started = page.waitForEvent("worker");
    await page.evaluate(`window.thread = app.open({ limits: { maxOperations: Infinity, maxTime: Infinity } });
      window.run = thread.run("await files.write('/begun', ''); while (true) {}");
      new Promise((resolve) => thread.on("file", () => setTimeout(resolve, 200)))`);
    const ended = (await started).waitForEvent("close");
    expect(await page.evaluate("thread.abort().then(() => run)")).toMatchObject({ reason: "aborted" });
    await ended;
    expect((await page.evaluate("thread.run('1 + 1')")).text).toBe("2");
  });

  test("a page whose worker does not load runs the script itself", async () => {
    const page = await visit("build");
    await page.route("**/worker-*.js", (route) => route.abort());
    expect((await page.evaluate("app.open().run('1 + 1')")).text).toBe("2");
  });

  test("five refunds, with an approval and a reload at the third, happen once each", async () => {
    const page = await visit("build");
    const script = "for (const order of [1, 2, 3, 4, 5]) console.log(await tools.refund({ order }))";
    const { pending } = await page.evaluate(`app.shop().run(${JSON.stringify(script)})`);
    expect(pending).toMatchObject([{ name: "refund", input: { order: 3 } }]);
    expect(await page.evaluate("localStorage.refunded")).toBe("12");

    await page.reload();
    await page.waitForFunction("window.app");
    const { text } = await page.evaluate(
      `app.shop().resume([{ id: "${pending[0].id}", action: "approve" }])`,
    );
    expect(text).toBe([1, 2, 3, 4, 5].map((order) => `refunded ${order}`).join("\n"));
    expect(await page.evaluate("localStorage.refunded")).toBe("12345");
  });
});
