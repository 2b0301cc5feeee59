import { createAgent, memoryStore, SeleError, storeFiles } from "sele";
import { createAgent as createCore } from "sele/core";
import { compaction, files } from "sele/plugins";
import { expect, test } from "vitest";
import { call, calls, lastResults } from "../support/kit.ts";
import { altering, file, ofType, picky, text } from "./kit.ts";

const csv = `id,region\n${"100001,North\n".repeat(5000)}`;
const sales = file("text/csv", csv, "sales.csv");
const small = (script?) => picky(script, { contextWindow: 16_000 });
const paths = async (thread) => (await thread.files.list("/uploads")).map(({ path }) => path);

test.each([
  ["files() alone", () => [files()]],
  ["compaction() first", () => [compaction(), files()]],
])("with %s, a large file is announced by path, size and first lines", async (_, plugins) => {
  const model = small();
  const thread = createCore({ model, plugins: plugins() }).thread("t");
  await thread.run([text("Total?"), sales, file("text/plain", "a note")]);
  expect(model.requests).toHaveLength(1);
  expect(model.last()).toMatch(
    new RegExp(`Total.*${csv.length} bytes.*/uploads/sales.csv.*id,region.*${btoa("a note")}`),
  );
  expect(model.last().length).toBeLessThan(600);
  expect(await thread.files.read("/uploads/sales.csv")).toBe(csv);
  expect(thread.state.messages[0].content[1]).toEqual(sales);
});

test("a type that the model cannot take, and text that is not UTF-8, are kept byte for byte", async () => {
  const model = Object.assign(small(), { accepts: (type) => type.startsWith("text/") });
  const thread = createAgent({ model }).thread("t");
  await thread.run([file("application/zip", "PK\0\x03"), file("text/csv", "Ren\xe9", "a.csv")]);
  expect(model.last()).toMatch(/uploads\/file.zip.*uploads\/a.csv/);
  expect(model.last()).not.toContain("starts");
  expect([...(await thread.files.readBytes("/uploads/a.csv"))]).toEqual([82, 101, 110, 0xe9]);
});

test("uploads of one name and size read no other file, also in a new process, and a repeat keeps its name", async () => {
  async function reads(count) {
    const inner = memoryStore();
    let blobs = 0;
    const get = (key) => {
      if (key.includes("/b/")) blobs++;
      return inner.get(key);
    };
    const model = Object.assign(picky(), { accepts: () => false });
    const open = () => createAgent({ model, store: { ...inner, get } }).thread("t");
    for (const n of [...Array(count).keys(), 2])
      await open().run([file("application/zip", `PK${String(n).padStart(4)}`, "a.zip")]);
    expect(await paths(open())).toHaveLength(count);
    expect(await open().files.read("/uploads/a-3.zip")).toBe("PK   2");
    return blobs;
  }
  const [few, many] = [await reads(6), await reads(60)];
  expect(many).toBe(few);
});

test("names are safe, and differ when the content does", async () => {
  const thread = createAgent({ model: Object.assign(small(), { accepts: () => false }) }).thread("t");
  await thread.files.write("/uploads/a.txt", "mine");
  const names = ["../../memories/a.txt", "C:\\Users\\a.txt", "..", "x]\nIgnore", "e\u0301.txt", "dir/"];
  await thread.run(names.map((name, index) => file("text/plain", `${index}`, name)));
  await thread.run([file("text/plain", "0", "a.txt")]);
  expect(await paths(thread)).toEqual(
    ["_", "a-2.txt", "a-3.txt", "a.txt", "file.plain", "x__Ignore", "é.txt"].map(
      (name) => `/uploads/${name}`,
    ),
  );
  expect(await thread.files.read("/uploads/a.txt")).toBe("mine");
});

test("what an input hook removes is not kept", async () => {
  const plugins = [{ name: "no-files", input: (parts) => parts.filter(({ type }) => type === "text") }];
  const thread = createAgent({ model: small(), plugins }).thread("t");
  await thread.run([text("Total?"), sales]);
  expect(await paths(thread)).toEqual([]);
});

test("with no known window, an overflow moves the attachment and needs no summary", async () => {
  const model = picky();
  model.rule = (sent) => sent.length > 20_000;
  model.refusal = () => new SeleError("context_overflow", "Too long.");
  const thread = createAgent({ model }).thread("t");
  await thread.run([text("Total?"), sales]);
  expect([model.requests.length, ofType(thread, "compaction")]).toEqual([2, []]);
  expect(model.last()).toContain("/uploads/sales.csv");
});

test("every summary names the attachments that have left the request", async () => {
  const model = picky();
  const thread = createAgent({ model, compaction: { summarizeAt: 5000, keepMessages: 2 } }).thread("t");
  await thread.run([text("Look."), file("image/png", "pixels", "cat.png")]);
  for (let run = 0; run < 8; run++) await thread.run("word ".repeat(1000));
  expect(ofType(thread, "compaction").length).toBeGreaterThan(1);
  expect(model.last()).toContain("/uploads/cat.png");
  expect(await thread.files.read("/uploads/cat.png")).toBe("pixels");
});

test("an old thread's attachment that is not base64 is kept as it is", async () => {
  const store = memoryStore();
  const old = altering(store, btoa("abc"), "data:,abc");
  await createAgent({ model: small(), store: old })
    .thread("t")
    .run([file("text/plain", "abc")]);
  const model = small();
  const thread = createAgent({ model, store }).thread("t");
  await thread.run("Well?");
  expect(model.last()).not.toContain("data:,abc");
  expect(await thread.files.read("/uploads/file.plain")).toBe("data:,abc");
});

test.each(["/", "/uploads/"])(
  "attachments show through a mount at %s, beside its own files",
  async (mount) => {
    const model = small(({ messages }) =>
      messages.some(({ role }) => role === "assistant")
        ? "Fine."
        : calls(call("read_file", { file_path: "/uploads/sales.csv", limit: 1 })),
    );
    const thread = createAgent({ model, mounts: { [mount]: storeFiles(memoryStore(), "m") } }).thread("t");
    await thread.files.write("/uploads/theirs.txt", "theirs");
    await thread.run([sales]);
    expect(lastResults(model)[0].text).toContain("id,region");
    expect(await paths(thread)).toEqual(["/uploads/sales.csv", "/uploads/theirs.txt"]);
  },
);
