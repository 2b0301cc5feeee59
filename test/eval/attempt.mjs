// Gives one task to one library, and judges the outcome in the same way for each.

import { desk } from "./desk.mjs";
import { runSele } from "./sele.mjs";

const SYSTEM = "You are the assistant of a bike shop.";

/** A number counts however it is written, so 1,250.00 is 1250. */
const plainNumbers = (text) => text.replace(/(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+\b/g, "");
const wordsOf = (text) => plainNumbers(text.toLowerCase()).match(/\w+(?:[.@]\w+)*/g) ?? [];
const holds = (text) => (word) =>
  word instanceof RegExp ? word.test(text) : wordsOf(text).includes(word.toLowerCase());

/** Whether a file was made, changed or removed that the task did not ask for. */
async function hasStrayChange({ files = {}, edit = [], writes = [] }, { read, paths = [] }) {
  for (const path of new Set([...Object.keys(files), ...paths])) {
    if (path !== edit[0] && path !== writes[0] && (await read(path)) !== files[path]) return true;
  }
  return false;
}

/** What is wrong with the outcome of a task, if anything. */
async function faultOf(task, outcome, effects) {
  const { stopped, answer, read, seen } = outcome;
  if (await hasStrayChange(task, outcome)) return "stray change";
  if (stopped) return stopped;
  if (!(task.says ?? []).every(holds(answer)) || task.avoids?.some(holds(answer))) return "wrong answer";
  if (effects.toSorted().join() !== (task.effects ?? []).join()) return "wrong effects";

  const [edited, before, after] = task.edit ?? [];
  if (edited && (await read(edited)).trimEnd() !== task.files[edited].replace(before, after).trimEnd())
    return "wrong files";
  const [written, ...words] = task.writes ?? [];
  if (written && !words.every(holds(await read(written)))) return "wrong files";
  return task.after && !seen.has(task.after) ? `no ${task.after}` : undefined;
}

/**
 * `run` is the library's runner. It tells `log` of each model call and tool result, so that those of a run that
 * fails count too. `onLine` hears them as they happen.
 */
export async function attempt(task, { run = runSele, onLine, ...options }) {
  const effects = [];
  const transcript = [];
  const totals = { modelCalls: 0, toolCalls: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  function say(line) {
    transcript.push(line);
    onLine?.(line);
  }
  const log = {
    reply(text, calls, { inputTokens = 0, cacheReadTokens = 0, outputTokens = 0 } = {}) {
      totals.modelCalls++;
      totals.inputTokens += inputTokens;
      totals.cachedTokens += cacheReadTokens;
      totals.outputTokens += outputTokens;
      if (text) say(`model: ${text}`);
      for (const { name, input } of calls) say(`call: ${name} ${JSON.stringify(input)}`);
    },
    note: (text) => say(`note: ${text}`),
    result(text) {
      totals.toolCalls++;
      say(`result: ${text}`);
    },
  };

  const started = performance.now();
  const { system = SYSTEM, tools = desk } = task;
  const verdict = await run(task, { ...options, system, tools: tools(effects), log }).then(
    async (outcome) => ({
      fault: await faultOf(task, outcome, effects),
      answer: outcome.answer,
      error: outcome.error,
    }),
    (error) => ({ fault: error.code ?? error.name, error: error.message }),
  );
  return { ...verdict, ...totals, seconds: (performance.now() - started) / 1000, transcript };
}
