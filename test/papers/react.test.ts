// The log: ysymyth/ReAct, MIT, © 2023 Shunyu Yao. The labels are the FEVER data set's.
import { createAgent, reAct } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { call, resultsIn, simple } from "../support/kit.ts";
import { noLogs, readLog } from "./logs.ts";

const ends = ({ observation }) => observation.startsWith("Episode finished");

function replay({ claim, steps }) {
  const model = scriptedModel(
    steps.map((step) =>
      ends(step)
        ? { reasoning: step.thought, text: step.action.slice("Finish[".length, -1) }
        : { text: step.thought, calls: [call("wikipedia", { action: step.action })] },
    ),
  );
  const waiting = [...steps];
  const wikipedia = simple("wikipedia", ({ action }) => {
    const step = waiting.shift();
    if (action !== step.action) throw new Error("The log has another action here.");
    if (step.observation.startsWith("Invalid action")) throw new Error(step.observation);
    return step.observation;
  });
  const limits = { maxSteps: 7, maxRepeats: Infinity };
  const agent = createAgent({ model, strategy: reAct(), tools: [wikipedia], builtins: false, limits });
  return { model, thread: agent.thread(claim) };
}

test.skipIf(noLogs)(
  "500 FEVER episodes: 270 correct, 9 stopped at the limit",
  { timeout: 60_000 },
  async () => {
    const totals = { episodes: 0, steps: 0, refused: 0, correct: 0, stopped: 0 };
    for (const episode of readLog("fever-react.jsonl")) {
      const { model, thread } = replay(episode);
      const result = await thread.run(episode.claim);

      const observations = episode.steps.map(({ observation }) => observation);
      expect(model.requests.map((request) => resultsIn(request).map(({ text }) => text))).toEqual(
        observations.map((_, index) => observations.slice(0, index)),
      );
      totals.episodes++;
      totals.steps += result.usage.modelCalls;
      totals.refused += thread.state.events.filter(
        (event) => event.type === "tool_result" && event.isError,
      ).length;
      if (result.status === "done" && result.text === episode.label) totals.correct++;
      if (result.reason === "max_steps") totals.stopped++;
    }
    expect(totals).toEqual({ episodes: 500, steps: 1250, refused: 12, correct: 270, stopped: 9 });
  },
);
