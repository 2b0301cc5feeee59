import { memoryStore, readOnly, storeFiles } from "sele";
import { expect, test } from "vitest";
import { codeOf, edit, openDesk } from "./desk.ts";

const shared = () => storeFiles(memoryStore(), "shared");
const pathsIn = async (backend) => (await backend.list("/")).map((file) => file.path);

test("a path goes to the longest mount that holds it, after it is normalised", async () => {
  const [docs, deep] = [shared(), shared()];
  const { fill, files } = openDesk({ mounts: { "/docs/a/deep": deep, "docs/": docs } });
  await fill({
    "/docs/x": "",
    "/docs2/x": "",
    "/docs/../y": "",
    "/y2/../docs/a/deep/z": "",
    "..\\..\\w": "",
  });
  expect([await pathsIn(docs), await pathsIn(deep)]).toEqual([["/x"], ["/z"]]);
  expect(await pathsIn(files)).toEqual(["/docs/a/deep/z", "/docs/x", "/docs2/x", "/w", "/y"]);
  for (const path of ["/docs", "/docs/a", "/docs/a/deep"]) {
    expect(await codeOf(files.write(path, ""))).toBe("invalid_path");
  }
});

test("ls, glob and grep span mounts, and leave out what a mount hides", async () => {
  const [outer, inner] = [shared(), shared()];
  await outer.write("/in/hidden.md", "word");
  const { fill, turn } = openDesk({ mounts: { "/m/": outer, "/m/in/": inner, "/empty/deep/": shared() } });
  await fill({ "/own/a.md": "word", "/m/b.md": "word", "/m/in/c.md": "word" });
  expect(
    await turn(
      ["ls", {}],
      ["ls", { path: "/empty/deep" }],
      ["glob", { pattern: "**/*.md" }],
      ["grep", { pattern: "word" }],
    ),
  ).toEqual([
    "/empty/\n/m/\n/own/",
    "Nothing found.",
    "/m/b.md\n/m/in/c.md\n/own/a.md",
    "/m/b.md:1: word\n/m/in/c.md:1: word\n/own/a.md:1: word",
  ]);
});

test("a path is measured as it will be stored", async () => {
  const { files } = openDesk();
  await files.write("a".repeat(1023), "kept");
  expect(await files.read((await files.list())[0].path)).toBe("kept");
  expect(await codeOf(files.write("a".repeat(1024), ""))).toBe("invalid_path");
  expect(await codeOf(files.read(undefined))).toBe("invalid_path");
});

test("approval rules see the normalised path", async () => {
  const { thread } = openDesk({
    interruptOn: { write_file: (input) => input.file_path.startsWith("/safe/") },
  });
  const { pending } = await thread.run(
    JSON.stringify([["write_file", { file_path: "x/..//safe\\a", content: "" }]]),
  );
  expect(pending).toMatchObject([{ input: { file_path: "/safe/a" } }]);
});

test("evicted results stay with the thread when the root is mounted", async () => {
  const root = shared();
  const big = { name: "big", description: "", input: { type: "object" }, run: () => "word ".repeat(5000) };
  const { call } = openDesk({ mounts: { "/": root }, tools: [big], compaction: { evictOver: 1000 } });
  await call("big");
  expect(await call("glob", { pattern: "**" })).toMatch(/^\/large_tool_results\/[^\n]+$/);
  expect(await pathsIn(root)).toEqual([]);
});

test.each([
  { "/a": shared(), "/a/": shared() },
  { "/large_tool_results/x": shared() },
  { "": shared() },
  { "/a": memoryStore() },
  { "/a": undefined },
])("a bad mount is refused at once (%#)", (mounts) => {
  expect(() => openDesk({ mounts })).toThrow(expect.objectContaining({ code: "invalid_config" }));
});

test("shared files are kept apart by owner and by name, read-only ones too", async () => {
  const store = memoryStore();
  const notes = storeFiles(store, "a");
  const mounts = { "/a/": notes, "/b/": storeFiles(store, "a/i"), "/view/": readOnly(notes) };
  await openDesk({ store, mounts }, "one", "ann").files.write("/a/x", "1");
  expect(await pathsIn(openDesk({ store, mounts }, "two", "ann").files)).toEqual(["/a/x", "/view/x"]);
  expect(await pathsIn(openDesk({ store, mounts }, "one", "bob").files)).toEqual([]);
  expect(await pathsIn(openDesk({ store, mounts }, "one").files)).toEqual([]);
});

test("a read-only mount refuses every change", async () => {
  const backend = shared();
  await backend.write("/a", "kept");
  const { files, turn } = openDesk({ mounts: { "/ro/": readOnly(backend) } });
  const changes = [files.write("/ro/a", ""), files.write("/ro/b", ""), files.delete("/ro/a")];
  expect(await Promise.all(changes.map(codeOf))).toEqual(Array(3).fill("read_only"));
  expect((await turn(edit("/ro/a", "kept", "lost")))[0]).toMatch(/^ERROR .*read-only/);
  expect(await files.read("/ro/a")).toBe("kept");
});

test("shared files have short ASCII keys, and a listing loads no content", async () => {
  const store = memoryStore();
  const listed: [string, string][] = [];
  const list = async (prefix, options) => {
    const entries = await store.list(prefix, options);
    listed.push(...entries);
    return entries;
  };
  const spy = { get: (key) => store.get(key), write: (batch) => store.write(batch), list };
  const { files } = openDesk({ mounts: { "/": storeFiles(spy, "n".repeat(512)) } }, "t", "o".repeat(512));
  await files.write(`/${"語".repeat(99)}`, "x".repeat(1e5));
  expect(await codeOf(files.write(`/${"語".repeat(100)}`, ""))).toBe("invalid_path");
  expect(await files.list()).toMatchObject([{ size: 1e5 }]);
  expect(Math.max(...listed.map(([, value]) => value.length))).toBeLessThan(100);
  for (const [key] of await store.list("f/")) expect(key).toMatch(/^[!-~]{1,2000}$/);
});

test("a backend's own failure gets a code, and endless contention ends", async () => {
  const backend = shared();
  await backend.write("/a", "x");
  const failing = {
    ...backend,
    forOwner: undefined,
    write: async () => false,
    delete: () => Promise.reject("offline"),
  };
  const { files, turn } = openDesk({ mounts: { "/": failing } });
  await expect(files.delete("/a")).rejects.toMatchObject({
    code: "store_error",
    message: expect.stringContaining("offline"),
  });
  expect((await turn(edit("/a", "x", "y")))[0]).toMatch(/^ERROR .*keep changing \/a/);
});
