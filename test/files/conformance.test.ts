import { execFileSync } from "node:child_process";
import * as fs from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { memoryStore, storeFiles } from "sele";
import { diskFiles } from "sele/disk";
import { afterAll, describe, expect, test } from "vitest";
import { caseNames, cases, runCase } from "./conformance.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const scratch = await fs.mkdtemp(join(tmpdir(), "sele-"));
afterAll(() => fs.rm(scratch, { recursive: true }));

const backends = {
  "the thread's own files": async () => undefined,
  storeFiles: async () => storeFiles(memoryStore(), "shared"),
  "diskFiles on Node": async () => diskFiles(fs, await fs.mkdtemp(join(scratch, "root-"))),
};

for (const [kind, create] of Object.entries(backends)) {
  describe(kind, () => {
    test.each(caseNames(kind !== "the thread's own files"))("%s", async (name) => {
      expect(await runCase(name, await create())).toEqual(cases[name].gives);
    });
  });
}

test("diskFiles on Deno passes every case, with leave to use only its own directory", async () => {
  const cwd = await fs.mkdtemp(join(scratch, "deno-"));
  await build({
    entryPoints: [here("deno-conformance.ts")],
    tsconfig: here("../../tsconfig.json"),
    outfile: join(cwd, "main.js"),
    external: ["node:*"],
    bundle: true,
    format: "esm",
  });
  const deno = here("../../node_modules/.bin/deno");
  const output = execFileSync(deno, ["run", "--allow-read=.", "--allow-write=.", "main.js"], { cwd });
  const expected = Object.fromEntries(caseNames(true).map((name) => [name, cases[name].gives]));
  expect(JSON.parse(String(output))).toEqual(expected);
});
