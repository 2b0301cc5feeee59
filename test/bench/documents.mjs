// Searching many documents, and reading a long PDF beside the library that does the parsing.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { figure, median, table } from "./report.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const DATA = here("../../../shared/data/");
const BOOK = `${DATA}documents/GeoTopo-komprimiert.pdf`;
const SAMPLES = 5;

/** The milliseconds that some work takes, by the clock and of the CPU. */
async function timed(work) {
  const [started, used] = [performance.now(), process.cpuUsage()];
  await work();
  const { user, system } = process.cpuUsage(used);
  return [performance.now() - started, (user + system) / 1000];
}

/** PDF and Word files by turns, of four paragraphs each. Gives the times of the first search and of a later one. */
async function search(count) {
  const { createAgent, textOf } = await import("../../dist/index.js");
  const { documents } = await import("../../dist/entries/documents.js");
  const { scriptedModel } = await import("../../dist/entries/testing.js");
  const { outputFiles } = buildSync({
    entryPoints: [here("../documents/made.ts")],
    bundle: true,
    format: "esm",
    write: false,
  });
  const { docx, pdf } = await import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`
  );
  const paragraphs = readFileSync(`${DATA}search/xquad-en.jsonl`, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

  const model = scriptedModel(({ messages }) => {
    const { content } = messages.at(-1);
    return content[0].type === "tool-result"
      ? textOf(content[0].content)
      : { calls: [{ name: "search_files", input: { query: textOf(content) } }] };
  });
  const thread = createAgent({ model, plugins: [documents()] }).thread("t");
  for (let number = 0; number < count; number++) {
    const texts = [0, 1, 2, 3].map(
      (at) => `Case ${number}. ${paragraphs[(4 * number + at) % paragraphs.length].text}`,
    );
    const wrapped = texts.map((text) => text.replace(/(.{60,}?) /g, "$1\n"));
    await thread.files.write(
      ...(number % 2 ? [`/${number}.docx`, docx(texts)] : [`/${number}.pdf`, pdf(wrapped)]),
    );
  }
  const ask = (at) =>
    timed(async () => {
      const { text } = await thread.run(paragraphs[at].question);
      if (!/^\/\d+\.(pdf|docx):/.test(text) || text.includes("not searched")) throw new Error(text);
    });
  const first = await ask(0);
  const later = [];
  for (let at = 1; at <= SAMPLES; at++) later.push(await ask(at));
  return [...first, ...[0, 1].map((column) => median(later.map((times) => times[column])))];
}

const READERS = {
  async Sele() {
    const { readDocument } = await import("../../dist/entries/documents.js");
    return timed(() => readDocument(new Uint8Array(readFileSync(BOOK))));
  },
  unpdf: () =>
    timed(async () => {
      const { extractText, getDocumentProxy } = await import("unpdf");
      await extractText(await getDocumentProxy(new Uint8Array(readFileSync(BOOK)), { verbosity: 0 }));
    }),
};

const inProcess = (what) =>
  JSON.parse(execFileSync(process.execPath, [here("documents.mjs"), what], { encoding: "utf8" }));
const ms = (value) => figure(value, "ms");

export function documents() {
  if (!existsSync(BOOK)) return console.log("The documents benchmark needs ../shared/data, and was skipped.");
  const searches = [100, 1000].map((count) => [
    count.toLocaleString("en"),
    ...inProcess(String(count)).map(ms),
  ]);
  table(["Documents", "First search", "Its CPU time", "A later search", "Its CPU time"], searches);

  const samples = Array.from({ length: SAMPLES }, () => Object.keys(READERS).map(inProcess));
  const rows = Object.keys(READERS).map((name, at) => [
    name,
    ...[0, 1].map((column) => ms(median(samples.map((each) => each[at][column])))),
  ]);
  table(["Reading 117 pages", "Time", "CPU time"], rows);
}

if (process.argv[1] === here("documents.mjs")) {
  const what = process.argv[2];
  console.log(JSON.stringify(await (READERS[what]?.() ?? search(Number(what)))));
}
