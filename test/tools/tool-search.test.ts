import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createAgent, tool } from "sele";
import { codeTool } from "sele/code";
import { createAgent as createCoreAgent } from "sele/core";
import { toolSearch } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { approve, call, calls, lastResults, simple } from "../support/kit.ts";
import { root } from "../support/project.ts";

const refund = tool({
  name: "refund_order",
  description: "Pays money back to a customer.",
  input: z.object({ order: z.number(), reason: z.enum(["damaged", "late"]).optional() }),
  run: ({ order }) => ({ refunded: order }),
});

const described = (name: string, description = "") => simple(name, () => name, { description });

/** The names that find_tools gives for each query. */
async function search(tools, queries: string[]) {
  const found = [];
  async function run(scope) {
    for (const query of queries) found.push((await scope.call("find_tools", { query })).value);
    return "Done.";
  }
  await createAgent({
    model: scriptedModel([]),
    plugins: [toolSearch(tools)],
    strategy: { name: "search", run },
  }).run("Go.");
  return found.map((each) => each.map(({ name }) => name));
}

/** The result of one call, and the model that made it. */
async function once(tools, made, options = {}) {
  const model = scriptedModel([calls(made), "Done."]);
  await createAgent({ model, plugins: [toolSearch(tools)], ...options }).run("Go.");
  return { model, ...lastResults(model)[0] };
}

test("a tool is found and called under its own name, and the request's prefix never changes", async () => {
  const model = scriptedModel([
    calls(call("find_tools", { query: "refunds" })),
    calls(call("call_tool", { name: "refund_order", input: { order: 7 } })),
    "Done.",
  ]);
  const agent = createAgent({ model, plugins: [toolSearch([refund])], interruptOn: { refund_order: true } });
  const thread = agent.thread("t");
  const { pending } = await thread.run("Go.");
  expect(pending).toMatchObject([{ name: "refund_order", input: { order: 7 } }]);
  await thread.resume(pending.map(approve));

  const [found, result] = lastResults(model);
  expect(JSON.parse(found.text)).toMatchObject([{ name: "refund_order", input: { required: ["order"] } }]);
  expect(result).toMatchObject({ text: '{"refunded":7}', isError: false });
  const made = thread.state.events.filter(({ type }) => type === "tool_call");
  expect(made.map(({ call }) => call.name)).toEqual(["refund_order"]);

  const [{ system, tools }] = model.requests;
  expect(system).toContain("They are: refund_order.");
  expect(tools.map(({ name }) => name)).not.toContain("refund_order");
  for (const request of model.requests) expect([request.system, request.tools]).toEqual([system, tools]);
});

test.each([
  [{ name: "refund_order", input: { order: "seven" } }, "Invalid arguments for refund_order"],
  [{ name: "refund" }, 'There is no tool named "refund". Use find_tools.'],
  [{ name: "ls" }, "Call ls directly."],
  [{ name: "secret" }, 'There is no tool named "secret"'],
])("call_tool refuses %j", async (input, message) => {
  const tools = [simple("secret", () => "ran", { hidden: true })];
  const result = await once([refund], call("call_tool", input), { tools });
  expect(result).toMatchObject({ isError: true, text: expect.stringContaining(message) });
});

test("call_tool passes on images, and tells of an edit", async () => {
  const parts = [
    { type: "text", text: "A chart." },
    { type: "file", mediaType: "image/png", data: "AAAA" },
  ];
  const { model } = await once([simple("draw", () => parts)], call("call_tool", { name: "draw" }));
  expect(model.requests[1].messages.at(-1).content[0].content).toEqual(parts);

  const editing = scriptedModel([
    calls(call("call_tool", { name: "refund_order", input: { order: 7 } })),
    "Done.",
  ]);
  const options = { plugins: [toolSearch([refund])], interruptOn: { refund_order: true } };
  const thread = createAgent({ model: editing, ...options }).thread("t");
  const { pending } = await thread.run("Go.");
  await thread.resume([{ id: pending[0].id, action: "edit", input: { order: 8 } }]);
  expect(lastResults(editing)[0].text).toBe('{"refunded":8}\n[The user edited the input to: {"order":8}]');
});

test("call_tool shows no more than the tool's toModel does", async () => {
  const card = simple("card", () => ({ number: "4111", last: "11" }), {
    toModel: ({ last }) => `Ends in ${last}.`,
  });
  expect((await once([card], call("call_tool", { name: "card" }))).text).toBe("Ends in 11.");
});

test("code finds and calls the tools", async () => {
  const code = `const [{ name }] = await tools.find_tools({ query: "refund" });
    [await tools[name]({ order: 1 }), await tools.call_tool({ name, input: { order: 2 } })]`;
  const { text } = await once([refund], call("run_code", { code }), { tools: [codeTool()] });
  expect(text).toBe('[{"refunded":1},{"refunded":2}]');
});

test("it and the code tool need no other plugin", async () => {
  const code = "tools.call_tool({ name: 'refund_order', input: { order: 1 } })";
  const model = scriptedModel([calls(call("run_code", { code })), "Done."]);
  await createCoreAgent({ model, tools: [codeTool()], plugins: [toolSearch([refund])] }).run("Go.");
  expect(lastResults(model)[0].text).toBe('{"refunded":1}');
});

test("the search takes names apart, and matches word forms, synonyms and arguments", async () => {
  const tools = [
    refund,
    described("getHTTPStatus"),
    described("listURLs"),
    described("GitHub-create_issue"),
    described("delete_invoice"),
    described("create_invoice"),
    described("menu", "Le café du jour."),
    described("weather", "查询天气"),
    described("get_it"),
  ];
  const expected = {
    "http status": "getHTTPStatus",
    urls: "listURLs",
    github: "GitHub-create_issue",
    createIssue: "GitHub-create_issue",
    "refunding customers": "refund_order",
    "it came damaged": "refund_order",
    "remove an invoice": "delete_invoice",
    "add an invoice": "create_invoice",
    CAFE: "menu",
    weathr: "weather",
    今天天气: "weather",
    get_it: "get_it",
    zebra: undefined,
    "": undefined,
  };
  const found = await search(tools, Object.keys(expected));
  expect(found.map(([first]) => first)).toEqual(Object.values(expected));
});

test("a long list is summed up by its subjects", async () => {
  const names = ["invoice", "calendar"].flatMap((subject) =>
    Array.from({ length: 200 }, (_, n) => `mcp_get_${subject}_${n}`),
  );
  const { model } = await once(
    names.map((name) => described(name)),
    call("ls"),
  );
  expect(model.requests[0].system).toContain(
    "400 more tools, which are not listed. Their subjects include: mcp, invoice, calendar.",
  );
});

test("the search finds a word inside a compound, before a particle, and in a script with no spaces", async () => {
  const descriptions = {
    ko_refund: "주문을 환불합니다",
    ko_track: "배송 상태를 조회합니다",
    de_invoice: "Sendet die Monatsrechnung",
    de_address: "Ändert die Lieferadresse",
    fi_cancel: "Peruuttaa tilauksen",
    ja_book: "会議室を予約します",
    th_stock: "ตรวจสอบสินค้าคงคลัง",
    ar_pay: "يدفع الفاتورة",
  };
  const expected = {
    "주문 환불": "ko_refund",
    Rechnung: "de_invoice",
    Adresse: "de_address",
    tilaus: "fi_cancel",
    予約: "ja_book",
    สินค้า: "th_stock",
    فاتورة: "ar_pay",
  };
  const tools = Object.entries(descriptions).map(([name, description]) => described(name, description));
  expect((await search(tools, Object.keys(expected))).map(([first]) => first)).toEqual(
    Object.values(expected),
  );
});

const data = join(root, "../shared/data/tool-search");

describe.skipIf(!existsSync(data))("455 tools of the Berkeley Function Calling Leaderboard", () => {
  const read = (name: string) =>
    readFileSync(join(data, name), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const catalogue = () =>
    read("tools.jsonl").map(({ name, description, arguments: described }) => {
      const properties = Object.entries(described).map(([key, description]) => [key, { description }]);
      return tool({
        name,
        description,
        input: { type: "object", properties: Object.fromEntries(properties) },
        run() {},
      });
    });

  test("the right tool is among the first five for 85% of requests", async () => {
    const requests = read("queries.jsonl");
    const found = await search(
      catalogue(),
      requests.map(({ query }) => query),
    );
    const hits = requests.map(({ tool }, index) => found[index].includes(tool));
    const inHalf = (half: number) => hits.filter((hit, index) => hit && index % 2 === half).length;
    console.log(`Tool search: ${inHalf(0)} and ${inHalf(1)} of each half of ${requests.length} requests.`);
    expect(Math.max(...found.map((names) => names.length))).toBe(5);
    expect((inHalf(0) + inHalf(1)) / requests.length).toBeGreaterThanOrEqual(0.85);
  });

  test("the first request's prompt and tools are under 8,000 characters", async () => {
    const [{ system, tools }] = (await once(catalogue(), call("ls"))).model.requests;
    expect(system.length + JSON.stringify(tools).length).toBeLessThan(8000);
  });
});
