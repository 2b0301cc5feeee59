// How smallModel() has files written and tables worked out. The models here are scripted.
import { createAgent, memoryStore, storeFiles } from "sele";
import { codeTool } from "sele/code";
import { smallModel } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { approve, lastText, simple } from "../support/kit.ts";
import { answer, attempt, choices, fileText, list, step, times, wants } from "../support/small-model.ts";

const file_path = "/docs/lease.md";
const given = { [file_path]: "Rent: 900\nNo pets.\n" };
const change = (name, path, text) => [step(name, { file_path: path }), fileText(text)];

describe("a request for a new file", () => {
  test("may make one, but not change an old one", async () => {
    const script = [
      wants("create"),
      change("write_file", "docs/../docs/lease.md", "900\nPets."),
      change("write_file", "/rent.txt", "900"),
      "Saved.",
    ];
    const { files, requests } = await attempt("Save the rent.", script, { given });
    expect(files).toEqual({ ...given, "/rent.txt": "900" });
    expect(choices(requests[1])).not.toContain("edit_file");
    const isTold = [1, 3, 5].map((at) => lastText(requests[at]).includes("No file has changed"));
    expect(isTold).toEqual([true, true, false]);
  });

  test("does not write over a mounted file that it has never seen", async () => {
    const script = [wants("create"), change("write_file", file_path, "900"), answer("No.")];
    const mounts = { "/docs/": storeFiles(memoryStore(), "docs") };
    expect((await attempt("Save the rent.", script, { given, mounts })).files).toEqual(given);
  });

  test("may make many", async () => {
    const paths = ["/1", "/2", "/3", "/4", "/5"];
    const write = (file_path) => ["write_file", { file_path }];
    const later = paths
      .slice(1)
      .flatMap((path, at) => [list(...paths.slice(at + 1).map(write)), fileText(path)]);
    const script = [wants("create"), list(...paths.map(write)), fileText("/1"), later, "Saved."];
    const { files } = await attempt("Save five files.", script);
    expect(files).toEqual(Object.fromEntries(paths.map((path) => [path, path])));
  });

  test("is asked for the text after the calls before it, and makes the calls after it last", async () => {
    const tools = [simple("look", () => "Rent: 900"), simple("send", () => "Sent.")];
    const script = [
      wants("create"),
      list(["look"], ["write_file", { file_path: "/rent.txt" }], ["send"]),
      step("write_file", { file_path: "/rent.txt" }),
      fileText("900"),
      step("send"),
      answer("Done."),
    ];
    const { ran, requests, files } = await attempt("Save the rent, and send it.", script, { tools });
    expect(lastText(requests[3])).toContain("Rent: 900");
    expect(ran).toEqual(["look", "read_file", "write_file", "send"]);
    expect(files).toEqual({ "/rent.txt": "900" });
  });
});

describe("a request to change a file", () => {
  const edited = (before, ...script) =>
    attempt("Add c to l.txt", [wants("edit"), ...script], { given: { "/l.txt": before } });

  test.each([
    ["a\nb\n", "a\nb\nc\n"],
    ["\ufeffa\r\nb", "\ufeffa\r\nb\r\nc"],
    ["a\nb\n\n", "a\nb\nc\n\n"],
    ["", "a\nb\nc\n"],
  ])("has the short file %j written anew, and keeps its form", async (before, after) => {
    const { files } = await edited(before, change("edit_file", "l.txt", "a\nb\nc\n"), "Added.");
    expect(files).toEqual({ "/l.txt": after });
  });

  test("has only the lines of a long file given", async () => {
    const long = Array.from({ length: 300 }, (_, n) => `line ${n}.`).join("\n");
    const edits = JSON.stringify({ edits: [{ old_line: "line 7.", new_lines: "line 7.\nc" }] });
    const { files } = await edited(long, step("edit_file", { file_path: "/l.txt" }), edits, "Added.");
    expect(files).toEqual({ "/l.txt": long.replace("line 7.", "line 7.\nc") });
  });

  test.each([
    [{ old_line: "b", new_lines: "c" }, "a\nc\nd\n"],
    [{ old_line: "a", new_lines: "" }, "b\nd\n"],
    [{ old_line: "d", new_lines: "" }, "a\nb\n"],
  ])("loses no line to a rewrite, but only to %j", async (line, after) => {
    const script = [change("edit_file", "/l.txt", "c"), JSON.stringify({ edits: [line] }), "Done."];
    const { files, requests } = await edited("a\nb\nd\n", ...script);
    expect(requests[3].output.properties.edits.items.properties.old_line.enum).toEqual(["a", "b", "d"]);
    expect(files).toEqual({ "/l.txt": after });
  });

  test("may leave the file as it is, and is then told so before it answers", async () => {
    const { ran, requests } = await edited(
      "c\n",
      change("edit_file", "/l.txt", "c\n"),
      answer("It is there."),
    );
    expect(ran).toEqual(["read_file"]);
    expect(lastText(requests.at(-1))).toContain("No file has changed");
  });

  test("is not pressed on a model that goes round in circles", async () => {
    const { ran, requests } = await edited(
      "a\n",
      step("read_file", { file_path: "/l.txt" }),
      times(1),
      "It says a.",
    );
    expect([ran, requests.at(-1).output]).toEqual([["read_file"], undefined]);
  });

  test("is not made on a file that cannot be read", async () => {
    const missing = step("edit_file", { file_path: "/m.txt" });
    const { ran, result } = await edited(
      "a\n",
      missing,
      '{"function":"none"}',
      missing,
      answer("No such file."),
    );
    expect([ran, result.text]).toEqual([["read_file", "read_file"], "No such file."]);
  });

  test("does not make its change twice", async () => {
    const twice = list(["edit_file", { file_path: "l.txt" }], ["edit_file", { file_path: "/l.txt" }]);
    const { files } = await edited("a\n", twice, fileText("a\nc"), "Added.");
    expect(files).toEqual({ "/l.txt": "a\nc\n" });
  });

  test("can lose a whole file only if the request wants that", async () => {
    const offered = async (wish) =>
      choices((await attempt("No pets.", [wants(wish), answer("OK")], { given })).requests[1]);
    expect((await offered("edit")).sort()).toEqual(["edit_file", "grep", "ls", "read_file"]);
    const script = [wants("delete"), step("delete_file", { file_path }), answer("Gone.")];
    expect((await attempt("Delete the lease.", script, { given })).files).toEqual({});
  });

  test("waits for its approval, and goes on in a fork in another process", async () => {
    const options = { store: memoryStore(), interruptOn: { edit_file: true } };
    const script = [wants("edit"), change("edit_file", file_path, "Rent: 900\nPets.")];
    const { thread } = await attempt("Allow pets in lease.md", script, { given, ...options });
    const { id } = await thread.fork();
    const model = scriptedModel([wants("edit"), ...answer("Done.")]);
    const fork = createAgent({ model, plugins: [smallModel()], ...options }).thread(id);
    await fork.ready;
    const { pending } = await fork.resume();
    expect((await fork.resume(pending.map(approve))).text).toBe("Done.");
    expect(await fork.files.read(file_path)).toBe("Rent: 900\nPets.\n");
    expect(await thread.files.read(file_path)).toBe(given[file_path]);
  });
});

test("an app's own tools with the names of the file tools are called as they are", async () => {
  const input = { type: "object", properties: { path: { type: "string" } } };
  const tools = ["read_file", "write_file"].map((name) => simple(name, () => "OK", { input }));
  const script = [
    wants("edit"),
    step("read_file", { path: "a" }),
    step("write_file", { path: "a" }),
    answer("Done."),
  ];
  const { of } = await attempt("Change a.", script, { builtins: false, tools });
  expect(of("tool_start").map(({ input }) => input)).toEqual([{ path: "a" }, { path: "a" }]);
});

describe("a table", () => {
  const table = {
    "/t.csv": "\ufeffOrt;Betrag '26;Zahl\r\nAlta;1,1;2\r\nBodo;2,5;1\r\nAlta;2,2;3\r\nOslo;4,5;3\r\n",
  };
  const column = "Betrag '26";
  const ask = (...script) =>
    attempt("Was steht in t.csv?", [wants("neither"), ...script], { given: table, tools: [codeTool()] });

  const part = (filter, column) => JSON.stringify({ filter, column });

  test.each([
    [part("r['Ort'] === 'Alta'", column), '"count":2,"total":3.3,"average":1.65,"lowest":{"Ort":"Alta"'],
    [part("true", column), '"highest":{"Ort":"Oslo"'],
    [part("true", `Zahl * ${column}`), '"total":24.8'],
  ])("has the figures of %s worked out by a script", async (reply, figures) => {
    const { requests, result } = await ask(reply, "So viel.");
    expect(lastText(requests[1])).toContain("2.2");
    expect(lastText(requests[1])).not.toContain("Oslo");
    expect(lastText(requests[2]).replaceAll('\\"', '"')).toContain(figures);
    expect(result.text).toBe("So viel.");
  });

  test("is left to the model's own code if its filter fails", async () => {
    const { requests } = await ask(part("r.Ort ===", column), answer("Nein."));
    expect(choices(requests[2])).toContain("run_code");
  });

  test("cannot be changed by a filter, though a new file is wanted", async () => {
    const filter = 'files.write("/t.csv", "")';
    const script = [wants("create"), part(filter, column), answer("Nein.")];
    expect((await attempt("Zähle t.csv", script, { given: table, tools: [codeTool()] })).files).toEqual(
      table,
    );
  });
});
