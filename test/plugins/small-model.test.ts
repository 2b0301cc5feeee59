// The models here are scripted. docs/eval.md has the results of real ones.
import { createAgent, memoryStore, SeleError } from "sele";
import { codeTool } from "sele/code";
import { createAgent as createCore } from "sele/core";
import { files, smallModel, toolSearch } from "sele/plugins";
import { replay, scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { approve, call, calls, lastText, simple } from "../support/kit.ts";
import { answer, attempt, choices, fileText, steadyModel, step, wants } from "../support/small-model.ts";

const file_path = "/docs/lease.md";
const given = { [file_path]: "Rent: 900\nNo pets.\n" };
const EDIT = { file_path, old_string: "No pets", new_string: "Pets" };
const ALLOW_PETS = [step("edit_file", { file_path }), fileText("Rent: 900\nPets.\n")];
const namesOf = ({ tools }) => tools.map(({ name }) => name);
const pay = simple("pay", () => "Paid.");
const noFiles = { builtins: false, tools: [pay, simple("ship", () => "Shipped.")] };

test.each([{ examples: false }, { readFirst: "no" }])("the options %j are refused", (options) => {
  expect(() => smallModel(options)).toThrow(/smallModel/);
});

test("an agent with no tools is asked in the usual way", async () => {
  const { requests, result } = await attempt("Hello", ["Hi."], { builtins: false });
  expect([requests.length, requests[0].output, result.text]).toEqual([1, undefined, "Hi."]);
});

test("the tools that look into files are offered once there are files, on a mount too", async () => {
  const { requests } = await attempt("Hello", [wants("neither"), step("ls"), answer("Hi.")]);
  expect([choices(requests[1]), choices(requests[2]).sort()]).toEqual([["ls"], ["grep", "ls", "read_file"]]);
});

test.each([
  ["Save the rent of lease.md in /docs/rent.txt", "There is no file /docs/rent.txt yet."],
  ["把租金存到rent.txt里", "There is no file rent.txt yet."],
  ["Fix LEASE.md, pay 3.50, and tell kv22@example.com", undefined],
  ["Fix /mounted/lease.txt", undefined],
])("the first question about %j has the fact %j", async (asked, fact) => {
  const { requests } = await attempt(asked, [wants("neither"), answer("No.")], { given });
  expect(/There is no .*/.exec(lastText(requests[0]))?.[0]).toBe(fact);
});

describe("a request that wants only a reply", () => {
  test("is offered no tool that changes files", async () => {
    const { requests, result } = await attempt("Sum up lease.md", [wants("neither"), answer("900.")], {
      given,
    });
    expect(choices(requests[1]).sort()).toEqual(["grep", "ls", "read_file"]);
    expect(result.text).toBe("900.");
  });

  test.each([
    ["edit_file", EDIT],
    ["write_file", { file_path, content: "" }],
    ["write_file", { file_path: "/summary.md", content: "900" }],
    ["delete_file", { file_path }],
    ["run_code", { code: `await files.write("${file_path}", "")` }],
    ["run_code", { code: `await tools.delete_file({ file_path: "${file_path}" })`, read_only: false }],
  ])("changes no file by %s %j, and the model is told", async (name, input) => {
    const script = [wants("neither"), "No JSON.", calls(call(name, input)), "900."];
    const { files, requests, of } = await attempt("Sum up the lease", script, { given, tools: [codeTool()] });
    expect(files).toEqual(given);
    expect(namesOf(requests[2])).not.toContain("edit_file");
    expect(of("tool_result")).toMatchObject([{ isError: true }]);
  });

  test("binds a script that is approved in another process", async () => {
    const options = { store: memoryStore(), tools: [codeTool()], interruptOn: { run_code: true } };
    const script = [wants("neither"), step("run_code", { code: `await files.write("${file_path}", "")` })];
    const { result } = await attempt("Sum up the lease", script, { given, ...options });
    const model = steadyModel([wants("neither"), ...answer("900.")]);
    const thread = createAgent({ model, plugins: [smallModel()], ...options }).thread("t");
    expect((await thread.resume(result.pending.map(approve))).text).toBe("900.");
    expect(await thread.files.read(file_path)).toBe(given[file_path]);
  });

  test("binds a subagent by the user's words, and not by its task", async () => {
    const subagents = [{ name: "clerk", description: "Does paperwork." }];
    const script = [
      wants("neither"),
      step("task", { subagent_type: "clerk", description: "Allow pets." }),
      wants("neither"),
      calls(call("edit_file", EDIT)),
      "I could not.",
      answer("No pets."),
    ];
    const { files, requests } = await attempt("Are pets allowed?", script, { given, subagents });
    expect(lastText(requests[2])).toContain("Are pets allowed?");
    expect(lastText(requests[2])).not.toContain("Allow pets.");
    expect(files).toEqual(given);
  });

  test("does not bind the next request, which is asked about with the answer before it", async () => {
    const script = [wants("neither"), answer("Shall I allow pets?"), wants("edit"), ALLOW_PETS, "Done."];
    const { thread, requests } = await attempt("Are pets allowed?", script, { given });
    await thread.run("Yes.");
    expect(lastText(requests[3])).toContain("Shall I allow pets?");
    expect(await thread.files.read(file_path)).toContain("\nPets.");
  });
});

test("a thread replays without differences", async () => {
  const script = [wants("edit"), ALLOW_PETS, "OK"];
  const { thread } = await attempt("Allow pets in lease.md", script, { given });
  expect((await replay(await thread.export(), { plugins: [smallModel()] })).differences).toEqual([]);
});

describe("the usual way", () => {
  const both = calls(call("pay", { sum: 4 }), call("ship"));
  const refused = new SeleError("model_error", "No response_format.", { rejected: true });

  test.each([
    ["prose", "Sure!"],
    ["nothing", ""],
    ["another object", '{"wants":"toString","calls":[{"name":"rob"}]}'],
    ["a reply that is cut off", { text: '{"calls": [{"na', stop: "length" }],
    ["a refusal of the schema", refused],
    ["the calls themselves", both],
  ])("is taken after %s, and its replies stand", async (_, toQuestion) => {
    for (const builtins of [true, false]) {
      const script = (request) => {
        if (request.output) return toQuestion;
        return request.messages.some(({ role }) => role === "assistant") ? "Both done." : both;
      };
      const { ran, result, of } = await attempt("Pay four, and ship.", script, { ...noFiles, builtins });
      expect([ran, result.text]).toEqual([["pay", "ship"], "Both done."]);
      expect(
        of("revision")
          .flatMap(({ changes }) => changes)
          .filter(([, message]) => !message),
      ).toEqual([]);
    }
  });

  test("is not taken because of an outage", async () => {
    const down = () => new SeleError("model_error", "Down.", { retryable: true });
    const model = scriptedModel(down);
    await expect(attempt("Hello", [], { model, retry: { attempts: 1 } })).rejects.toThrow("Down.");
    expect(model.requests).toHaveLength(1);
  });

  test("is taken for every step without `constrained`, with fewer tools", async () => {
    const { requests } = await attempt("Allow pets.", [wants("edit"), "No."], {
      given,
      parts: { constrained: false },
    });
    expect(namesOf(requests[1]).sort()).toEqual([
      "delete_file",
      "edit_file",
      "grep",
      "ls",
      "read_file",
      "write_file",
    ]);
  });
});

describe("looking first", () => {
  const script = [wants("neither"), answer("900.")];

  test.each([
    ["What does /docs/lease.md say?", 1],
    ["Was steht in „Lease.md“?", 1],
    ["请总结lease.md的内容", 1],
    ["What is in release.md, or lease.md.bak?", 0],
  ])("%s reads %i files", async (asked, count) => {
    const { ran, requests } = await attempt(asked, script, { given });
    expect(ran).toHaveLength(count);
    expect(lastText(requests[1]).includes(JSON.stringify("Rent: 900\nNo pets."))).toBe(count > 0);
  });

  test.each([
    [file_path, ["read_file"]],
    ["none", []],
  ])("has the model pick a file if the task names none: %s", async (file_to_read, expected) => {
    const script = [JSON.stringify({ wants: "neither", file_to_read }), answer("900.")];
    const { ran, requests } = await attempt("Wie hoch ist die Miete?", script, { given });
    expect(requests[0].output.properties.file_to_read.enum).toEqual([file_path, "none"]);
    expect(ran).toEqual(expected);
  });

  test("waits for a read's approval, and does not make a rejected one again", async () => {
    const { thread, result, requests } = await attempt("Sum up lease.md", [wants("neither"), ...script], {
      given,
      interruptOn: { read_file: true },
    });
    expect((await thread.resume([{ id: result.pending[0].id, action: "reject" }])).status).toBe("done");
    expect(JSON.stringify(requests)).not.toContain("Rent");
  });

  test("works on the core", async () => {
    const model = steadyModel(script);
    const thread = createCore({ model, plugins: [files(), smallModel()] }).thread("t");
    await thread.files.write(file_path, given[file_path]);
    await thread.run("Sum up lease.md");
    expect(lastText(model.requests.at(-1))).toContain("Rent: 900");
  });

  test("searches for tools, and offers those found under their own rules", async () => {
    const track = simple("track_parcel", () => "In Molde.", { description: "Find where a parcel is." });
    const options = { plugins: [toolSearch([track])], interruptOn: { track_parcel: true } };
    const script = [wants("neither"), step("track_parcel"), wants("neither"), answer("Molde.")];
    const { requests, result, thread } = await attempt("Where is my parcel?", script, options);
    expect(choices(requests[1])).toContain("track_parcel");
    expect(choices(requests[1])).not.toContain("call_tool");
    await thread.resume(result.pending.map(approve));
    expect(lastText(requests[3])).toContain("In Molde.");
  });

  test("can be switched off", async () => {
    const options = { given, plugins: [toolSearch([pay])], parts: { readFirst: false, findFirst: false } };
    expect((await attempt("Pay as lease.md says.", script, options)).ran).toEqual([]);
  });
});
