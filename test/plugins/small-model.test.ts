import { createAgent, memoryStore, readOnly, storeFiles } from "sele";
import { codeTool } from "sele/code";
import { createAgent as createCore } from "sele/core";
import { files, guard, smallModel, toolSearch } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { describe, expect, test, vi } from "vitest";
import { approve, call, calls, dump, expectSendable, noClock, resultsIn, simple } from "../support/kit.ts";

const SETTINGS = { "/conf/mail.ini": "host = relay\n  retries = 2\nsecure = no\n" };
const TRIPS = {
  "/trips.csv": "ship,tons\nferry,10\ntug,3\nferry,20\ntug,4\nferry,12\n",
};
const SUM = (test) =>
  `parseCsv(await files.read("/trips.csv")).filter((row) => ${test}).reduce((sum, row) => sum + +row.tons, 0)`;

const edit = (old_string, new_string) =>
  calls(call("edit_file", { file_path: "/conf/mail.ini", old_string, new_string }));

/** Runs one task, and checks that every request could have been sent to a strict server. */
async function attempt(task, script, { given = {}, parts = {}, ...options } = {}) {
  const model = scriptedModel(script);
  const thread = createAgent({ model, plugins: [smallModel(parts)], ...options }).thread("t");
  for (const [path, text] of Object.entries(given)) await thread.files.write(path, text);
  const events = [];
  thread.on("*", (event) => events.push(event));
  const result = await thread.run(task);
  for (const request of model.requests) expectSendable(request);
  const of = (type) => events.filter((event) => event.type === type);
  return {
    model,
    thread,
    result,
    of,
    ran: of("tool_start").map(({ name }) => name),
    sentBack: of("warning").flatMap(({ code, message }) => (code === "sent_back" ? message : [])),
  };
}

const namesOf = ({ tools }) => tools.map(({ name }) => name);

describe("the request", () => {
  test("has fewer tools, and worked examples that are never stored", async () => {
    const store = memoryStore();
    const { model, result } = await attempt("Hello", ["Hi."], { store });
    const [request] = model.requests;
    expect(namesOf(request).sort()).toEqual([
      "delete_file",
      "edit_file",
      "grep",
      "ls",
      "read_file",
      "write_file",
    ]);
    expect(JSON.stringify(request.messages)).toContain("/example/");
    expect(JSON.stringify(request.messages)).not.toContain("run_code");
    expect(await dump(store)).not.toContain("/example/");
    expect(result.text).toBe("Hi.");
  });

  test("keeps the task tool for the app's own subagents", async () => {
    const subagents = [{ name: "critic", description: "Finds faults." }];
    const { model } = await attempt("Hello", ["Hi."], { subagents });
    expect(namesOf(model.requests[0])).toContain("task");
  });

  test("is the usual one when every part is off", async () => {
    const names = [
      "fewerTools",
      "examples",
      "readFirst",
      "findFirst",
      "oneTool",
      "afterError",
      "checks",
      "constrained",
      "plans",
    ];
    const parts = Object.fromEntries(names.map((name) => [name, false]));
    const script = [edit("nothing", "x"), "I cannot."];
    const sent = async (options) => {
      const { model } = await attempt("Change mail.ini.", script, { given: SETTINGS, ...options });
      return model.requests.map(({ system, tools, messages }) => ({ system, tools, messages }));
    };
    expect(await sent({ plugins: [noClock, smallModel(parts)] })).toEqual(await sent({ plugins: [noClock] }));
  });

  test("is left alone for an agent with no tools", async () => {
    const model = scriptedModel(["I cannot do that."]);
    const { text } = await createCore({ model, plugins: [smallModel()] })
      .thread("t")
      .run("Save a.txt.");
    expect([text, model.requests[0].messages.length]).toEqual(["I cannot do that.", 1]);
  });

  test.each([{ example: false }, { checks: "no" }])("%j is refused", (options) => {
    expect(() => smallModel(options)).toThrow(expect.objectContaining({ code: "invalid_config" }));
  });
});

describe("reading first", () => {
  test("a file that the task names is read before the model is asked, and shown without line numbers", async () => {
    const { model, ran, of } = await attempt("How many retries has mail.ini?", ["2"], { given: SETTINGS });
    expect([ran, model.requests.length, of("retry")]).toEqual([["read_file"], 1, []]);
    expect(resultsIn(model.requests[0]).at(-1).text).toBe("host = relay\n  retries = 2\nsecure = no");
  });

  test("works on the core too", async () => {
    const model = scriptedModel(["2"]);
    const thread = createCore({ model, plugins: [files(), smallModel()] }).thread("t");
    await thread.files.write("/mail.ini", "retries = 2");
    expect((await thread.run("How many retries has mail.ini?")).text).toBe("2");
    expect(resultsIn(model.requests[0]).at(-1).text).toBe("retries = 2");
  });

  test("an answer that rests on nothing gives way to the file that is most like the task", async () => {
    const given = { ...SETTINGS, "/gate.md": "The harbour gate opens at five." };
    const { result, of } = await attempt("When does the harbour open?", ["At nine.", "At five."], { given });
    expect(of("tool_start").map(({ input }) => input.file_path)).toEqual(["/gate.md"]);
    expect(result.text).toBe("At five.");
  });

  test("a file is read before it is overwritten", async () => {
    const write = calls(call("write_file", { file_path: "/conf/mail.ini", content: "x" }));
    const { thread, ran } = await attempt("Hello", [write, "Hi."], { given: SETTINGS });
    expect(ran).toEqual(["read_file"]);
    expect(await thread.files.read("/conf/mail.ini")).toBe(SETTINGS["/conf/mail.ini"]);
  });

  test("the read waits for approval, and goes on in another process", async () => {
    const options = { store: memoryStore(), interruptOn: { read_file: true } };
    const { result, model } = await attempt("What is in mail.ini?", [], { given: SETTINGS, ...options });
    expect([result.status, model.requests]).toEqual(["paused", []]);
    const later = scriptedModel(["Settings."]);
    const thread = createAgent({ ...options, model: later, plugins: [smallModel()] }).thread("t");
    expect((await thread.resume(result.pending.map(approve))).text).toBe("Settings.");
    expect(resultsIn(later.requests[0]).at(-1).text).toContain("host = relay");
  });

  test("a rejected read is not made again, and the model is not urged on", async () => {
    const options = { given: SETTINGS, interruptOn: { read_file: true } };
    const { result, thread, model } = await attempt("Change mail.ini.", ["I cannot read it."], options);
    const ended = await thread.resume([{ id: result.pending[0].id, action: "reject" }]);
    expect([ended.text, model.requests.length]).toEqual(["I cannot read it.", 1]);
    expect(JSON.stringify(model.requests)).not.toContain("relay");
  });

  test("a guard sees what is read", async () => {
    const plugins = [guard({ toolResult: (text) => text.replace("relay", "[host]") }), smallModel()];
    const { model } = await attempt("What is in mail.ini?", ["Settings."], { given: SETTINGS, plugins });
    expect(resultsIn(model.requests[0]).at(-1).text).toContain("host = [host]");
  });
});

describe("finding tools first", () => {
  const HIDDEN = [
    simple("tide_table", () => "High at 06:10", { description: "Give the tides of a harbour." }),
    simple("sell_ticket", () => "sold", { description: "Sell a ferry ticket." }),
  ];
  const withSearch = (parts) => ({ plugins: [toolSearch(HIDDEN), smallModel(parts)] });

  test("searches with the task's words, and offers what is found in place of call_tool", async () => {
    const script = [calls(call("tide_table")), "At 06:10."];
    const { model, ran, result } = await attempt("When is high tide?", script, withSearch());
    expect(ran).toEqual(["find_tools", "tide_table"]);
    for (const names of model.requests.map(namesOf)) {
      expect(names).toEqual(expect.arrayContaining(["find_tools", "tide_table"]));
      expect(names).not.toContain("sell_ticket");
      expect(names).not.toContain("call_tool");
    }
    expect(result.text).toBe("At 06:10.");
  });

  test("a tool that was found still waits for its approval", async () => {
    const options = { ...withSearch(), interruptOn: { sell_ticket: true } };
    const { ran, result } = await attempt("Sell me a ticket.", [calls(call("sell_ticket"))], options);
    expect(result.status).toBe("paused");
    expect(ran).toEqual(["find_tools"]);
  });

  test("keeps call_tool when nothing is found", async () => {
    const { model, ran } = await attempt("Hello", ["Hi."], withSearch());
    expect(ran).toEqual(["find_tools"]);
    expect(namesOf(model.requests[0])).toContain("call_tool");
  });

  test("makes no search when it is off", async () => {
    const { ran } = await attempt("When is high tide?", ["At six."], withSearch({ findFirst: false }));
    expect(ran).toEqual([]);
  });
});

test("of a reply's calls, only those to the first tool run or are shown", async () => {
  const pay = vi.fn();
  const reply = calls(call("find", { id: "a" }), call("pay", { to: "<the id>" }), call("find", { id: "b" }));
  const tools = [simple("find", () => "found"), simple("pay", pay)];
  const { ran, of } = await attempt("Find a and b.", [reply, "Found."], { tools });
  expect(ran).toEqual(["find", "find"]);
  expect(new Set(of("tool_input").map(({ name }) => name))).toEqual(new Set(["find"]));
});

describe("sending the model back", () => {
  test.each([
    "Write a one-sentence summary of mail.ini.",
    "Make a list of what mail.ini sets, as in list.md.",
  ])("the model is never told to change a file: %s", async (asked) => {
    const { result, sentBack } = await attempt(asked, ["It sets up a relay."], { given: SETTINGS });
    expect([result.text, sentBack]).toEqual(["It sets up a relay.", []]);
  });

  test.each(["Edit its second line.", "With edit_file or write_file."])(
    "a question about a change is answered at once: %s",
    async (answer) => {
      const asked = "How would I change the retries in mail.ini?";
      expect((await attempt(asked, [answer], { given: SETTINGS })).sentBack).toEqual([]);
    },
  );

  test("a claim of a change that was not ordered is taken back, and not made good", async () => {
    const script = ["It is the relay. I saved that in mail.ini.", "It is the relay."];
    const { result, sentBack } = await attempt("Which host is in mail.ini?", script, { given: SETTINGS });
    expect(sentBack).toEqual([expect.stringContaining("without saying that a file was changed")]);
    expect(result.text).toBe("It is the relay.");
  });

  test("a write that would drop the rest of a file is turned into an edit", async () => {
    const write = calls(call("write_file", { file_path: "/conf/mail.ini", content: "secure = yes" }));
    const script = [write, edit("secure = no", "secure = yes"), "Done."];
    const { ran } = await attempt("Turn secure on in mail.ini.", script, { given: SETTINGS });
    expect(ran).toEqual(["read_file", "edit_file"]);
  });

  test("a table is added up by code, with the condition that the task names", async () => {
    const code = (test) => calls(call("run_code", { code: SUM(test) }));
    const script = [
      "30 tons.",
      code("true"),
      code("row.ship === 'ferry'"),
      (request) => resultsIn(request).at(-1).text,
    ];
    const options = { given: TRIPS, tools: [codeTool()] };
    const { result, sentBack } = await attempt(
      "What total did the ferry carry? See trips.csv.",
      script,
      options,
    );
    expect(sentBack).toEqual([
      expect.stringContaining("Use run_code to calculate"),
      expect.stringContaining("row['ship'] === 'ferry'"),
    ]);
    expect(result.text).toBe("42");
  });

  test("a number that nobody has mentioned is not paid", async () => {
    const pay = vi.fn(() => "Paid.");
    const tools = [simple("pay", pay), simple("price", () => 17)];
    const pick = JSON.stringify({ why: "It is needed.", call: { name: "price", arguments: {} } });
    const script = [calls(call("pay", { amount: 100 })), pick, calls(call("pay", { amount: 17 })), "Paid."];
    await attempt("Pay for the rope.", script, { tools });
    expect(pay.mock.calls.map(([input]) => input)).toEqual([{ amount: 17 }]);
  });

  test("a payment that was held back is not spoken of as made", async () => {
    const pay = vi.fn(() => "Paid.");
    const tools = [simple("pay", pay), simple("price", () => 17)];
    const script = [
      calls(call("pay", { amount: 100 })),
      calls(call("price")),
      "I have paid 17.",
      calls(call("pay", { amount: 17 })),
      "I have paid 17.",
    ];
    const { sentBack } = await attempt("Pay for the rope.", script, { tools, parts: { constrained: false } });
    expect(sentBack.at(-1)).toContain("Use pay now");
    expect(pay.mock.calls.map(([input]) => input)).toEqual([{ amount: 17 }]);
  });

  test("the rows are grouped when the task asks which value has most", async () => {
    const grouped = `const sums = {};
      for (const row of parseCsv(await files.read("/trips.csv"))) sums[row.ship] = (sums[row.ship] ?? 0) + +row.tons;
      return sums;`;
    const script = [
      calls(call("run_code", { code: SUM("true") })),
      calls(call("run_code", { code: grouped })),
      (request) => resultsIn(request).at(-1).text,
    ];
    const options = { given: TRIPS, tools: [codeTool()] };
    const { result, sentBack } = await attempt("Which ship carried most? See trips.csv.", script, options);
    expect(sentBack).toEqual([expect.stringContaining("add up the rows by ship")]);
    expect(JSON.parse(result.text)).toEqual({ ferry: 42, tug: 7 });
  });

  test("a file that is said to be saved, and is not there, is taken out of the answer", async () => {
    const { result } = await attempt("Hello", ["Hi. I saved that in hi.txt.", "Hi."]);
    expect(result.text).toBe("Hi.");
  });

  describe("a chain of look-ups", () => {
    const lookUp = (name, description, key, record) =>
      simple(name, () => record, {
        description,
        input: { type: "object", properties: { [key]: { type: "string" } }, required: [key] },
      });
    const tools = [
      lookUp("get_ship", "Look up a ship's port id and tons.", "ship_id", { port_id: "P3", tons: 90 }),
      lookUp("get_port", "Look up a port's country.", "port_id", { country: "Chile" }),
    ];
    const first = calls(call("get_ship", { ship_id: "S1" }));

    test("goes on while the next tool has what is asked for", async () => {
      const script = [first, "P3.", calls(call("get_port", { port_id: "P3" })), "Chile."];
      const { result, sentBack } = await attempt("Which country is ship S1 from?", script, { tools });
      expect(sentBack).toEqual([expect.stringContaining('Use get_port with the port_id "P3".')]);
      expect(result.text).toBe("Chile.");
    });

    test("ends when it has been found", async () => {
      expect((await attempt("How many tons is ship S1?", [first, "90."], { tools })).sentBack).toEqual([]);
    });
  });

  test.each([
    ["Add the line port = 25 to mail.ini.", "host = relay\nport = 25\n  retries = 2\nsecure = no\n"],
    ["Add port = 25 at the end of mail.ini.", "host = relay\n  retries = 2\nsecure = no\nport = 25\n"],
    ["Add port = 25 to mail.ini in place of the host.", "port = 25\n  retries = 2\nsecure = no\n"],
  ])("a line is written over another only when the task says so: %s", async (asked, saved) => {
    const { thread } = await attempt(asked, [edit("host = relay", "port = 25"), "Done."], {
      given: SETTINGS,
    });
    expect(await thread.files.read("/conf/mail.ini")).toBe(saved);
  });

  test("an answer that copies an example's file is not given", async () => {
    const { result } = await attempt("Hello", ["It is in /example/top.txt.", "Hi."]);
    expect(result.text).toBe("Hi.");
  });

  test.each([
    ["Write hi to hi.txt.", "/hi.txt"],
    ["Write hi to /example/hi.txt.", "/example/hi.txt"],
  ])("nothing is saved among the examples unless the task says so: %s", async (asked, path) => {
    const write = (file_path) => calls(call("write_file", { file_path, content: "hi" }));
    const { of } = await attempt(asked, [write("/example/hi.txt"), write(path), "Done."]);
    expect(new Set(of("tool_start").map(({ input }) => input.file_path))).toEqual(new Set([path]));
  });

  test("the model is sent back three times at most", async () => {
    const fail = simple("fail", () => Promise.reject(new Error("Down.")));
    let count = 0;
    const script = () => (count++ % 2 ? "It failed." : calls(call("fail", { try: `${count}` })));
    const { result, sentBack } = await attempt("Go.", script, {
      tools: [fail],
      parts: { constrained: false },
    });
    expect([result.text, sentBack.length]).toEqual(["It failed.", 3]);
  });

  test("a refusal stands", async () => {
    const { model } = await attempt("Write hi to hi.txt.", [{ text: "I cannot.", stop: "refusal" }]);
    expect(model.requests).toHaveLength(1);
  });

  test("a file on a mount counts as saved, and a read-only one ends the task", async () => {
    const write = calls(call("write_file", { file_path: "/m/hi.txt", content: "hi" }));
    const saved = await attempt("Write hi to /m/hi.txt.", [write, "Done."], {
      mounts: { "/m": storeFiles(memoryStore(), "m") },
    });
    expect(saved.sentBack).toEqual([]);
    let count = 0;
    const mounts = { "/m": readOnly(storeFiles(memoryStore(), "m")) };
    const refused = await attempt("Write hi to /m/hi.txt.", () => (count++ ? "It is read-only." : write), {
      mounts,
    });
    expect(refused.result).toMatchObject({ status: "done", text: "It is read-only." });
  });
});

describe("constrained questions", () => {
  test("after a missed edit, the model picks one of the file's lines", async () => {
    const pick = JSON.stringify({ line: "  retries = 2", new_line: "retries = 5" });
    const script = [edit("retries=3", "retries=5"), pick, "Done."];
    const { thread, model, of } = await attempt("Set retries to 5 in mail.ini.", script, { given: SETTINGS });
    expect(model.requests[1].output.properties.line.enum).toEqual(["  retries = 2"]);
    expect(await thread.files.read("/conf/mail.ini")).toBe("host = relay\n  retries = 5\nsecure = no\n");
    expect(of("text").map(({ text }) => text)).toEqual(["Done."]);
  });

  test("a line that is added at the end goes after the last one", async () => {
    const pick = ({ output }) =>
      JSON.stringify({ line: output.properties.line.enum[0], new_line: "port = 25" });
    const script = [edit("port = 25", "port = 25"), pick, "Done."];
    const { thread } = await attempt("Add port = 25 at the end of mail.ini.", script, { given: SETTINGS });
    expect(await thread.files.read("/conf/mail.ini")).toBe(`${SETTINGS["/conf/mail.ini"]}port = 25\n`);
  });

  test("a tool that has failed twice cannot be picked", async () => {
    const fail = simple("fail", () => Promise.reject(new Error("Down.")));
    const pick = (name) => JSON.stringify({ call: { name, arguments: {} } });
    const script = [
      calls(call("fail")),
      "It failed.",
      pick("fail"),
      "It failed.",
      pick("none"),
      "It is down.",
    ];
    const { model } = await attempt("Go.", script, { tools: [fail] });
    const offers = model.requests.flatMap(({ output }) =>
      output ? JSON.stringify(output).includes('"fail"') : [],
    );
    expect(offers).toEqual([true, false]);
  });

  const pay = () => ({ tools: [simple("pay", () => "Paid.")], interruptOn: { pay: true } });

  test("a call that the model picks still needs approval", async () => {
    const pick = JSON.stringify({ why: "Asked.", call: { name: "pay", arguments: {} } });
    const { result } = await attempt("Pay.", ["I will do so.", pick], pay());
    expect(result.pending).toMatchObject([{ name: "pay" }]);
  });

  test.each(['{"call":{"name":"none"}}', '{"call":{"name":"rob"}}', '{"call":null}', "{", "No JSON."])(
    "the reply %s runs nothing, and the model then answers",
    async (pick) => {
      const { result, ran } = await attempt("Pay.", ["I cannot do so.", pick, "I cannot do so."], pay());
      expect([result.text, ran]).toEqual(["I cannot do so.", []]);
    },
  );
});
