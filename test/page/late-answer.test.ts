import { createAgent, memoryStore } from "sele";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { call, calls, lastResults, simple } from "../support/kit.ts";

test.each([false, true])(
  "a page's answer counts when it comes after its lease (idempotent: %s)",
  async (idempotent) => {
    const store = { ...memoryStore(), time: 0, now: () => store.time, alarm() {} };
    const model = scriptedModel([calls(call("move")), "Done."]);
    const agent = createAgent({ model, store, tools: [simple("move", undefined, { idempotent })] });
    const thread = agent.thread("t");
    const [{ id }] = (await thread.run("Move it.")).pending;
    await thread.claim(id, { by: "tab", lease: 1000 });
    // Lets the thread finish looking for what is due, before anything is.
    await new Promise(setImmediate);
    store.time = 2000;
    expect((await thread.resume([{ id, action: "answer", value: "Moved." }])).status).toBe("done");
    expect(lastResults(model)).toMatchObject([{ text: "Moved.", isError: false }]);
  },
);
