// Runs a task with Sele.

import { createAgent, textOf, tool } from "sele";
import { codeTool } from "sele/code";
import { toolSearch } from "sele/plugins";
import { CATALOGUE } from "./desk.mjs";

/** Logs at the model itself, so that a reply which a plugin turns down is paid for too. */
const logged = (model, log) => ({
  id: model.id,
  contextWindow: model.contextWindow,
  async generate(request, onDelta) {
    const reply = await model.generate(request, onDelta);
    const calls = reply.content.filter(({ type }) => type === "tool-call");
    log.reply(textOf(reply.content), calls, reply.usage);
    return reply;
  },
});

export async function runSele(task, { model, strategy, plugins = [], maxSteps, system, tools, log }) {
  const thread = createAgent({
    ...(task.agent?.() ?? { system, tools: [...tools.map(tool), codeTool()] }),
    // Without the time of day in the prompt, a run can be repeated.
    plugins: [{ name: "clock" }, ...(task.catalogue ? [toolSearch(CATALOGUE.map(tool))] : []), ...plugins],
    model: logged(model, log),
    strategy,
    limits: { maxSteps },
  }).thread(task.name);
  for (const [path, text] of Object.entries(task.files ?? {})) await thread.files.write(path, text);

  const seen = new Set();
  thread.on("compaction", () => seen.add("compaction"));
  thread.on("warning", ({ message }) => log.note(message));
  thread.on("tool_result", ({ content, evicted }) => {
    if (evicted) seen.add("eviction");
    log.result(textOf(content));
  });

  // A run that fails may have spoilt a file first, so its files are judged too.
  const failed = (error) => ({ status: error.code ?? error.name, error: error.message });
  let result;
  for (const turn of task.turns) if (!result?.error) result = await thread.run(turn).catch(failed);
  const paths = (await thread.files.list()).map(({ path }) => path);
  return {
    stopped: result.status === "done" ? undefined : (result.reason ?? result.status),
    error: result.error,
    answer: result.text,
    // The library keeps long results and old messages in files of its own.
    paths: paths.filter((path) => !/^\/(large_tool_results|conversation_history)\//.test(path)),
    read: (path) => thread.files.read(path).catch(() => ""),
    seen,
  };
}
