// Calls take turns at updating a file, and none of them waits for longer than it must.
import { createAgent, textOf } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { call, calls, gate, lastResults, never, simple, tick } from "../support/kit.ts";

const append = (files, path, word) => files.update(path, (text = "") => text + word);
const edit = (file_path) => call("edit_file", { file_path, old_string: "old", new_string: "new" });

/** A thread whose scripted model makes the calls that a message lists. */
function open(...tools) {
  const model = scriptedModel(({ messages }) => {
    const said = textOf(messages.at(-1).content);
    return said.startsWith("[{") ? calls(...JSON.parse(said)) : "Ok.";
  });
  const thread = createAgent({ model, tools }).thread("t");
  const run = (...list) =>
    thread.run(JSON.stringify(list)).then(() => lastResults(model).slice(-list.length));
  return { thread, files: thread.files, run };
}

test("a job that has updated one file holds up no edit of another", async () => {
  const { opened, open: updated } = gate();
  const job = (_, { files }) => append(files, "/log", "started").then(updated).then(never);
  const { thread, files, run } = open(simple("job", job, { background: true }));
  await files.write("/a", "old");
  await run(call("job"));
  await opened;
  await run(edit("/a"));
  expect(await files.read("/a")).toBe("new");
  await thread.delete();
});

test("calls that update files in opposite orders all end, and no change is lost", async () => {
  const both = simple("both", async ({ word, paths }, { files }) => {
    for (const path of paths) await append(files, path, word).then(tick);
  });
  const { files, run } = open(both);
  const results = await run(
    call("both", { word: "1", paths: ["/a", "/b"] }),
    call("both", { word: "2", paths: ["/b", "/c"] }),
    call("both", { word: "3", paths: ["/c", "/a"] }),
  );
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  const words = await Promise.all(
    ["/a", "/b", "/c"].map(async (path) => [...(await files.read(path))].sort().join("")),
  );
  expect(words).toEqual(["13", "12", "23"]);
});

test("calls that count in two files each get numbers of their own", async () => {
  const count = simple("count", async (_, { files }) => {
    const numbers = [];
    for (const path of ["/a", "/b"])
      await files.update(path, (text = "") => `${text}${numbers.push(text.length) && "."}`);
    return numbers.join();
  });
  const results = await open(count).run(call("count"), call("count"), call("count"));
  expect(results.map(({ text }) => text)).toEqual(["0,0", "1,1", "2,2"]);
});

test("changes that one call does not await apply in call order, also when they are made again", async () => {
  const [staged, written] = [gate(), gate()];
  const hurry = simple("hurry", async (_, { files }) => {
    await Promise.all([
      append(files, "/a", "1"),
      append(files, "/a", "2"),
      append(files, "/b", "1"),
      files.write("/b", "2"),
    ]);
    staged.open();
    await written.opened;
  });
  const { files, run } = open(hurry);
  const running = run(call("hurry"));
  await staged.opened;
  await files.write("/a", "0");
  written.open();
  await running;
  expect([await files.read("/a"), await files.read("/b")]).toEqual(["012", "2"]);
});

test.each([
  ["another file", "/log", { "/a": "new", "/log": " started" }],
  ["the same file", "/a", { "/a": "new started" }],
])("a tool's steps make an edit after it has updated %s", async (_, path, expected) => {
  async function steps(_, scope, { files }) {
    await append(files, path, " started");
    return (await scope.call("edit_file", edit("/a").input)).text;
  }
  const { files, run } = open(simple("work", undefined, { steps }));
  await files.write("/a", "old");
  await run(call("work"));
  for (const [path, text] of Object.entries(expected)) expect(await files.read(path)).toBe(text);
});

/** Steps that update a file, let the other calls catch up, and then make a call. */
const work = simple("work", undefined, {
  async steps({ path, next }, scope, { files }) {
    await append(files, path, " started").then(tick).then(tick);
    return (await scope.call(next.name, next.input)).text;
  },
});
const add = simple("add", async ({ path }, { files }) => append(files, path, " added"));
const write = (file_path) => call("write_file", { file_path, content: "written" });
const later = (word) => call("edit_file", { file_path: "/a", old_string: word, new_string: `${word}!` });

test.each([
  ["an edit", [edit("/a")], "new started"],
  ["two edits", [edit("/a"), later("new")], "new! started"],
  ["an edit behind another update", [call("add", { path: "/a" }), edit("/a")], "new added started"],
])(
  "steps that hold a file and make a sequential call end, beside %s of that file",
  async (_, others, expected) => {
    const { files, run } = open(work, add);
    await files.write("/a", "old");
    const results = await run(call("work", { path: "/a", next: write("/b") }), ...others);
    expect(results.filter(({ isError }) => isError)).toEqual([]);
    expect([await files.read("/a"), await files.read("/b")]).toEqual([expected, "written"]);
  },
);

test("two tools whose steps each update the file that the other holds both end", async () => {
  const { files, run } = open(work, add);
  const cross = (own, other) => call("work", { path: own, next: call("add", { path: other }) });
  await run(cross("/a", "/b"), cross("/b", "/a"));
  for (const path of ["/a", "/b"])
    expect((await files.read(path)).trim().split(" ").sort()).toEqual(["added", "started"]);
});

test("steps that count and then make a sequential call still get numbers of their own", async () => {
  async function steps(_, scope, { files }) {
    let number = 0;
    await files.update("/count", (text = "0") => {
      number = Number(text) + 1;
      return String(number);
    });
    await scope.call("write_file", write(`/invoice-${number}`).input);
    return String(number);
  }
  const results = await open(simple("bill", undefined, { steps })).run(
    call("bill"),
    call("bill"),
    call("bill"),
  );
  expect(results.map(({ text }) => text)).toEqual(["1", "2", "3"]);
});
