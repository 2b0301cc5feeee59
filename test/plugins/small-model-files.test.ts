// How smallModel() has files written . The models here are scripted.
import { createAgent, memoryStore, storeFiles } from "sele";
import { codeTool } from "sele/code";
import { smallModel } from "sele/plugins";
import { describe, expect, test } from "vitest";
import { approve, lastText, simple } from "../support/kit.ts";
import {
  answer,
  attempt,
  choices,
  deed,
  fileText,
  list,
  sorted,
  steadyModel,
  step,
  times,
  wants,
} from "../support/small-model.ts";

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

  test("does not write over a mounted file that it was not allowed to read", async () => {
    const write = step("write_file", { file_path });
    const script = [wants("create"), write, wants("create"), write, answer("No.")];
    const mounts = { "/docs/": storeFiles(memoryStore(), "docs") };
    const { thread, result } = await attempt("Save.", script, {
      given,
      mounts,
      interruptOn: { read_file: true },
    });
    expect((await thread.resume([{ id: result.pending[0].id, action: "reject" }])).text).toBe("No.");
    expect(await thread.files.read(file_path)).toBe(given[file_path]);
  });

  test("lets a script make one, but not change an old one", async () => {
    const code = `await files.write("/rent.txt", "900"); await files.write("${file_path}", "");`;
    const script = [wants("create"), step("run_code", { code }), answer("Saved.")];
    const { files } = await attempt("Save the rent.", script, { given, tools: [codeTool()] });
    expect(files).toEqual({ ...given, "/rent.txt": "900" });
  });

  test("is offered `write_file` alone when the model has gone round in circles", async () => {
    const look = step("read_file", { file_path });
    const script = [wants("create"), look, times(1), change("write_file", "/rent.txt", "900"), "Saved."];
    const { files, requests } = await attempt("Save the rent of lease.md", script, { given });
    expect([choices(requests[3]), files["/rent.txt"]]).toEqual([["write_file"], "900"]);
  });

  test("may make many", async () => {
    const paths = ["/1", "/2", "/3", "/4", "/5"];
    const write = (file_path) => ["write_file", { file_path }];
    const script = [wants("create"), list(...paths.map(write)), paths.map(fileText), "Saved."];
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
    const { ran, requests } = await edited("c\n", change("edit_file", "/l.txt", "c\n"), "It is there.");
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

  test("is made when the model lists it after a read that has been made", async () => {
    const both = list(["read_file", { file_path: "/l.txt" }], ["edit_file", { file_path: "/l.txt" }]);
    const { files } = await edited("a\n", both, times(1), change("edit_file", "/l.txt", "a\nc"), "Added.");
    expect(files).toEqual({ "/l.txt": "a\nc\n" });
  });

  test("is not made on a file that cannot be read", async () => {
    const missing = step("edit_file", { file_path: "/m.txt" });
    const { ran, result } = await edited(
      "a\n",
      missing,
      sorted(["ls"]),
      '{"function":"none"}',
      missing,
      "No such file.",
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
    const model = steadyModel([wants("edit"), ...answer("Done.")]);
    const fork = createAgent({ model, plugins: [smallModel()], ...options }).thread(id);
    await fork.ready;
    const { pending } = await fork.resume();
    expect((await fork.resume(pending.map(approve))).text).toBe("Done.");
    expect(await fork.files.read(file_path)).toBe("Rent: 900\nPets.\n");
    expect(await thread.files.read(file_path)).toBe(given[file_path]);
  });
});

describe("a model that is asked twice what the request wants", () => {
  const ask = (first, second, ...script) =>
    attempt("Draft a reply to lease.md", [wants(first), second, ...script], { given, steady: false });

  test.each([
    ["edit", "draft a text"],
    ["delete", "summarize"],
    ["neither", "correct a file"],
    ["neither", "delete a whole file"],
  ])("and says %s, and then %s, can change no file, and is to ask the user", async (first, second) => {
    const { requests } = await ask(first, deed(second), answer("Shall I?"));
    expect(choices(requests[1]).sort()).toEqual(["grep", "ls", "read_file"]);
    expect(lastText(requests[2])).toContain("ask whether to change the file");
  });

  test.each([
    ["delete", "remove a line from a file", "edit_file"],
    ["edit", "delete a whole file", "edit_file"],
    ["edit", "save something in a new file", "write_file"],
  ])("and says %s, and then %s, is offered only %s", async (first, second, tool) => {
    const { requests } = await ask(first, deed(second), answer("No."));
    expect(choices(requests[1]).filter((name) => !["grep", "ls", "read_file"].includes(name))).toEqual([
      tool,
    ]);
    expect(lastText(requests[2])).not.toContain("ask whether");
  });

  test("is bound by its first answer if the second is of no use", async () => {
    const erase = { calls: [{ name: "delete_file", input: { file_path } }] };
    expect((await ask("neither", erase, "No.")).files).toEqual(given);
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
