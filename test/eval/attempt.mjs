import { createAgent, textOf } from "sele";

const wordsOf = (text) => text.toLowerCase().match(/\w+(?:[.@]\w+)*/g) ?? [];

/** What is wrong with the outcome of a task, if anything. */
async function faultOf(task, { result, thread, effects, seen }) {
  if (result.status !== "done") return result.reason ?? result.status;
  const words = wordsOf(result.text);
  const has = (word) => words.includes(word.toLowerCase());
  if (task.says?.some((word) => !has(word)) || task.avoids?.some(has)) return "wrong answer";
  if (effects.join() !== (task.effects ?? []).join()) return "wrong effects";

  const [edited, before, after] = task.edit ?? [];
  for (const [path, text] of Object.entries(task.files ?? {})) {
    const expected = path === edited ? text.replace(before, after) : text;
    const actual = await thread.files.read(path).catch(() => "");
    if (actual.trimEnd() !== expected.trimEnd()) return "wrong files";
  }
  return task.after && !seen.has(task.after) ? `no ${task.after}` : undefined;
}

/** Wraps a model to keep every exchange, those of a run that fails included. */
const recorded = (model, exchanges) => ({
  id: model.id,
  contextWindow: model.contextWindow,
  async generate(request, onDelta) {
    const reply = await model.generate(request, onDelta);
    const { system, messages, tools } = request;
    exchanges.push({ system, messages, tools: tools.map(({ name }) => name), reply });
    return reply;
  },
});

/** Gives one task to a new agent, and measures how it went. `onLine` hears each reply and tool result. */
export async function attempt(task, { model, strategy, maxSteps, onLine }) {
  const effects = [];
  const exchanges = [];
  const seen = new Set();
  const thread = createAgent({
    ...task.agent?.(effects),
    model: recorded(model, exchanges),
    strategy,
    limits: { maxSteps },
  }).thread(task.name);
  for (const [path, text] of Object.entries(task.files ?? {})) await thread.files.write(path, text);

  let toolCalls = 0;
  const show = ({ text, name, input }) =>
    onLine?.(name ? `call: ${name} ${JSON.stringify(input)}` : `model: ${text}`);
  thread.on("reply", ({ content }) => content.forEach(show));
  thread.on("tool_call", ({ call }) => show(call));
  thread.on("tool_result", ({ content, evicted }) => {
    toolCalls++;
    if (evicted) seen.add("eviction");
    onLine?.(`result: ${textOf(content)}`);
  });
  thread.on("compaction", ({ text }) => {
    seen.add("compaction");
    onLine?.(`compaction: ${text}`);
  });

  const started = performance.now();
  let result;
  let error;
  try {
    for (const turn of task.turns) result = await thread.run(turn);
  } catch (thrown) {
    error = thrown;
  }
  const total = (field) => exchanges.reduce((sum, { reply }) => sum + (reply.usage?.[field] ?? 0), 0);
  return {
    fault: error ? (error.code ?? error.name) : await faultOf(task, { result, thread, effects, seen }),
    error: error?.message,
    answer: error ? undefined : result.text,
    modelCalls: exchanges.length,
    toolCalls,
    inputTokens: total("inputTokens"),
    cachedTokens: total("cacheReadTokens"),
    outputTokens: total("outputTokens"),
    seconds: (performance.now() - started) / 1000,
    exchanges,
  };
}
