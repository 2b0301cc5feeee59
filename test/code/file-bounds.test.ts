// Scripts that may not change every file. The model is scripted.
import { createAgent, memoryStore, storeFiles, textOf } from "sele";
import { codeTool } from "sele/code";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { approve, call, calls } from "../support/kit.ts";

const OLD = { "/old.txt": "old", "/docs/old.txt": "old" };

async function bounded(bounds, code, options = {}) {
  const [store, mounts] = [memoryStore(), { "/docs/": storeFiles(memoryStore(), "docs") }];
  const model = scriptedModel(({ messages }) => {
    const [part] = messages.at(-1).content;
    return part.type === "tool-result" ? textOf(part.content) : calls(call("run_code", { code, ...bounds }));
  });
  const open = () => createAgent({ model, store, mounts, tools: [codeTool()], ...options }).thread("t");
  for (const [path, text] of Object.entries(OLD)) await open().files.write(path, text);
  let result = await open().run("Go.");
  while (result.status === "paused") result = await open().resume([approve(result.pending.at(-1))]);
  const { files } = open();
  const entries = (await files.list()).map(async ({ path }) => [path, await files.read(path)]);
  return { text: result.text, files: Object.fromEntries(await Promise.all(entries)) };
}

describe.each([
  [{ read_only: true }, "may only read files"],
  [{ new_files_only: true }, "may only make new files"],
])("a script with %j", (bounds, refusal) => {
  test.each([
    'await files.write("docs/../old.txt", "new")',
    'await files.write("/docs/old.txt", "new")',
    'await tools.edit_file({ file_path: "/old.txt", old_string: "old", new_string: "new" })',
    'await tools.delete_file({ file_path: "/old.txt" })',
  ])("is refused %s", async (code) => {
    expect(await bounded(bounds, code)).toEqual({ text: expect.stringContaining(refusal), files: OLD });
  });
});

test.each([{}, { interruptOn: { write_file: true } }])(
  "a script with new_files_only makes files and writes them again, with %j",
  async (options) => {
    const code = `await Promise.all(["/a", "/docs/b"].map((path) => files.write(path, "1")));
      await files.write("/a", "2");
      return "Made.";`;
    expect(await bounded({ new_files_only: true }, code, options)).toEqual({
      text: "Made.",
      files: { ...OLD, "/a": "2", "/docs/b": "1" },
    });
  },
);
