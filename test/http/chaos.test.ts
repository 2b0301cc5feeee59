import fc from "fast-check";
import { textOf } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { approve, call, calls, firstText, resultsIn, simple } from "../support/kit.ts";
import { serve } from "./wire.ts";

/** The main agent starts two subagents, which stream side by side and each ask for an approval. */
function script(request) {
  const task = firstText(request);
  if (resultsIn(request).length) return `${task} is over and done with`;
  if (task !== "Main") return { text: `${task} would like to pay now`, ...calls(call("pay")) };
  return {
    text: "Two will help me here",
    ...calls(...["One", "Two"].map((description) => call("task", { description }))),
  };
}

test("wherever the line is cut, a client hears every event and every word once", async () => {
  const cuts = fc.uniqueArray(fc.nat(70), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(
    cuts,
    fc.constantFrom("/run", "/resume", undefined),
    async (cuts, lost) => {
      const options = { tools: [simple("pay", () => "Paid")], interruptOn: { pay: true } };
      const { agent, remote, line } = serve(scriptedModel(script, { delay: 1 }), options);
      let count = 0;
      agent.on("*", () => cuts.includes(count++) && line.cut());
      line.loseAnswer = lost;

      const thread = remote.thread("t");
      const [stored, heard, written] = [[], {}, {}];
      const add = (texts, scope, text) => (texts[scope] = (texts[scope] ?? "") + text);
      const stop = thread.on("*", (event) => {
        if (event.seq) stored.push(event);
        if (event.type === "text") add(heard, event.scope, event.text);
        if (event.type === "reply") add(written, event.scope, textOf(event.content));
      });
      const { pending } = await thread.run("Main");
      expect((await thread.resume(pending.map(approve))).text).toBe("Main is over and done with");
      stop();
      expect(stored).toEqual((await agent.thread("t", { owner: "ann" }).load()).events);
      expect(Object.keys(written)).toHaveLength(3);
      expect(heard).toEqual(written);
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 20 });
});
