import { expect, test } from "vitest";
import { scratch, subpaths, tsc } from "../support/project.ts";
import { publicTypes } from "./public-types.ts";

const dist = scratch();

test("the public types are those on record, and have no any", async () => {
  tsc(["--outDir", dist, "--emitDeclarationOnly", "--removeComments"]);
  const entries = Object.fromEntries(subpaths.map((name) => [`sele/${name}`, `entries/${name}.d.ts`]));
  const types = publicTypes(dist, { sele: "index.d.ts", ...entries, "sele/core": "kernel/index.d.ts" });
  expect(types).not.toMatch(/\bany\b/);
  await expect(types).toMatchFileSnapshot("snapshot/public.d.ts");
});

test("inputs and outputs are inferred", () => {
  expect(tsc(["-p", "test/api"])).toBe("");
});
