// What a guard masks in a mounted file is neither stored nor shown, however a built-in tool reads the file.
import { createAgent, memoryStore, storeFiles } from "sele";
import { codeTool } from "sele/code";
import { guard } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { expect, test, vi } from "vitest";
import { call, calls, dump, lastResults, simple } from "../support/kit.ts";

const NUMBER = "850101-1234";
const mask = (text) => text.replace(/\b\d{6}-\d{4}\b|Åsa/g, "[hidden]");
const note = JSON.stringify({ note: `Number:\n${NUMBER}` });
const FILES = {
  "a.txt": `Number: ${NUMBER}.\n\n`.padEnd(24),
  "a.json": note,
  "a.jsonl": `${note}\n${note}\n`,
  "nested.json": JSON.stringify({ body: note }),
  "name.log": 'Name: "\\u00c5sa"',
  "long.txt": `Number${" ".repeat(187)}${NUMBER} ${"x".repeat(400)}`,
  "wide.txt": new Uint8Array(Buffer.from(`\ufeffNumber: ${NUMBER}`, "utf16le")),
  "clean.txt": "Nothing.",
};

async function look(made, toolResult = mask, tools = []) {
  const [store, model] = [memoryStore(), scriptedModel([calls(made), "Done."])];
  const mounts = { "/crm/": storeFiles(memoryStore(), "crm") };
  const plugins = [guard({ toolResult })];
  const thread = createAgent({ model, store, mounts, plugins, tools: [codeTool(), ...tools] }).thread("t");
  for (const [name, content] of Object.entries(FILES)) await thread.files.write(`/crm/${name}`, content);
  await thread.run("Look.");
  expect(await dump(store)).not.toMatch(/(?<!\d)(850101|0101-1234)(?!\d)|Åsa|00c5sa/);
  return { text: lastResults(model)[0].text, files: thread.files };
}

const read = (name, rest?) => call("read_file", { file_path: `/crm/${name}`, ...rest });
const script = (code) => call("run_code", { code });

test.each([
  ["escaped in JSON", read("a.json"), '1\t{"note":"Number:\\n[hidden]"}'],
  ["escaped in JSON Lines", read("a.jsonl", { offset: 1 }), '2\t{"note":"Number:\\n[hidden]"}'],
  ["escaped twice", read("nested.json"), `1\t${FILES["nested.json"].replace(NUMBER, "[hidden]")}`],
  ["with an escaped letter", read("name.log"), '1\tName: "[hidden]"'],
  ["from the middle", read("a.txt", { column: 10, limit: 1 }), "1\tidden]."],
  ["in its own encoding", read("wide.txt", { encoding: "utf-16le" }), "1\tNumber: [hidden]"],
  ["in a wrong encoding", read("a.txt", { encoding: "utf-16le" }), "1\tNumber: [hidden]."],
  ["by grep", call("grep", { pattern: "Number", path: "/crm/a.json" }), '{"note":"Number:\\n[hidden]"}'],
  ["by grep, at an excerpt's edge", call("grep", { pattern: "x{285}", path: "/crm/long.txt" }), "xxx"],
  ["by grep, as a guess", call("grep", { pattern: "50101", path: "/crm/a.txt" }), "Nothing found"],
  [
    "by an edit's hint",
    call("edit_file", { file_path: "/crm/long.txt", old_string: "Numbers", new_string: "" }),
    "[hidden",
  ],
  ["by a script", script('(await files.read("/crm/a.json")).split("").join(" ")'), "[ h i d d e n ]"],
  [
    "by a script, as base64",
    script('await files.read("/crm/a.txt", { encoding: "base64" })'),
    btoa(mask(FILES["a.txt"])),
  ],
  [
    "by a script, in a wrong encoding",
    script('await files.read("/crm/a.txt", { encoding: "utf-16le" })'),
    "[hidden]",
  ],
])("a number that is read %s is masked", async (_, made, shown) => {
  expect((await look(made)).text).toContain(shown);
});

test("an edit keeps what the guard hides", async () => {
  const { files } = await look(
    call("edit_file", { file_path: "/crm/a.json", old_string: "note", new_string: "memo" }),
  );
  expect(await files.read("/crm/a.json")).toBe(note.replace("note", "memo"));
});

test("grep asks the guard only about files that match, and leaves out one that it blocks", async () => {
  const block = vi.fn((text) => (text.includes(NUMBER) ? Promise.reject(new Error(text)) : text));
  const { text } = await look(
    call("grep", { pattern: "Nothing|Number: ", path: "/crm", glob: "{a,clean,long}.txt" }),
    block,
  );
  expect(text).toMatch(
    /^\/crm\/clean.txt:1: Nothing.\n\[Files not searched: 1\. The toolResult guard blocked/,
  );
  expect(block.mock.calls.flatMap(([seen]) => seen.match(/xxx/) ?? [])).toEqual([]);
});

test("a tool of the app reads the file as it is, and can have it screened", async () => {
  let raw: string;
  const peek = simple("peek", async (_, { files, screen }) => {
    raw = await files.read("/crm/a.txt");
    return btoa(await screen(raw));
  });
  expect([atob((await look(call("peek"), mask, [peek])).text), raw]).toEqual([
    mask(FILES["a.txt"]),
    FILES["a.txt"],
  ]);
});
