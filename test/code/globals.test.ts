import { afterEach, describe, expect, test, vi } from "vitest";
import { approve, simple } from "../support/kit.ts";
import { codeThread, runCode } from "./kit.ts";

describe("an error in a promise that nothing awaits", () => {
  test.each([
    "[1].forEach(async (n) => { await files.list(); n.a.b });\n'done'",
    "async function main() { null.b }\nmain(); 'done'",
    "const o = { async go() { null.b } }; o.go(); 'done'",
    "class A { static async go() { null.b } }; A.go(); 'done'",
    "files.list().then(() => null.b); 'done'",
    "new Promise(() => null.b); 'done'",
    "Promise.all([(async () => null.b)()]); 'done'",
    "(async () => null.b)().finally(() => {}); 'done'",
  ])("fails %j", async (script) =>
    expect(await runCode(script)).toMatch(/^Failed: .*not awaited failed: TypeError.*'b'.*\nAt line 1/),
  );

  test.each([
    "const p = files.read('/no'); await files.list(); await files.list(); try { await p } catch {}; 'done'",
    "files.read('/no').catch(() => {}); 'done'",
    "await Promise.allSettled([files.read('/no'), (async () => null.b)()]); 'done'",
    "await Promise.all([files.read('/a'), files.read('/b')]).catch(() => {}); 'done'",
    "const f = async () => files.read('/no'); await f().then(null, () => 'done')",
    "try { for await (const a of [files.read('/no')]); } catch {}; 'done'",
  ])("is none in %j", async (script) => expect(await runCode(script)).toBe("done"));

  test("is told after a pause too, with the calls that were made", async () => {
    const thread = codeThread({ tools: [simple("pay", () => "paid")], interruptOn: { pay: true } });
    const { pending } = await thread.run("(async () => (await tools.pay()).a.b)(); 'done'");
    expect((await thread.resume(pending.map(approve))).text).toMatch(
      /^Failed: .*'b'.*not undone: pay \(1\)/s,
    );
  });
});

test("a script means in the sandbox what it means on the host", async () => {
  const script = `const order = [];
    class A { async one(n) { order.push("A"); return n + this.n } static async async() { return 7 } n = 1 }
    class B extends A { async one() { return await super.one(arguments[0]) } async *many() { yield 1 } }
    const asyncs = { async: async n => ({ n }), async ["x"]() { return 2 }, later: async function () { return 3 } };
    const slow = async (name, turns) => { while (turns--) await 0; order.push(name) };
    const [{ a = async () => (4, 5) }] = [{}];
    await Promise.all([slow("3", 3), new Promise((r) => r(slow("0", 0))).then(() => order.push("then")), slow("4", 4)]);
    const url = new URL("../b?q=a+b&q=%C3%A5#h", "https://shop.example/x/y/z");
    url.searchParams.set("n", "1 2");
    const loop = { when: new Date(5), map: new Map([[1, [2]]]) };
    loop.self = loop;
    const copy = structuredClone(loop);
    const day = new Date("2025-03-01T02:30:00Z");
    const attempt = (work) => { try { work() } catch (error) { return error.name } };
    return JSON.stringify([
      await new B().one(1), await A.async(), await asyncs.async(6), await asyncs.x(), await asyncs.later(), await a(),
      (await new B().many().next()).value, order, \`\${[...new Uint8Array(2)]}\`, { ...{ b: 1 } }, Math.max(...(0, [1, 2])),
      day.toLocaleDateString("en-CA", { timeZone: "America/Los_Angeles" }),
      day.toLocaleTimeString("de-DE", { timeZone: "Asia/Tokyo" }),
      new Intl.DateTimeFormat("en", { month: "long", timeZone: "America/Lima" }).format(day),
      attempt(() => day.toLocaleString("en", { timeZone: "Mars/Base" })),
      (1235.178).toLocaleString("en-US", { maximumFractionDigits: 2 }), (2n ** 64n).toLocaleString("de"), NaN.toLocaleString("en"),
      [1.5, 2000].map(new Intl.NumberFormat("de-DE", { style: "currency", currency: "EUR" }).format),
      ["b", "Z", "a", "A", "é", "a b", "a-b", "a/b", "a1", "ab"].sort((x, y) => x.localeCompare(y)),
      ["z", "ä", "a10", "a2"].sort(new Intl.Collator("sv", { numeric: true }).compare), "i".toLocaleUpperCase("tr"),
      atob("SGk="), btoa("\\xff"), attempt(() => atob("*")), new TextDecoder().decode(new TextEncoder().encode("å😀")),
      url, url.pathname, url.searchParams.getAll("q"), String(new URLSearchParams({ a: "&" })),
      copy.self === copy && copy.map.get(1) !== loop.map.get(1), copy.when,
    ]);`;
  const onHost = await (async () => {}).constructor(script)();
  expect(await runCode(script)).toBe(onHost);
});

test("with no locale or zone, a script gets English and UTC", async () => {
  const script = "[new Date('2025-03-01T23:30Z').toLocaleDateString(), (1234.5).toLocaleString()]";
  expect(await runCode(script)).toBe('["3/1/2025","1,234.5"]');
});

test.each([
  ["async () => { await files.list(); return 42 }", "42"],
  ["(function () { return 42 })", "42"],
  ["const N = 21;\nfunction twice(n) { return n * 2 }\nasync function main() { return twice(N) }", "42"],
  ["const main = async () => 42;", "42"],
  ["function spare() { return 1 }\n42", "42"],
  ["(path) => files.read(path)", /^Failed: .*never called/],
  ["function sum(rows) { return 1 }", /^Failed: The function sum was never called/],
  ["const all = await files.list();\nfunction main() { return all }", /^Failed: The function main was never/],
  ["const price: number = 21;", /^Failed: SyntaxError.*TypeScript/],
  ["interface Row { a: string }", /^Failed: SyntaxError.*TypeScript/],
  ["const a = [] as string[]", /^Failed: SyntaxError.*TypeScript/],
  ["const a = new Map<string, number>();", /^Failed: SyntaxError.*TypeScript/],
  ["1;\ntools.ls({ id: 1234567890123456789 })", /^Failed: .*would be rounded.*\nAt line 2/],
  ["[9007199254740991, 1000000000000000000, 1234567890123456789n].length", "3"],
])("%j gives %s", async (script, expected) =>
  expect(await runCode(script)).toEqual(
    typeof expected === "string" ? expected : expect.stringMatching(expected),
  ),
);

describe("where the clock stands still, as on Cloudflare", () => {
  afterEach(() => vi.restoreAllMocks());
  const run = (script: string) => {
    vi.spyOn(performance, "now").mockReturnValue(1);
    return runCode(script, { code: { limits: { maxOperations: 2e6 } } });
  };

  test.each([
    "text.split('')",
    "text.toUpperCase()",
    "text.includes('b')",
    "text.replaceAll('a', 'b')",
    "try { JSON.parse('[\"' + text) } catch {}",
    "JSON.stringify(list)",
    "list.toSorted()",
    "list.indexOf(-1)",
    "list.join()",
    "[...list]",
    "new Float64Array(1e6)",
    "Object.keys(list)",
    "text.match(/a/g)",
    "new Set(list.keys())",
    "/(a+)+b/.test(text)",
    "(1).toLocaleString()",
  ])("a loop over %s ends after a few turns", async (costly) => {
    const text = await run(`const text = "a".repeat(1e5), list = Array(1e5).fill(7);
      for (let turn = 0; turn < ${costly.includes("Locale") ? 2e4 : 200}; turn++) ${costly}`);
    expect(text).toContain("CPU limit of 2,000,000 operations");
  });

  test("a search that moves through a text pays for it once", async () => {
    const script = `const text = "row,1\\n".repeat(2e4);
      let count = 0;
      for (let at = 0; (at = text.indexOf("\\n", at) + 1); ) count += +text.slice(at - 2, at - 1);
      count`;
    expect(await run(script)).toBe("20000");
  });
});
