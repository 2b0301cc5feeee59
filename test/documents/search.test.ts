import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tool } from "sele";
import { describe, expect, test } from "vitest";
import { data, deskWith, noData } from "./kit.ts";
import { docx, pdf } from "./made.ts";

const heads = (result: string) => result.match(/^\/.*:\d+:.*/gm) ?? [];

const files = {
  "/claims/a.pdf": pdf(["The car was parked.", "A pipe burst, and water damaged the kitchen floor."]),
  "/terms.docx": docx([
    "# Theft",
    "Bicycles must be locked.",
    "# Flooding",
    "Rain from outside is not covered.",
  ]),
  "/notes/de.md": "# Termine\n\nDie Haftpflichtversicherung endet im März.".normalize("NFD"),
  "/notes/ko.txt": "보험금은 금요일에 지급됩니다.",
  "/notes/th.txt": "ลูกค้าขอคืนเงินค่าซ่อมหลังคา",
  "/notes/ru.txt": "Клиент запросил возврат страховой премии.",
  "/notes/hi.txt": "ग्राहक ने बीमा दावों की सूची भेजी।",
  "/notes/tr.txt": "İSTANBUL'DAKİ KIRIK CAMLAR",
  "/large_tool_results/1": "water damaged the kitchen floor",
};

test("the best passage comes first, with its path, line and place, in any language", async () => {
  const { turn } = await deskWith(files);
  const expected = {
    "What damage did the water do?": "/claims/a.pdf:5: [page 2]",
    "is flood damage covered": "/terms.docx:5: [under Flooding]",
    "versicherung marz": "/notes/de.md:1: [under Termine]".normalize("NFD"),
    "보험금 지급": "/notes/ko.txt:1:",
    หลังคา: "/notes/th.txt:1:",
    "страховая премия": "/notes/ru.txt:1:",
    "बीमा दावा": "/notes/hi.txt:1:",
    "kırık cam": "/notes/tr.txt:1:",
  };
  const results = await turn(...Object.keys(expected).map((query) => ["search_files", { query }]));
  expect(results.map((result) => heads(result)[0])).toEqual(Object.values(expected));
  expect(results[0]).toContain("[page 2]\nA pipe burst");
  expect(results[0]).not.toContain("large_tool_results");
});

test("it keeps to its path, and says when there is nothing", async () => {
  const { call } = await deskWith(files);
  expect(heads(await call("search_files", { query: "water flooding", path: "claims" }))).toHaveLength(1);
  expect(await call("search_files", { query: "zzzz" })).toMatch(/^Nothing found under \//);
  expect(await call("search_files", { query: "?" })).toMatch(/^ERROR .*no words/);
  expect(await call("search_files", { query: "a", path: "/none" })).toMatch(/^ERROR .*nothing at \/none/);
});

test("it leaves out a file that a rule guards, and says so", async () => {
  const interruptOn = { read_file: ({ file_path }) => file_path.startsWith("/claims/") };
  const result = await (await deskWith(files, { interruptOn })).call("search_files", { query: "burst pipe" });
  expect(result).not.toContain("kitchen");
  expect(result).toContain("needs approval: 1 (/claims/a.pdf)");
});

test("it finds a word in the middle of a very long line", async () => {
  const { call } = await deskWith({
    "/log": `${"filler ".repeat(30_000)}needle ${"filler ".repeat(30_000)}`,
  });
  const result = await call("search_files", { query: "needle" });
  expect([result.includes("needle"), result.length < 4100]).toEqual([true, true]);
});

describe.skipIf(noData)("XQuAD", () => {
  test.each(["en", "de", "zh"])(
    "in %s, the right paragraph is among the first five for 93%",
    async (language) => {
      const lines = readFileSync(join(data, `search/xquad-${language}.jsonl`), "utf8")
        .trim()
        .split("\n");
      const paragraphs = lines.map((line) => JSON.parse(line));
      const texts = paragraphs.map(({ text }) => text.replaceAll("\n", " ").trim());
      const search = tool({
        name: "search_all",
        description: "Asks every question.",
        input: { type: "object" },
        async steps(_input, scope) {
          let count = 0;
          for (const [at, { question }] of paragraphs.entries())
            if ((await scope.call("search_files", { query: question })).text.includes(texts[at])) count++;
          return count;
        },
      });
      const { call } = await deskWith({ "/all.txt": texts.join("\n\n") }, { tools: [search] });
      const found = Number(await call("search_all"));
      console.log(`search_files, ${language}: ${found} of ${paragraphs.length}.`);
      expect(found / paragraphs.length).toBeGreaterThanOrEqual(0.93);
    },
  );
});
