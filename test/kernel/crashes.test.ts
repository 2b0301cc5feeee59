import { memoryStore, textOf } from "sele";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { EMPTY_STORES } from "../support/databases.ts";
import { errands } from "../support/errands.ts";
import { faultyStore } from "../support/faulty-store.ts";
import { approve } from "../support/kit.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** Lets all that is due happen, and approves what is asked. */
async function settle(agent) {
  const thread = agent.thread("t");
  for (let round = 0; round < 6; round++) {
    const errors = [];
    await agent.wake({ onError: (error) => errors.push(error) });
    if (errors.length) throw errors[0];
    const { pending, status } = await thread.load();
    if (pending.length || status === "interrupted") await thread.resume(pending.map(approve));
    await vi.advanceTimersByTimeAsync(50);
  }
}

// Every step is safe to do again, which is what a client does when it gets no answer.
const STORIES = {
  "a tool with steps": [(thread) => thread.run("steps s", { id: "s" })],
  "a sleep and messages behind it": [
    (thread) => thread.run("nap n", { id: "n" }),
    (thread) => thread.send("pay later", { id: "later", at: Date.now() + 100 }),
    (thread) => thread.send("edit e", { id: "e" }),
  ],
  "jobs, a timer and a signal that comes twice": [
    (thread) => thread.send("watch w", { id: "w" }),
    (thread) => thread.send("timer t", { id: "t" }),
    (thread) => thread.send("review r", { id: "r" }),
    ...Array(2).fill((thread) => thread.signal("news", 1, { id: "hook" })),
  ],
  "a rewind": [
    (thread) => thread.run("edit kept", { id: "kept" }),
    (thread) => thread.run("edit gone", { id: "gone" }),
    (thread) => thread.run("watch gone", { id: "job" }),
    async (thread) => {
      const message = (await thread.load()).messages.find(({ content }) => textOf(content) === "edit gone");
      if (message) await thread.rewind(message.seq);
    },
    (thread) => thread.signal("news", 1, { id: "hook" }),
    (thread) => thread.run("edit new", { id: "new" }),
  ],
};

/** Tells a story, in a process that dies at a write and then in a new one. Only `wake` wakes them. */
async function tell(story, fault, database?) {
  const store = { ...((await EMPTY_STORES[database]?.()) ?? memoryStore()), alarm() {} };
  // On a database it has leases and notes, which are writes to die at too, and which outlive it.
  const faulty = Object.assign(faultyStore(store, fault), { alarm() {}, singleProcess: !database });
  const outliveLeases = () => database && vi.advanceTimersByTimeAsync(10_001);
  const { open, effects } = errands();
  let agent = open(faulty);
  for (const step of story) {
    const take = () => step(agent.thread("t")).then(() => settle(agent));
    const error = await take().catch((error) => error);
    if (!error) continue;
    expect([error.code ?? "store_error", faulty.dead]).toEqual(["store_error", true]);
    agent = open(store);
    await outliveLeases();
    await take();
  }
  await outliveLeases();
  await settle(open(store));
  const thread = open(store).thread("t");
  const { status, messages, jobs, inbox, events } = await thread.load();
  vi.clearAllTimers();
  const asked = messages.filter(({ role, content }) => role === "user" && content[0].type === "text");
  const started = (id) => events.find((event) => event.type === "tool_start" && event.id === id);
  return {
    outcome: {
      status,
      jobs,
      inbox,
      asked: asked
        .map(({ content, fromJob }) =>
          fromJob
            ? `outcome of ${events.find(({ type, id }) => type === "job_start" && id === fromJob).name}`
            : textOf(content),
        )
        .sort(),
      log: await thread.files.read("/log").catch(() => ""),
      due: await store.list("w/"),
    },
    paid: effects.map(({ tag }) => tag).sort(),
    unknown: events
      .filter(({ type, isError }) => type === "tool_result" && isError)
      .map(({ id }) => started(id)?.input.tag),
    writes: faulty.writes,
  };
}

async function crashEverywhere(story, database?, stride = 1) {
  const clean = await tell(story, { at: Infinity, commit: false }, database);
  expect([clean.outcome, clean.writes > 15]).toMatchObject([
    { status: "done", jobs: [], inbox: [], due: [] },
    true,
  ]);
  for (let at = 1; at <= clean.writes; at += stride) {
    for (const commit of [false, true]) {
      const { outcome, paid, unknown } = await tell(story, { at, commit }, database);
      expect(outcome, `write ${at}, ${commit}`).toEqual(clean.outcome);
      expect([...new Set(paid)]).toEqual(paid);
      // The one allowed difference: a call that was in flight may or may not have had its effect.
      expect(clean.paid.filter((tag) => !paid.includes(tag) && !unknown.includes(tag))).toEqual([]);
      expect(paid.filter((tag) => !clean.paid.includes(tag))).toEqual([]);
    }
  }
}

test.each(Object.entries(STORIES))(
  "%s: a crash at any write changes no outcome, and repeats no effect",
  (_, story) => crashEverywhere(story),
);

// Every write of every story takes minutes on a database, which is left to `npm run soak:sql`.
const stories = Object.keys(STORIES).slice(0, process.env.EVERY_WRITE ? undefined : 1);

test.each(Object.keys(EMPTY_STORES).flatMap((database) => stories.map((name) => [name, database])))(
  "%s: nor does a crash on %s",
  (name, database) => crashEverywhere(STORIES[name], database, process.env.EVERY_WRITE ? 1 : 5),
  process.env.EVERY_WRITE ? 600_000 : undefined,
);
