import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { expect, test } from "vitest";
import { root } from "../support/project.ts";

const files = readdirSync(join(root, "src"), { recursive: true }).filter((name) => /\.tsx?$/.test(name));
const read = (file) => readFileSync(join(root, "src", file), "utf8");
const imports = files.flatMap((file) =>
  Array.from(read(file).matchAll(/(?:from |import\()"(\.[^"]+)"/g), ([, path]) => [
    file,
    normalize(join(dirname(file), path)),
  ]),
);
const breaches = (isBreach) =>
  imports.filter(([from, to]) => isBreach(from, to)).map((pair) => pair.join(" imports "));

test("the kernel's imports point down its rooms, and never out of it", () => {
  const rooms = [
    "kernel/base/",
    "kernel/contracts/",
    "kernel/fold/",
    "kernel/journal/",
    "kernel/observe/",
    // It only reads the history, so a run may ask it too.
    "kernel/time/due.ts",
    "kernel/run/",
    "kernel/time/",
    "kernel/thread/",
    "kernel/",
  ];
  const level = (file) => rooms.findIndex((room) => file.startsWith(room));
  expect(imports.length).toBeGreaterThan(400);
  expect(breaches((from, to) => level(from) >= 0 && (level(to) < 0 || level(to) > level(from)))).toEqual([]);
});

test.each(["plugins/", "strategies/"])("%s imports only sele/core and its own files", (folder) => {
  expect(
    breaches((from, to) => from.startsWith(folder) && !to.startsWith(folder) && to !== "kernel/index.ts"),
  ).toEqual([]);
});

test("nothing but the preset reaches into how the kernel runs a thread", () => {
  const isOutside = (file) => !/^(kernel\/|preset\.ts)/.test(file);
  expect(breaches((from, to) => isOutside(from) && /^kernel\/(run|thread)\//.test(to))).toEqual([]);
});

test("no integration takes a key or a scope's path apart", () => {
  const parsing =
    /["`^](t|i|f|w|\[\w+\])\\?\/|\/[@&]|(scope|key)\.(split|slice|startsWith|match|lastIndexOf)\(/;
  const integrations = files.filter((file) => /^(serving|page|protocols|timeline)\//.test(file));
  const lines = integrations.flatMap((file) =>
    read(file)
      .split("\n")
      .map((line) => `${file}: ${line}`),
  );
  expect(lines.filter((line) => parsing.test(line))).toEqual([]);
});

test("no type hides a member", () => {
  expect(files.filter((file) => read(file).includes("@internal"))).toEqual([]);
});

test("every file of the kernel opens by saying what it is for", () => {
  expect(files.filter((file) => file.startsWith("kernel/") && !read(file).startsWith("// "))).toEqual([]);
});

test("no import cycle is left in the kernel, types included, but among its contracts", () => {
  const reached = (file) => {
    const found = new Set([file]);
    for (const each of found) for (const [from, to] of imports) if (from === each) found.add(to);
    return found;
  };
  const isCycle = (from, to) => /^kernel\/(?!contracts)/.test(from) && reached(to).has(from);
  expect(breaches(isCycle)).toEqual([]);
});
