// What a thread costs as it grows. Each case is measured at two sizes, the second ten times the first.
import { createHandler } from "../../dist/entries/http.js";
import { createAgent, memoryStore, tool } from "../../dist/index.js";
import { figure, median, table, time } from "./report.mjs";
import { RESULT, TOOL } from "./workload.mjs";

const say = (text) => ({ content: [{ type: "text", text }], stop: "end" });
const calling = (calls) => ({
  content: calls.map(([name, input]) => ({ type: "tool-call", id: "", name, input })),
  stop: "end",
});
const scripted = (reply) => ({
  id: "scripted",
  generate: async ({ messages }) => reply(messages.at(-1).content[0]),
});
const unlimited = { maxSteps: Infinity, maxDepth: Infinity, maxRepeats: Infinity };
const sizeOf = async (store) =>
  (await store.list("")).reduce((sum, [key, value]) => sum + key.length + value.length, 0);

/** The megabytes that a server which has just started reads for one more message. */
async function readForMessage(store, open) {
  let read = 0;
  const count = (value) => {
    read += value?.length ?? 0;
    return value;
  };
  const counting = {
    ...store,
    get: (key) => store.get(key).then(count),
    list: async (...args) => (await store.list(...args)).map(([key, value]) => [key, count(value)]),
  };
  const handler = createHandler(open(counting), { authorize: () => "ada" });
  const body = JSON.stringify({ input: "One more." });
  const headers = { "content-type": "application/json" };
  const response = await handler(
    new Request("http://bench/threads/t/run", { method: "POST", headers, body }),
  );
  if ((await response.json()).status !== "done") throw new Error("The message failed.");
  return read / 1e6;
}

async function chat(inputs, compaction) {
  const store = memoryStore();
  const open = (store) =>
    createAgent({ model: scripted(() => say(RESULT.slice(0, 512))), store, compaction });
  const thread = open(store).thread("t", { owner: "ada" });
  for (const input of inputs) await thread.run(input);
  return readForMessage(store, open);
}

function* times(count, make) {
  for (let n = 0; n < count; n++) yield make(n);
}

const turns = (count) => chat(times(count, (n) => `${n}: ${RESULT.slice(0, 512)}`));

const photo = (n) => ({
  type: "file",
  mediaType: "image/png",
  data: `iVBORw0KGgoA${String(n).padStart(4, "0")}`.padEnd(2e6, "A"),
});
const photos = (count) =>
  chat(
    times(count, (n) => [photo(n)]),
    { summarizeAt: 10_000, keepMessages: 2 },
  );

async function besideJob(count) {
  const store = memoryStore();
  const model = scripted(({ text }) =>
    text === "Watch." ? calling([["watch", {}]]) : say(RESULT.slice(0, 512)),
  );
  const watch = tool({
    name: "watch",
    description: "Waits.",
    input: { type: "object" },
    background: true,
    steps: (_, scope) => scope.waitFor("never"),
  });
  const open = (store) => createAgent({ model, store, tools: [watch] });
  const thread = open(store).thread("t", { owner: "ada" });
  await thread.run("Watch.");
  for (let n = 0; n < count; n++) await thread.run(`${n}: ${RESULT.slice(0, 512)}`);
  if (thread.state.jobs.length !== 1) throw new Error("The job is not open.");
  return readForMessage(store, open);
}

async function rewinds(count) {
  const store = memoryStore();
  const thread = createAgent({ model: scripted(() => say(RESULT.slice(0, 512))), store }).thread("t");
  for (let n = 0; n < count; n++) {
    await thread.run(`${n}: ${RESULT.slice(0, 512)}`);
    await thread.rewind(thread.state.messages[0].seq);
  }
  return (await sizeOf(store)) / 1000;
}

async function uploads(count) {
  const store = memoryStore();
  let reads = 0;
  const get = (key) => ++reads && store.get(key);
  const model = { ...scripted(() => say("Kept.")), accepts: () => false };
  const thread = createAgent({ model, store: { ...store, get } }).thread("t");
  for (let n = 0; n < count; n++) {
    const data = btoa(`PK${String(n).padStart(1000)}`);
    await thread.run([{ type: "file", mediaType: "application/zip", name: "a.zip", data }]);
  }
  if ((await thread.files.list("/uploads")).length !== count) throw new Error("An upload was lost.");
  return reads;
}

async function edits(count) {
  const store = memoryStore();
  const model = scripted(({ type, text }) =>
    type === "text"
      ? calling([
          ["edit_file", { file_path: "/a", old_string: `<${text}>`, new_string: `<${Number(text) + 1}>` }],
        ])
      : say("Edited."),
  );
  const thread = createAgent({ model, store }).thread("t");
  await thread.files.write("/a", `${RESULT.repeat(490)}<0>${RESULT.repeat(490)}`);
  for (let n = 0; n < count; n++) await thread.run(`${n}`);
  if (!(await thread.files.read("/a")).includes(`<${count}>`)) throw new Error("An edit was lost.");
  return (await sizeOf(store)) / 1e6;
}

async function parallelCalls(count) {
  const store = memoryStore();
  const model = scripted(({ type }) =>
    type === "text" ? calling([...times(count, (n) => [TOOL.name, { n }])]) : say("Done."),
  );
  const lookup = tool({
    name: TOOL.name,
    description: TOOL.description,
    input: TOOL.schema,
    run: () => "Found.",
  });
  const prepare = () =>
    createAgent({ model, store, tools: [lookup], compaction: { summarizeAt: Infinity } }).thread("t");
  await prepare().run("Go.");
  return prepare;
}

async function nesting(depth) {
  const store = memoryStore();
  const model = scripted(({ text }) =>
    Number(text) ? calling([["task", { description: `${text - 1}` }]]) : say("Done."),
  );
  await createAgent({ model, store, limits: unlimited }).run(`${depth}`);
  return (await sizeOf(store)) / 1000;
}

async function newFile(count) {
  const events = [
    ...times(count, (n) => ({
      type: "file",
      scope: "",
      agent: "main",
      time: 1,
      path: `/src/${n}.ts`,
      size: 1,
    })),
  ];
  const files = Object.fromEntries(events.map((_, index) => [index + 1, "tx"]));
  const thread = await createAgent({ model: scripted(say) }).import({ format: 1, id: "t", events, files });
  let made = 0;
  // A thousand writes in milliseconds is one in microseconds.
  return time(async () => {
    for (let n = 0; n < 1000; n++) await thread.files.write(`/src/new-${made++}.ts`, "y");
  });
}

async function retries(count) {
  const store = memoryStore();
  const prepare = () => createAgent({ model: scripted(() => say("Hello.")), store }).thread("t");
  const thread = prepare();
  for (let n = 0; n < count; n++) {
    await thread.run(`${n}`);
    if (n % 10 === 9) await thread.rewind(thread.state.messages.at(-2).seq);
  }
  return prepare;
}

/**
 * The time to open each thread, in milliseconds. They take turns, since a cold start or a busy moment that met only the
 * small one would hide a growth that is worse than linear. So would timing the making of the agent.
 */
async function timeOpening(makers) {
  const samples = makers.map(() => []);
  const openAll = async (threads) => {
    while (threads.length) await threads.pop().load();
  };
  for (let round = 0; round < 21; round++) {
    for (const [index, makeThread] of makers.entries()) {
      const prepare = () => [...times(10, makeThread)];
      samples[index].push((await time(openAll, { prepare, rounds: 1 })) / 10);
      // A weak reference keeps its thread alive until the task ends.
      await new Promise(setImmediate);
    }
  }
  return samples.map(median);
}

/** A case in "ms" gives a function that makes its thread, and any other gives its figure. */
const CASES = [
  ["Read for one more message, after this many turns", turns, 500, "MB"],
  ["The same after this many photos of 1.5 MB", photos, 4, "MB"],
  ["The same after this many turns beside an open job", besideJob, 500, "MB"],
  ["Stored after this many rewinds", rewinds, 60, "KB"],
  ["Store reads for this many uploads of one name", uploads, 50, "reads"],
  ["Stored after this many small edits of a 1 MB file", edits, 20, "MB"],
  ["Opening a turn of this many parallel calls", parallelCalls, 500, "ms"],
  ["Opening this many turns, a tenth of them rewound", retries, 200, "ms"],
  ["Stored by this many nested subagents", nesting, 20, "KB"],
  ["Writing a new file, beside this many", newFile, 5000, "µs"],
];

const isTimed = ([, , , unit]) => unit === "ms" || unit === "µs";

/** What is read and stored, which no load on the machine changes. */
export const growth = () => compareSizes(CASES.filter((each) => !isTimed(each)));

export const long = () => compareSizes(CASES.filter(isTimed));

async function compareSizes(cases) {
  const rows = [];
  for (const [name, measure, size, unit] of cases) {
    const both = [await measure(size), await measure(size * 10)];
    const [small, large] = unit === "ms" ? await timeOpening(both) : both;
    const at = (count, value) => `${count.toLocaleString("en")}: ${figure(value, unit)}`;
    rows.push([name, at(size, small), at(size * 10, large), figure(large / small, "×")]);
  }
  table(["Measure", "Small", "Ten times that", "Growth"], rows);
}
