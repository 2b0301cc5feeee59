// Nothing makes a tool stop. But once its thread is gone, it stores nothing more.
import { createAgent, memoryStore, storeFiles } from "sele";
import { scriptedModel } from "sele/testing";
import { describe, expect, test } from "vitest";
import { call, calls, gate, lastText, simple, tick } from "../support/kit.ts";

const WAYS = {
  write: ({ files }) => files.write("/memories/a.md", "Private."),
  update: ({ files }) => files.update("/memories/a.md", () => "Private."),
  send: ({ thread }) => thread.send("Private."),
  signal: ({ thread }) => thread.signal("found", "Private."),
};

/** Starts a run whose tool does `work` once `finish` is called, which gives what came of that. */
async function started(work, extra = {}, store = memoryStore()) {
  const [begun, answered, ended] = [gate(), gate(), gate()];
  function lookUp(_, context) {
    begun.open();
    return answered.opened.then(() => work(context)).then(ended.open, ended.open);
  }
  const open = () =>
    createAgent({
      model: scriptedModel((request) => (lastText(request) === "Go." ? calls(call("look_up")) : "Ok.")),
      store,
      tools: [simple("look_up", lookUp, extra)],
      mounts: { "/memories/": storeFiles(store, "memories") },
    });
  const agent = open();
  const thread = agent.thread("t", { owner: "ada" });
  const run = thread.run("Go.").catch(() => {});
  await begun.opened;
  const finish = () => Promise.resolve(answered.open()).then(() => ended.opened);
  const left = async () => (await store.list("")).filter(([, value]) => value.includes("Private."));
  return { agent, open, thread, run, finish, left };
}

describe.each(Object.entries(WAYS))("%s is refused after erase", (_, work) => {
  test.each([
    ["in a run", {}],
    ["in a job", { background: true }],
    ["after its timeout", { timeout: 1 }],
  ])("%s", async (name, extra) => {
    const { agent, run, finish, left } = await started(work, extra);
    if (name !== "in a run") await run;
    await agent.erase("ada");
    expect([await finish(), await left()]).toMatchObject([{ code: "thread_not_found" }, []]);
  });

  test("by another process, also if the thread has begun again", async () => {
    const { open, thread, run, finish, left } = await started(work);
    await thread.abort();
    await run;
    const other = open();
    await other.erase("ada");
    await other.thread("t", { owner: "ada" }).run("Hello.");
    expect([await finish(), await left()]).toMatchObject([{ code: "thread_not_found" }, []]);
  });
});

test("erase waits for a write that is under way, and removes it", async () => {
  const [inner, writing, written] = [memoryStore(), gate(), gate()];
  async function write(batch) {
    if (JSON.stringify(batch).includes("Private."))
      await Promise.resolve(writing.open()).then(() => written.opened);
    return inner.write(batch);
  }
  const { agent, finish, left } = await started(WAYS.write, {}, { ...inner, write });
  const finished = finish();
  await writing.opened;
  const erased = agent.erase("ada");
  await Promise.race([erased, tick().then(tick)]);
  written.open();
  await Promise.all([erased, finished]);
  expect(await left()).toEqual([]);
});

test("a stopped tool still writes to a mount while its thread is there", async () => {
  const { thread, finish } = await started(WAYS.write);
  await thread.abort();
  await finish();
  expect(await thread.files.read("/memories/a.md")).toBe("Private.");
});
