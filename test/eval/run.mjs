// The command line of `npm run eval`.

import { appendFileSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { direct, planExecute, reAct, reflexion, rewoo, treeOfThoughts } from "sele";
import { anthropic } from "sele/anthropic";
import { openai } from "sele/openai";
import * as plugins from "sele/plugins";
import { attempt } from "./attempt.mjs";
import { replayingFetch } from "./replay.mjs";
import { TASKS } from "./tasks.mjs";

const USAGE = `Usage: npm run eval -- --url URL [options]

  --url URL          The adapter's baseURL. A key, if one is needed, is read from EVAL_API_KEY.
  --api NAME         openai (default) or anthropic
  --model NAME       The server's name for the model (default: local)
  --context N        The model's context window in tokens (default: 8192)
  --library NAME     sele (default), or deepagents after npm ci --prefix test/bench --ignore-scripts
  --small            Add smallModel()
  --without A,B      Switch off these parts of smallModel()
  --strategies A,B   Strategy names, or all (default: reAct)
  --tasks A,B        Task names, tuning, held-out, context, or all (default)
  --max-steps N      Model calls in one run (default: 30)
  --max-tokens N     Tokens in one reply (default: 1024)
  --out FILE         Append each attempt, with its transcript, as a line of JSON. Tasks that it holds are not run again
  --replay DIR       Keep replies there, and reuse them for the very same request
  --verbose          Print replies, calls and results as they happen`;

/** A slow machine can take this long to read a prompt for the first time. */
const PATIENCE = 30 * 60_000;
const APIS = { openai, anthropic };
const STRATEGIES = { reAct, planExecute, rewoo, reflexion, treeOfThoughts, direct };
const COLUMNS = {
  modelCalls: "Model calls",
  toolCalls: "Tool calls",
  inputTokens: "Input tokens",
  cachedTokens: "Of those, cached",
  outputTokens: "Output tokens",
  seconds: "Seconds",
};

/** The items that a comma-separated list picks, each going by any of its `namesOf`. */
function pick(flag, list, items, namesOf) {
  const known = new Set(["all", ...items.flatMap(namesOf)]);
  const wanted = list.split(",").map((name) => name.trim());
  const unknown = wanted.find((name) => !known.has(name));
  if (unknown !== undefined) throw new Error(`--${flag} has no "${unknown}". Use: ${[...known].join(", ")}.`);
  return items.filter((item) => ["all", ...namesOf(item)].some((name) => wanted.includes(name)));
}

async function readFlags() {
  const text = (fallback) => ({ type: "string", default: fallback });
  const { values } = parseArgs({
    options: {
      url: text(),
      api: text("openai"),
      model: text("local"),
      context: text("8192"),
      library: text("sele"),
      small: { type: "boolean" },
      without: text(""),
      replay: text(),
      strategies: text("reAct"),
      tasks: text("all"),
      "max-steps": text("30"),
      "max-tokens": text("1024"),
      out: text(),
      verbose: { type: "boolean" },
    },
  });
  const count = (flag) => {
    if (!/^[1-9]\d*$/.test(values[flag])) throw new Error(`--${flag} must be a whole number above 0.`);
    return Number(values[flag]);
  };
  if (!values.url) throw new Error("Give the server's address with --url.");
  if (!Object.hasOwn(APIS, values.api)) throw new Error("--api must be openai or anthropic.");
  // A path that cannot be written should fail now, not after the first task.
  if (values.out) appendFileSync(values.out, "");
  const isSele = values.library === "sele";
  if (!isSele && (values.library !== "deepagents" || values.api !== "openai"))
    throw new Error("--library must be sele, or deepagents with --api openai.");

  const server = {
    model: values.model,
    baseURL: values.url,
    apiKey: process.env.EVAL_API_KEY,
    contextWindow: count("context"),
    maxTokens: count("max-tokens"),
    fetch: values.replay && replayingFetch(values.replay),
  };
  const off = Object.fromEntries(
    values.without
      .split(",")
      .filter(Boolean)
      .map((part) => [part, false]),
  );
  const tasks = pick("tasks", values.tasks, TASKS, ({ name, set }) => [name, set]);
  return {
    server: { ...server, timeout: PATIENCE },
    model: APIS[values.api]({ ...server, idleTimeout: PATIENCE }),
    run: isSele ? undefined : (await import("../bench/peers/deepagents-eval.mjs")).runDeepagents,
    plugins: values.small ? [plugins.smallModel(off)] : [],
    strategies: isSele
      ? pick("strategies", values.strategies, Object.keys(STRATEGIES), (name) => [name])
      : ["deepagents"],
    tasks: tasks.filter((task) => isSele || !task.agent),
    maxSteps: count("max-steps"),
    out: values.out,
    onLine: values.verbose ? (line) => console.log(`    ${line.replaceAll("\n", "\n      ")}`) : undefined,
  };
}

/** A Markdown table with the totals of each strategy on each set of tasks. */
function table(rows) {
  const header = ["Strategy", "Tasks", "Passed", ...Object.values(COLUMNS)];
  const lines = [header, header.map(() => "---")];
  for (const key of new Set(rows.map(({ strategy, set }) => `${strategy} ${set}`))) {
    const group = rows.filter(({ strategy, set }) => `${strategy} ${set}` === key);
    const totals = Object.keys(COLUMNS).map((field) => group.reduce((sum, row) => sum + row[field], 0));
    const passed = `${group.filter(({ fault }) => !fault).length} of ${group.length}`;
    lines.push([...key.split(" "), passed, ...totals.map((total) => Math.round(total).toLocaleString("en"))]);
  }
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

async function evaluate({ strategies, tasks, out, ...options }) {
  const saved = out ? readFileSync(out, "utf8").split("\n").filter(Boolean).map(JSON.parse) : [];
  const rows = [];
  for (const strategy of strategies) {
    for (const task of tasks) {
      const earlier = saved.find((row) => row.strategy === strategy && row.task === task.name);
      if (earlier) {
        rows.push(earlier);
        continue;
      }
      const outcome = await attempt(task, { ...options, strategy: STRATEGIES[strategy]?.() });
      // With no reply at all, the fault lies with the server or the flags, and is no score for the model.
      if (outcome.modelCalls === 0) throw new Error(outcome.error);
      const row = { model: options.model.id, strategy, task: task.name, set: task.set, ...outcome };
      rows.push(row);
      if (out) appendFileSync(out, `${JSON.stringify(row)}\n`);
      const verdict = row.fault ? `failed (${row.fault})` : "passed";
      const cost = `${row.modelCalls} model calls, ${row.toolCalls} tool calls, ${row.seconds.toFixed(0)} s`;
      console.log(`${strategy} ${task.name}: ${verdict}, ${cost}${row.error ? `\n    ${row.error}` : ""}`);
    }
  }
  console.log(`\n${table(rows)}`);
}

try {
  await evaluate(await readFlags());
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exitCode = 1;
}
