// The log: noahshinn/reflexion, MIT, © 2023 Noah Shinn.
import { createAgent, reflexion } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { textsOf } from "../strategies/kit.ts";
import { noLogs, readLog } from "./logs.ts";

const TRIALS = 15;

test.skipIf(noLogs)("134 ALFWorld tasks are solved on the same trials", { timeout: 60_000 }, async () => {
  const solvedOn = [];
  for (const { task, solvedOnTrial, reflections } of readLog("alfworld-reflexion.jsonl")) {
    const model = scriptedModel([
      ...reflections.flatMap((text, index) => [`${index + 1}`, text]),
      `${reflections.length + 1}`,
    ]);
    const strategy = reflexion({
      trials: TRIALS,
      evaluate: ({ text }) => Number(text) === solvedOnTrial,
      prompts: { lessons: JSON.stringify },
    });
    const thread = createAgent({ model, strategy }).thread(task);
    expect(await thread.run(task)).toMatchObject({ status: "done" });
    solvedOn.push(thread.state.trials.find(({ passed }) => passed).trial);

    // Every second request is a trial's, and holds the task and the last three reflections alone.
    const trials = model.requests.filter((_, index) => index % 2 === 0).map(textsOf);
    const lessons = reflections.map((_, index) => JSON.stringify(reflections.slice(0, index + 1).slice(-3)));
    expect(trials).toEqual([[task], ...lessons.map((text) => [task, text])]);
  }
  const solvedBy = Array.from(
    { length: TRIALS },
    (_, index) => solvedOn.filter((trial) => trial <= index + 1).length,
  );
  expect(solvedBy).toEqual([84, 103, 111, 113, 117, 118, 123, 126, 128, 129, 130, 130, 131, 133, 134]);
});
