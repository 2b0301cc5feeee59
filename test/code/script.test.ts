import { createAgent, memoryStore, readOnly, storeFiles, tool } from "sele";
import { codeTool } from "sele/code";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { approve, call, calls, firstText, lastResults, never, next, simple, tick } from "../support/kit.ts";
import { codeThread, runCode } from "./kit.ts";

describe("the result", () => {
  test.each([
    ["return 6 * 7", "42"],
    ["const a = 6;\na * 7; // the answer", "42"],
    ["if (false) return 1\n2", "2"],
    ["main()\nasync function main() { return await 'late' }", "late"],
    ["console.log('a', 1, { b: [2] }); return { c: 3 }", 'a 1 {"b":[2]}\n{"c":3}'],
    ["[new Map([['a', 0 / 0]]), new Set([1]), 2n ** 64n]", '[[["a","NaN"]],[1],"18446744073709551616"]'],
    ["console.log(Promise.resolve(1))", '"[a Promise: await it]"'],
    ["'a\\0b 😀'", "a\0b 😀"],
    ["```js\n6 * 7\n```\n", "42"],
    ["const a = 1", "The code ran, and logged and returned nothing."],
  ])("of %j", async (script, expected) => expect(await runCode(script)).toBe(expected));

  test.each([
    ["const a = 1;\nlet b = ;", "SyntaxError: Unexpected token\nAt line 2: let b = ;"],
    ["}); (() => {", "SyntaxError: Unexpected token\nAt line 1: }); (() => {"],
    ["import fs from 'fs'", "SyntaxError: There are no modules here"],
    [
      "function f(a) {\n  return a.b;\n}\nf()",
      "cannot read property 'b' of undefined\nAt line 2: return a.b;",
    ],
    [
      "console.log('so far');\nthrow new Error('No.')",
      "Error: No.\nAt line 2: throw new Error('No.')\nIt had logged:\nso far",
    ],
    ["1;\nawait files.read('/missing')", "There is no file at /missing"],
    ["await new Promise(() => {})", "a promise that never settles"],
    ["await tools.run_code({ code: '1' })", "Code cannot call run_code"],
  ])("of %j is an error", async (script, expected) => {
    const text = await runCode(script);
    expect(text).toMatch(/^Failed: /);
    expect(text).toContain(expected);
  });

  test("the example in the description works", async () => {
    const files = { "/sales.csv": "region,amount\nN,1.5\nS,2\nN,3\n" };
    expect(await runCode(codeTool().description.split("Example:")[1], { files })).toBe('{"N":4.5,"S":2}');
  });
});

describe("tools", () => {
  const double = tool({
    name: "double",
    description: "Doubles.",
    input: z.object({ n: z.number() }),
    run: ({ n }) => ({ twice: n * 2 }),
  });

  test("calls are validated, give JSON values, and have events of their own", async () => {
    const thread = codeThread({ tools: [double] });
    const { text } = await thread.run(`const all = await Promise.all([1, 2].map((n) => tools.double({ n })));
      console.log(all);
      await tools.double({ n: "x" });`);
    expect(text).toMatch(/Invalid arguments for double: .*\nAt line 3: await tools.double/);
    expect(text.split("\n").slice(-4)).toEqual([
      "It had made these calls, which are not undone: double (2)",
      "These calls had failed or were not allowed: double (1)",
      "It had logged:",
      '[{"twice":2},{"twice":4}]',
    ]);
    const made = thread.state.events.filter(({ type }) => type === "tool_call");
    expect(made.map(({ call }) => call.input)).toEqual([{ n: 1 }, { n: 2 }, { n: "x" }]);
  });

  test("a rejected write is not reported as made", async () => {
    const thread = codeThread({ interruptOn: { write_file: true } });
    const { pending } = await thread.run('await files.write("/a.txt", "x")');
    const { text } = await thread.resume([{ id: pending[0].id, action: "reject" }]);
    expect(text).toContain("were not allowed: write_file (1)");
    expect(text).not.toContain("not undone");
  });

  test("a result that is too large for the model reaches the code whole", async () => {
    const tools = [simple("big", () => "row\n".repeat(200_000))];
    expect(await runCode("(await tools.big()).length", { tools })).toBe("800000");
  });

  test("a rejected call throws, and an edited one runs as edited", async () => {
    const thread = codeThread({ tools: [double], interruptOn: { double: true } });
    const { pending } = await thread.run("Promise.all([1, 2].map((n) => tools.double({ n }).catch(String)))");
    const { text } = await thread.resume([
      { id: pending[0].id, action: "reject", reason: "No." },
      { id: pending[1].id, action: "edit", input: { n: 50 } },
    ]);
    expect(JSON.parse(text)).toEqual(["Error: The user rejected this call. No.", { twice: 100 }]);
  });

  test("of calls that wait together, only the approved one runs", async () => {
    const ran = [];
    const thread = codeThread({ tools: [simple("pay", ({ n }) => ran.push(n))], interruptOn: { pay: true } });
    const { pending } = await thread.run("Promise.all([1, 2, 3].map((n) => tools.pay({ n })))");
    const rest = await thread.resume([approve(pending[1])]);
    expect([ran, rest.pending]).toEqual([[2], [pending[0], pending[2]]]);
    expect((await thread.resume(rest.pending.map(approve))).text).toBe("[2,1,3]");
  });

  test("code cannot catch a pause", async () => {
    const thread = codeThread({ tools: [double], interruptOn: { double: true } });
    const result = await thread.run(
      "try { await tools.double({ n: 1 }) } catch {}; await files.write('/a', 'a')",
    );
    expect(result.status).toBe("paused");
    expect(await thread.files.list()).toEqual([]);
  });

  test("calls that were not awaited finish, and a failure among them is told", async () => {
    const script = "[1, 'x'].forEach(async (n) => console.log(await tools.double({ n }))); return 'started'";
    const text = await runCode(script, { tools: [double] });
    expect(text).toContain('{"twice":2}');
    expect(text).toContain("A call that was not awaited failed: Invalid arguments for double");
  });

  test("subagents run from code, no more at once than maxSubagents", async () => {
    const code = "Promise.all([1, 2, 3, 4, 5, 6].map((n) => tools.task({ description: 'job ' + n })))";
    let [running, most] = [0, 0];
    const model = scriptedModel(async (request) => {
      if (firstText(request) === "Go.")
        return request.messages[1] ? "Done." : calls(call("run_code", { code }));
      most = Math.max(most, ++running);
      await tick();
      running--;
      return `did ${firstText(request)}`;
    });
    await createAgent({ model, tools: [codeTool()], limits: { maxSubagents: 2 } }).run("Go.");
    expect(JSON.parse(lastResults(model)[0].text)).toEqual([1, 2, 3, 4, 5, 6].map((n) => `did job ${n}`));
    expect(most).toBe(2);
  });

  test("abort ends a script that waits for a call", async () => {
    const thread = codeThread({ tools: [simple("hang", never)] });
    const called = next(thread, "tool_call");
    const run = thread.run("await tools.hang()");
    await called;
    await thread.abort();
    expect(await run).toMatchObject({ status: "stopped", reason: "aborted" });
    expect((await thread.run("1 + 1")).text).toBe("2");
  });
});

describe("files", () => {
  test("are written, listed and read", async () => {
    const script = `await files.write("/out/a.txt", "é😀");
      [(await files.list("/out")).map(({ path, size }) => [path, size]), await files.read("out/a.txt")]`;
    expect(await runCode(script)).toBe('[[["/out/a.txt",6]],"é😀"]');
  });

  test("a write obeys the rule for write_file, however its path is spelt", async () => {
    const interruptOn = { write_file: ({ file_path }) => file_path.startsWith("/kept/") };
    const thread = codeThread({ interruptOn });
    const { pending } = await thread.run(
      "await files.write('/a', '1'); await files.write('/x/../kept/b', '2')",
    );
    expect(pending).toMatchObject([{ name: "write_file", input: { file_path: "/kept/b" } }]);
    expect((await thread.files.list()).map(({ path }) => path)).toEqual(["/a"]);
    await thread.resume(pending.map(approve));
    expect(await thread.files.read("/kept/b")).toBe("2");
  });

  test("a read-only mount refuses a write", async () => {
    const mounts = { "/docs/": readOnly(storeFiles(memoryStore(), "docs")) };
    expect(await runCode("await files.write('/docs/a', '1')", { mounts })).toMatch(/^Failed: .*read-only/);
  });

  test.each([
    ["", Uint8Array.of(0xef, 0xbb, 0xbf, 0xc3, 0xa9), "é"],
    [", 'utf8'", "\ufeffé", "é"],
    [", { encoding: 'windows-1252' }", Uint8Array.of(0xe9, 0x80), "é€"],
    [", { encoding: 'utf-16' }", Uint8Array.of(0xff, 0xfe, 0xe9, 0), "é"],
    [", { encoding: 'base64' }", Uint8Array.of(0xff, 0), "/wA="],
    ["", Uint8Array.of(0xe9), expect.stringContaining("/f is not UTF-8 text. Unless it is binary")],
    [", 'klingon'", Uint8Array.of(0xe9), expect.stringMatching(/^Failed: .*klingon/)],
  ])("read(path%s) of %j", async (options, content, expected) => {
    expect(await runCode(`files.read("/f"${options})`, { files: { "/f": content } })).toEqual(expected);
  });
});

describe("the sandbox", () => {
  test("has nothing of the host, and keeps nothing from the last script", async () => {
    const thread = codeThread();
    await thread.run("globalThis.left = 1");
    const { text } = await thread.run(`const outer = tools.ls.constructor("return globalThis")();
      ["fetch", "process", "require", "setTimeout", "WebAssembly", "host", "left"].filter((name) => name in outer)`);
    expect(text).toBe("[]");
    expect(await runCode("await import('node:fs')")).toMatch(/^Failed: .*could not load module/);
  });

  test("has the app's functions, which the model is told of", async () => {
    const functions = {
      size: {
        description: "size(path, unit): how long a file is",
        run: async ([path, unit], { files }) => `${(await files.readBytes(path)).length} ${unit}`,
      },
    };
    const script = "[await size('/a', 'bytes'), await size('/b').catch(() => 'none')]";
    expect(await runCode(script, { code: { functions }, files: { "/a": "abc" } })).toBe('["3 bytes","none"]');
    expect(codeTool({ functions }).description).toContain("await size(path, unit): how long a file is");
  });

  test.each([
    [{ timeout: 1 }, '"timeout"'],
    [{ limits: { calls: 1 } }, '"calls"'],
    [{ limits: { maxMemory: 64 } }, "maxMemory must be a number, at least 16777216"],
    [{ functions: { add: () => 1 } }, "must be { description, run }"],
    [{ functions: { files: { description: "", run() {} } } }, 'named "files"'],
  ])("refuses the options %j", (options, message) => expect(() => codeTool(options)).toThrow(message));
});

describe("past a limit the model gets a clear error, and the next script works", () => {
  const limits = { maxOperations: 2e6, maxMemory: 2 ** 25, maxCalls: 20 };
  const cpu = "CPU limit of 2,000,000 operations";
  const memory = "out of memory: its limit is 32 MB";
  test.each([
    ["while (true) {}", cpu],
    ["for (;;) try { for (;;); } catch {}", cpu],
    ["for (;;) (async () => { for (;;); })()", cpu],
    ["const text = 'a'.repeat(1e5); for (;;) parseCsv(text)", cpu],
    ["for (;;) await 0", "time limit of 100 ms", { maxOperations: Infinity, maxTime: 100 }],
    [
      "/(a+)+$/.test('a'.repeat(50) + '!')",
      "time limit of 100 ms",
      { maxOperations: Infinity, maxTime: 100 },
    ],
    ["const all = []; for (;;) all.push(new Uint8Array(1e6))", memory],
    ["const all = []; for (;;) try { all.push({ a: [1] }) } catch {}", memory],
    ["let text = 'x'; for (;;) text += text", memory],
    ["const text = 'x'.repeat(3e6); for (;;) files.write('/a', text)", memory],
    ["(await files.read('/big')).length", memory],
    ["parseCsv('a\\n'.repeat(1e6 / 2))", "too large for the memory limit"],
    ["function f() { f() }\nf()", "Stack overflow: the code recurses too deeply. Use a loop.\nAt line 1"],
    ["JSON.parse('['.repeat(1e6))", "Stack overflow"],
    ["for (;;) try { console.log('x'.repeat(100)) } catch {}", "output limit of 200,000 characters"],
    ["'x'.repeat(1e6)", "output limit of 200,000 characters"],
    ["for (;;) await tools.ls().catch(() => {})", "limit of 20 calls"],
  ])("%s", async (script, message, more = {}) => {
    const thread = codeThread({ code: { limits: { ...limits, ...more } } });
    if (script.includes("/big")) await thread.files.write("/big", "x".repeat(2e7));
    const { text } = await thread.run(script);
    expect(text).toMatch(/^Failed: /);
    expect(text).toContain(message);
    expect(text.length).toBeLessThan(2000);
    expect((await thread.run("1 + 1")).text).toBe("2");
  });

  test("limits are checked more often than QuickJS would, every 10,000 operations", async () => {
    const script = "for (let turn = 0; ; turn++) console.log(turn)";
    const text = await runCode(script, { code: { limits: { maxOperations: 1000 } } });
    expect(Number(text.split("\n").at(-1))).toBeLessThan(500);
  });
});
