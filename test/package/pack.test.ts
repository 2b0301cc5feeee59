import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { publint } from "publint";
import { beforeAll, expect, test } from "vitest";
import { bundleParts, bundleSize } from "../bench/bundle.mjs";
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
  for (const name of ["src", "package.json", "tsconfig.json", "LICENSE", "README.md"]) {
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
const bundling = () => ({ external: ["re2js"], resolveDir: pathToFileURL(`${app}/`) });

test.each([
  [CORE, 39_000, 39_000],
  ['export { createAgent, tool } from "sele";', 52_000, 64_000],
])("%s takes under %i bytes at first load, and %i in all", async (entry, atFirst, inAll) => {
  const { first, all } = await bundleSize(entry, bundling());
  expect(first).toBeLessThan(atFirst);
  expect(all).toBeLessThan(inAll);
});

test.each([
  [CORE, ["eventemitter3", "kernel"]],
  [`${CORE} export { files } from "sele/plugins";`, ["eventemitter3", "kernel", "plugins"]],
  [
    'export { createAgent, tool } from "sele";',
    ["@cfworker/json-schema", "eventemitter3", "kernel", "plugins", "the rest"],
  ],
])("%s bundles nothing that it does not use", async (entry, expected) => {
  const parts = await bundleParts(entry, bundling());
  expect(parts.flatMap(([name, bytes]) => (bytes ? name : [])).sort()).toEqual(expected);
});

test("the source uses web standards only", () => {
  const files = readdirSync(join(root, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const code = (name) => readFileSync(join(root, "src", name), "utf8").replace(/^\s*(\/\/|\/?\*).*$/gm, "");
  const banned =
    /(from |import[ (])["']node:|\bprocess\.\w|\bBuffer\b|\beval\(|new Function|AsyncLocalStorage/;
  expect(files.length).toBeGreaterThan(50);
  expect(files.filter((name) => banned.test(code(name)))).toEqual([]);
});
