import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { publint } from "publint";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { bundleParts, bundleSize } from "../bench/bundle.mjs";
import { launchChromium, noChromium } from "../support/chromium.ts";
import { exec, root, scratch, subpaths, tsc, writeFile } from "../support/project.ts";

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const source = scratch();
const app = scratch();
const installed = join(app, "node_modules/sele");

function link(name: string) {
  mkdirSync(dirname(join(app, "node_modules", name)), { recursive: true });
  symlinkSync(join(root, "node_modules", name), join(app, "node_modules", name));
}

// An app with the tarball and its declared dependencies, and none of its optional peers.
beforeAll(() => {
  const manual = ["README.md", "CHANGELOG.md", "llms.txt", "docs"];
  for (const name of ["src", "bin", "package.json", "tsconfig.json", "LICENSE", ...manual]) {
    cpSync(join(root, name), join(source, name), { recursive: true });
  }
  symlinkSync(join(root, "node_modules"), join(source, "node_modules"));
  exec("npm", ["pack", "--silent"], source);
  mkdirSync(installed, { recursive: true });
  exec("tar", ["-xzf", join(source, `sele-${manifest.version}.tgz`), "--strip-components=1"], installed);
  Object.keys(manifest.dependencies).forEach(link);
  writeFile(join(app, "package.json"), '{ "type": "module" }');
});

const needsPeer = ["react", "otel", "mcp"];
const names = ["sele", ...subpaths.filter((name) => !needsPeer.includes(name)).map((name) => `sele/${name}`)];
const imports = names.map((name, index) => `export * as entry${index} from "${name}";`).join("\n");

test("publint finds nothing", async () => {
  expect((await publint({ pkgDir: installed, pack: false, strict: true })).messages).toEqual([]);
});

test("the tarball carries the manual, and its llms.txt lists every page", () => {
  const pagesIn = (dir: string) =>
    readdirSync(join(dir, "docs"), { recursive: true })
      .flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))
      .sort();
  const links = readFileSync(join(installed, "llms.txt"), "utf8").matchAll(/^- \[.+?\]\((.+?)\)/gm);
  const listed = Array.from(links, ([, path]) => path);
  expect(pagesIn(installed)).toEqual(pagesIn(root));
  expect(listed.sort()).toEqual(["CHANGELOG.md", "README.md", ...pagesIn(root)]);
  expect(readdirSync(installed)).toEqual(expect.arrayContaining(["CHANGELOG.md", "README.md"]));
});

test("the tarball imports and runs", () => {
  const program = `${imports}
    import { createAgent } from "sele";
    import { scriptedModel } from "sele/testing";
    console.log((await createAgent({ model: scriptedModel(["Hello."]) }).run("Hi.")).text);`;
  writeFile(join(app, "main.js"), program);
  expect(exec(process.execPath, ["main.js"], app)).toBe("Hello.\n");
});

test.each(["nodenext", "preserve"])("its types check under module %s, with no Node types", (module) => {
  writeFile(join(app, "main.ts"), imports);
  const flags = ["--noEmit", "--strict", "--module", module, "--target", "es2022", "--types", ""];
  expect(tsc([...flags, "main.ts"], app)).toBe("");
});

// Nothing else runs the benchmarks, so a change to the API could break them unseen.
test("the benchmark's workloads do their work on the build", () => {
  for (const name of ["test/bench/workload.mjs", "test/bench/peers/sele.mjs"]) {
    cpSync(join(root, name), join(source, name));
  }
  const program = `import { deltas, loop, prompt } from "./test/bench/peers/sele.mjs";
    console.log(JSON.stringify([await loop(3, "subscriber").run(), await deltas(5).run(), await prompt()]));`;
  writeFile(join(source, "main.js"), program);
  const [calls, heard, characters] = JSON.parse(exec(process.execPath, ["main.js"], source));
  expect([calls, heard]).toEqual([3, 5]);
  expect(characters).toBeLessThan(5000);
});

const CORE = 'export { createAgent, tool } from "sele/core";';
const SELE = 'export { createAgent, tool } from "sele";';
const bundling = () => ({ external: ["re2js"], resolveDir: pathToFileURL(`${app}/`) });

// These three budgets are missed: docs/benchmarks.md has the sizes and the cause. The run says when one is met.
test.fails.each([
  [CORE, "all", 39_000],
  [SELE, "first", 52_000],
  [SELE, "all", 64_000],
])("missed: %s, %s chunks, within its budget of %i bytes", async (entry, chunks, budget) => {
  expect((await bundleSize(entry, bundling()))[chunks]).toBeLessThan(budget);
});

// Today's sizes, rounded up to the next 500 bytes, so that any growth fails.
test.each([
  [CORE, 45_000, 50_500],
  [SELE, 55_500, 79_000],
])("%s stays under %i bytes at first load, and %i in all", async (entry, atFirst, inAll) => {
  const { first, all } = await bundleSize(entry, bundling());
  expect(first).toBeLessThan(atFirst);
  expect(all).toBeLessThan(inAll);
});

test.each(["page", "use-chat", "proxy"])("sele/%s adds under 8,000 bytes", async (name) => {
  const [agent, added] = ['export { createAgent, tool } from "sele";', `export * from "sele/${name}";`];
  const [alone, without, both] = await Promise.all(
    [added, agent, agent + added].map((entry) => bundleSize(entry, bundling())),
  );
  expect(alone.first).toBeLessThan(8000);
  expect(both.all - without.all).toBeLessThan(8000);
});

test.each([
  [CORE, ["kernel", "stores", "the rest"]],
  [
    `${CORE} export { files } from "sele/plugins";`,
    ["@exodus/bytes", "kernel", "plugins", "stores", "the rest"],
  ],
  [SELE, ["@cfworker/json-schema", "@exodus/bytes", "kernel", "plugins", "stores", "the rest"]],
])("%s bundles nothing that it does not use", async (entry, expected) => {
  const parts = await bundleParts(entry, bundling());
  expect(parts.flatMap(([name, bytes]) => (bytes ? name : [])).sort()).toEqual(expected);
});

test("the chat takes under 55 KB, and brings neither the agent nor the inspector", async () => {
  const entry = 'import "sele/elements";';
  const { all } = await bundleSize(entry, bundling());
  expect(all).toBeGreaterThan(30_000);
  expect(all).toBeLessThan(55_000);
  const parts = (await bundleParts(entry, bundling())).flatMap(([name, bytes]) => (bytes ? name : []));
  expect(parts.filter((name) => ["inspector", "plugins", "models", "serving"].includes(name))).toEqual([]);
});

const sele = join(installed, "bin/sele.js");

test.each([
  ["{", /t\.json cannot be opened.*cut short/],
  ['{"format":99,"events":[],"files":{}}', /t\.json cannot be opened.*format 99/],
])("sele inspect refuses %s", (text, message) => {
  writeFile(join(app, "t.json"), text);
  expect(() => exec(sele, ["inspect", "t.json"], app)).toThrow(message);
});

test.skipIf(noChromium)("sele inspect serves an export, at its own address alone", async () => {
  const program = `import { createAgent } from "sele";
    import { recorder } from "sele/plugins";
    import { scriptedModel } from "sele/testing";
    const thread = createAgent({ model: scriptedModel(["Hello."]), system: "Be kind.", plugins: [recorder()] }).thread("t");
    await thread.run("Hi.");
    console.log(JSON.stringify(await thread.export()));`;
  writeFile(join(app, "main.js"), program);
  writeFile(join(app, "blå 1.json"), exec(process.execPath, ["main.js"], app));
  const server = spawn(sele, ["inspect", "blå 1.json"], { cwd: app });
  const browser = await launchChromium();
  onTestFinished(() => browser.close().then(() => void server.kill()));
  const [url, origin] = /(http:\/\/127\.0\.0\.1:\d+)\S+/.exec(await once(server.stdout, "data"));
  expect((await fetch(`${origin}/thread.json`)).status).toBe(404);

  const page = await browser.newPage();
  const problems = [];
  page.on("console", (message) => problems.push(message.text()));
  await page.goto(url);
  await page.getByText("blå 1.json").waitFor();
  await page.getByRole("log").getByText("Hello.").waitFor();
  await page.getByRole("tab", { name: "Steps" }).click();
  await page.getByRole("button", { name: "Hello." }).click();
  await page.locator(".code", { hasText: "Be kind." }).waitFor();
  expect(problems).toEqual([]);
});

test("the source uses web standards only", () => {
  const files = readdirSync(join(root, "src"), { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  const code = (name) => readFileSync(join(root, "src", name), "utf8").replace(/^\s*(\/\/|\/?\*).*$/gm, "");
  const banned =
    /(from |import[ (])["']node:|\bprocess\.\w|\bBuffer\b|\beval\(|new Function|AsyncLocalStorage/;
  expect(files.length).toBeGreaterThan(50);
  expect(files.filter((name) => banned.test(code(name)))).toEqual([]);
});
