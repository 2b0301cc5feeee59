// Follows docs/integrations/ui.md in a temporary folder, with a freshly packed tarball, and drives the
// built app in Chromium. It installs from the registry, so it is not part of `npm test`.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { preview, runnerImport } from "vite";

const root = join(import.meta.dirname, "../..");
const load = async (path) => (await runnerImport(join(root, path))).module;
const { launchChromium } = await load("test/support/chromium.ts");
const { sample } = await load("test/integrations/samples.ts");
const { filesIn } = await load("test/support/page-files.ts");

const dir = mkdtempSync(join(tmpdir(), "sele-vite-"));
const app = join(dir, "my-app");
const env = {
  ...process.env,
  // Loading through Vite has set this, and it would make a development build.
  NODE_ENV: undefined,
  npm_config_yes: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
};
const shell = (command, cwd) => execSync(`set -e; exec 2>&1; ${command}`, { cwd, env, encoding: "utf8" });

let browser;
let server;
try {
  // Packing builds, so it gets a copy.
  const source = join(dir, "source");
  for (const name of ["src", "package.json", "tsconfig.json"]) {
    cpSync(join(root, name), join(source, name), { recursive: true });
  }
  symlinkSync(join(root, "node_modules"), join(source, "node_modules"));
  const tarball = shell("npm pack --silent", source).trim();

  shell(sample("ui", "sh").replace(`/path/to/sele/${tarball}`, `../source/${tarball}`), dir);
  for (const [path, text] of filesIn("integrations/ui")) writeFileSync(join(app, path), text);
  const log = shell("npm run build", app);
  console.log(log);
  assert.match(log, /tsc -b/);
  assert.doesNotMatch(log, /warn|externalized|node:|\(!\)/i);

  server = await preview({ root: app, configFile: false, preview: { host: "127.0.0.1", port: 0 } });
  browser = await launchChromium();
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
  await page.goto(server.resolvedUrls.local[0]);
  await page.getByLabel("Message").fill("Please refund my order.");
  await page.getByRole("button", { name: "Send" }).click();
  await page.getByText("paused").waitFor();
  await page.reload();
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByText("done", { exact: true }).waitFor();
  assert.match(await page.locator("main").innerText(), /Please refund my order\..*R-80.*settled/s);
  assert.deepEqual(problems, []);
  console.log("The app type-checks, builds, and finishes a run with an approval.");
} finally {
  await browser?.close();
  await server?.close();
  rmSync(dir, { recursive: true, force: true });
}
