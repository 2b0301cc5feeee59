// A server that fails now and then, whatever it is sent, costs the history nothing.
import { createAgent } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { seeded } from "../support/seeded.ts";
import { file, isSummary, ofType, refused, sent, text } from "./kit.ts";

const FACTS = ["The code is 5830.", "I live in Molde.", "The cat is Tom.", "POISON", "I have two sons."];

/** A scripted server that turns down what its `rule` matches. */
function server() {
  const model = Object.assign(
    scriptedModel((request) =>
      model.rule(sent(request)) ? model.refusal() : isSummary(request) ? "SUMMARY" : "Fine.",
    ),
    { rule: (_sent: string) => false, refusal: refused, last: () => sent(model.requests.at(-1)) },
  );
  return model;
}

async function chat(model) {
  const thread = createAgent({ model, builtins: false, retry: { delay: 0 } }).thread("t");
  await thread.run([text("Look."), file("image/png", "one")]);
  for (const fact of FACTS) await thread.run(fact);
  return thread;
}

describe.each([
  ["a 500", () => refused({ retryable: true })],
  ["a 400", () => refused()],
])("%s", (_, failure) => {
  test.each([
    ["at random, 30% of the time", (random) => () => random(10) < 3],
    ["at random, 60% of the time", (random) => () => random(10) < 6],
    ["at random, 85% of the time", (random) => () => random(20) < 17],
    [
      "in bursts",
      (random) => {
        let isDown = false;
        return () => (isDown = random(5) ? isDown : !isDown);
      },
    ],
  ])("%s changes no history", async (_, pattern) => {
    for (let seed = 1; seed <= 8; seed++) {
      const model = server();
      const thread = await chat(model);
      Object.assign(model, { rule: pattern(seeded(seed)), refusal: failure });
      for (let turn = 0; turn < 10; turn++) await thread.run(`Turn ${turn}.`).catch(() => {});
      expect(["revision", "compaction", "file"].flatMap((type) => ofType(thread, type))).toEqual([]);
    }
  });

  test("that is about one message takes only that one, though the server gives a passing 500 too", async () => {
    for (let seed = 1; seed <= 12; seed++) {
      const random = seeded(seed);
      const model = server();
      const thread = await chat(model);
      model.rule = (sent) => {
        const isPassing = random(5) === 0;
        model.refusal = isPassing ? () => refused({ retryable: true }) : failure;
        return isPassing || sent.includes("POISON");
      };
      let result = await thread.run("Well?").catch(() => {});
      for (let tries = 0; !result && tries < 60; tries++) result = await thread.resume().catch(() => {});
      expect(result.text).toBe("Fine.");
      expect([...FACTS, btoa("one")].filter((fact) => !model.last().includes(fact))).toEqual(["POISON"]);
    }
  });
});
