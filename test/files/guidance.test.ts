// What the file tools tell a model that does not know the files, or gets a name, a line or an encoding wrong.

import { createAgent, memoryStore, storeFiles } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { noClock } from "../support/kit.ts";
import { edit, openDesk, textOf } from "./desk.ts";

async function deskWith(files) {
  const desk = openDesk();
  await desk.fill(files);
  return desk;
}

describe("encodings", () => {
  const bytesOf = (text, encoding) => new Uint8Array(Buffer.from(text, encoding));

  test.each([
    ["windows-1252", "Zoë;“5 €”", bytesOf("Zoë;\x935 \x80\x94\r\n", "latin1")],
    ["utf-16le", "Zoe;Aarhus", bytesOf("Zoe;Aarhus\r\n", "utf16le")],
    ["utf-16be", "Zoe;Aarhus", new Uint8Array(Buffer.from("Zoe;Aarhus\n", "utf16le").swap16())],
  ])("%s (%s) is read only when named, and never edited", async (encoding, line, bytes) => {
    const { call, turn, files } = await deskWith({ "/a.csv": bytes });
    const file_path = "/a.csv";
    const refusals = await turn(
      ["read_file", { file_path }],
      ["grep", { pattern: "Zo" }],
      edit(file_path, "Z", "S"),
    );
    expect(refusals).toEqual(
      Array(3).fill(expect.stringMatching(/^ERROR .*\/a.csv is not UTF-8.* encoding/)),
    );
    expect(await call("read_file", { file_path, encoding })).toBe(`1\t${line}`);
    expect(await call("grep", { pattern: "^Zo", encoding })).toBe(`/a.csv:1: ${line}`);
    expect(await files.readBytes(file_path)).toEqual(bytes);
  });

  test.each([
    [bytesOf("\ufeffZoë;Århus\r\n", "utf8")],
    [bytesOf("\ufeffZoë;Århus\r\n", "utf16le")],
    [new Uint8Array(Buffer.from("\ufeffZoë;Århus\r\n", "utf16le").swap16())],
  ])("a byte order mark is obeyed, whatever encoding is named (%#)", async (bytes) => {
    const { call } = await deskWith({ "/a.csv": bytes });
    expect(await call("read_file", { file_path: "/a.csv" })).toBe("1\tZoë;Århus");
    expect(await call("grep", { pattern: "^Zoë", encoding: "windows-1252" })).toBe("/a.csv:1: Zoë;Århus");
  });

  test("a wrong encoding is named, and a stray NUL is no obstacle", async () => {
    const { call } = await deskWith({
      "/wide": bytesOf("hello", "utf16le"),
      "/log": "started\0 and stopped",
    });
    expect(await call("read_file", { file_path: "/wide", encoding: "latin1" })).toMatch(
      /^ERROR .*not latin1/,
    );
    expect(await call("read_file", { file_path: "/log", encoding: "ansi" })).toMatch(/^ERROR .*ansi/);
    expect(await call("read_file", { file_path: "/log" })).toBe("1\tstarted\0 and stopped");
  });
});

describe("what a model cannot see in a text", () => {
  const apart = (text: string) => text.normalize("NFD");

  test("grep finds accents however they are stored, and gives the column that read_file takes", async () => {
    const { call } = await deskWith({ "/a": apart(`주간 회의\n${"é".repeat(400)} café`), "/b": "회의" });
    for (const pattern of ["회의", apart("회의"), "회[의]"])
      expect(await call("grep", { pattern })).toBe(`/a:1: ${apart("주간 회의")}\n/b:1: 회의`);
    const [, column, excerpt] = /column (\d+)\] (.*)/.exec(await call("grep", { pattern: "café" }));
    expect(await call("read_file", { file_path: "/a", offset: 1, column: +column })).toBe(
      `2\t${apart(excerpt)}`,
    );
  });

  test.each([
    [apart("é (café) é"), "(café)", `${apart("é")} x ${apart("é")}`],
    ["a 1\u00a0200\u202f€ b", "1 200 €", "a x b"],
    ["😀\u00a0b", "😀 b", "x"],
    ["a\u00a0b a b", "a b", "a\u00a0b x"],
  ])("in %j, an edit of %j is made", async (text, old, expected) => {
    const { turn, files } = await deskWith({ "/a": text });
    await turn(edit("/a", old, "x"));
    expect(await files.read("/a")).toBe(expected);
  });

  test.each([
    ["if a {\n\treturn b\n}", "if a {\n    return b", /only in tabs.*\n2\t\treturn b/],
    ["Café au lait", "Cafe au", /only in .*accents/],
    ["a\u00a0b a\u202fb", "a b", /more than once/],
  ])("in %j, an edit of %j says why it is not", async (text, old, told) => {
    const { turn, files } = await deskWith({ "/a": text });
    expect((await turn(edit("/a", old, "x")))[0]).toMatch(told);
    expect(await files.read("/a")).toBe(text);
  });
});

test("read_file gives a PDF as a PDF, up to 15 MB", async () => {
  const { call } = await deskWith({ "/scan": "%PDF-1.7\n", "/big.pdf": `%PDF-1.7${" ".repeat(15e6)}` });
  expect(await call("read_file", { file_path: "/scan" })).toEqual([
    { type: "file", mediaType: "application/pdf", data: btoa("%PDF-1.7\n") },
  ]);
  expect(await call("read_file", { file_path: "/big.pdf" })).toMatch(/^ERROR .*PDF is over 15 MB/);
});

test.each([
  ["/Photo at 9.15 PM.txt", "/Photo at 9.15\u202fPM.txt"],
  ["/readme.md", "/README.md"],
  ["/budget.csv", "/2031/plans/budget.csv"],
  ["/2031/plans/bugdet.csv", "/2031/plans/budget.csv"],
])("the error for %s names %s first", async (file_path, meant) => {
  const paths = ["/Photo at 9.15\u202fPM.txt", "/README.md", "/2031/plans/budget.csv", "/zebra.png"];
  const { turn } = await deskWith(Object.fromEntries(paths.map((path) => [path, "a"])));
  for (const result of await turn(
    ["read_file", { file_path }],
    ["delete_file", { file_path }],
    edit(file_path, "a", "b"),
  )) {
    expect(result.split("\n")[1]).toBe(meant);
    expect(result).not.toContain("zebra");
  }
});

test.each([
  ["retries: 5", "The nearest lines:\n2\tretries = 5"],
  ["name = kiln\nretries = 5\ntimeout=30", "The nearest lines:\n3\ttimeout = 30"],
  ["zzzz", "Call read_file to see it."],
])("a failed edit of %j says where to look", async (old, help) => {
  const { turn } = await deskWith({ "/f": "name = kiln\r\nretries = 5\r\ntimeout = 30\r\n" });
  const [result] = await turn(edit("/f", old, "x"));
  expect(result.slice(-help.length)).toBe(help);
});

test("an empty search says what was searched, and what to try", async () => {
  const { call } = await deskWith({ "/docs/a.md": "text" });
  expect(await call("grep", { pattern: "kiln", path: "/docs", glob: "*.md" })).toMatch(
    /^Nothing found for kiln under \/docs, in files like \*\.md\..* Try /,
  );
});

describe("the list of files", () => {
  const open = (options = {}, script = () => "OK") => {
    const model = scriptedModel(script);
    const thread = createAgent({ model, ...options }).thread("t");
    const sent = () =>
      model.requests.at(-1).messages.map(({ content }) => textOf(content).replace(/^.*files:\n/, ""));
    return { model, thread, sent };
  };

  test("is given when it changes, keeps requests append-only, and is not in the state", async () => {
    const store = memoryStore();
    const { model, thread, sent } = open({ store });
    await thread.run("one");
    await thread.files.write("/a.md", "a");
    await thread.run("two");
    await thread.run("three");
    await thread.files.write("/b.md", "b");
    await thread.run("four");
    const all = ["one", "OK", "/a.md", "two", "OK", "three", "OK", "/a.md\n/b.md", "four"];
    expect(sent()).toEqual(all);
    const last = model.requests.at(-1);
    for (const { system, messages } of model.requests)
      expect([system, messages]).toEqual([last.system, last.messages.slice(0, messages.length)]);
    expect(JSON.stringify(thread.state.messages)).not.toContain("/a.md");

    const reopened = open({ store });
    await reopened.thread.run("five");
    expect(reopened.sent()).toEqual([...all, "OK", "five"]);
  });

  test("ends the system prompt if the files came first, through a summary and a reload", async () => {
    const options = {
      store: memoryStore(),
      system: "Be brief.",
      plugins: [noClock],
      compaction: { summarizeAt: 900, keepMessages: 1 },
    };
    const { model, thread, sent } = open(options);
    await thread.files.write("/a.md", "a");
    await thread.run("one");
    expect(sent()).toEqual(["one"]);
    const [{ system }] = model.requests;
    expect(system).toMatch(/^Be brief\.\n\n.*files:\n\/a.md$/s);
    for (let turn = 0; turn < 3; turn++) await thread.run("word ".repeat(600));
    expect(thread.state.events.map(({ type }) => type)).toContain("compaction");
    expect(model.requests.at(-1).system).toBe(system);

    const reopened = open(options);
    await reopened.thread.files.write("/b.md", "b");
    await reopened.thread.run("two");
    expect(reopened.model.requests.at(-1).system).toBe(system);
    expect(reopened.sent().slice(-2)).toEqual(["/a.md\n/b.md", "two"]);
  });

  test("adds no message for what the model has written or deleted itself", async () => {
    const calls = [
      { name: "write_file", input: { file_path: "/b.md", content: "b" } },
      { name: "delete_file", input: { file_path: "/a.md" } },
    ];
    const { model, thread } = open({}, ({ messages }) => (messages.length === 1 ? { calls } : "OK"));
    await thread.files.write("/a.md", "a");
    await thread.run("one");
    await thread.run("two");
    expect(await thread.files.read("/b.md")).toBe("b");
    expect(model.requests.map(({ messages }) => messages.length)).toEqual([1, 3, 5]);
  });

  test("is bounded, and names a mount without listing it", async () => {
    const list = () => Promise.reject(new Error("Too far away."));
    const { model, thread } = open({
      plugins: [noClock],
      mounts: { "/far/": { ...storeFiles(memoryStore(), "far"), list, forOwner: undefined } },
    });
    for (let index = 100; index < 300; index++) await thread.files.write(`/file-${index}.txt`, "");
    await thread.run("Go.");
    expect(model.requests[0].system).toContain("/far/");
    const [, told] = model.requests[0].system.split("these files:\n");
    const lines = told.split("\n");
    expect(told.length).toBeLessThan(1000);
    expect([lines[0], lines.at(-1)]).toEqual([
      "/file-100.txt",
      `[${201 - lines.length} more. Use glob or ls.]`,
    ]);
  });

  test("is not given to an agent that cannot read files", async () => {
    const { model, thread } = open({ builtins: false });
    await thread.files.write("/a.md", "a");
    await thread.run("Go.");
    expect(JSON.stringify(model.requests)).not.toContain("/a.md");
  });
});
