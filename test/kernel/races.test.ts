import fc from "fast-check";
import { memoryStore } from "sele";
import { connect, createHandler } from "sele/http";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { EMPTY_STORES } from "../support/databases.ts";
import { errands } from "../support/errands.ts";
import { approve } from "../support/kit.ts";

// Time is faked, and every delay comes from the seed, so a failing race can be run again.
beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const ERRANDS = ["pay", "ask", "edit", "steps", "nap", "timer", "watch", "review"];

/** Each is given a tag of its own. `stored` finds the events that it stands for. */
const COMMANDS = {
  run: {
    send: (thread, tag, errand) => thread.run(`${errand} ${tag}`, { id: tag }),
    stored: (event, tag) => event.runId === tag,
  },
  send: {
    send: (thread, tag, errand) => thread.send(`${errand} ${tag}`, { id: tag }),
    stored: (event, tag) => event.type === "inbox" && event.id === tag,
  },
  later: {
    send: (thread, tag) => thread.send(tag, { id: tag, at: Date.now() + 30 }),
    stored: (event, tag) => event.type === "inbox" && event.id === tag,
  },
  steer: {
    send: (thread, tag) => thread.steer(tag),
    stored: (event, tag) => event.type === "steer" && event.text === tag,
  },
  signal: {
    send: (thread, tag) => thread.signal("news", tag),
    stored: (event, tag) => event.type === "signal" && event.data === tag,
  },
  // A write says what the file holds, and so a client may send it again.
  write: {
    send: (thread, tag) => thread.files.write(`/${tag}`, tag),
    stored: (event, tag) => event.path === `/${tag}`,
    repeats: true,
  },
  resume: { send: async (thread) => thread.resume((await thread.load()).pending.map(approve)) },
  abort: { send: (thread) => thread.abort() },
  cancel: { send: async (thread) => thread.cancel((await thread.load()).jobs[0]?.id ?? "none") },
  rewind: {
    send: async (thread) =>
      thread.rewind(
        (await thread.load()).messages.findLast(
          ({ role, content }) => role === "user" && content[0].type === "text",
        )?.seq,
      ),
  },
  fork: { send: async (thread) => (await thread.fork()).load() },
  delete: { send: (thread) => thread.delete() },
};

const REFUSALS = [
  "thread_busy",
  "not_running",
  "nothing_to_resume",
  "invalid_decision",
  "invalid_input",
  "thread_not_found",
];

const races = fc.record({
  commands: fc.array(
    fc.record({
      kind: fc.constantFrom(...Object.keys(COMMANDS), "run", "run", "send", "send", "resume", "steer"),
      errand: fc.constantFrom(...ERRANDS),
      who: fc.nat(1),
      after: fc.constantFrom(0, 0, 1, 5, 20, 60),
    }),
    { minLength: 8, maxLength: 16 },
  ),
  dice: fc.array(fc.nat(29), { minLength: 61, maxLength: 61 }),
});

const sleep = (ms) => (ms ? new Promise((resolve) => setTimeout(resolve, ms)) : Promise.resolve());

async function race(setting: string, { commands, dice }) {
  let rolls = 0;
  let started = false;
  const roll = () => dice[rolls++ % dice.length];
  const pause = () => sleep(started ? roll() % 3 : 0);
  let troubled = true;

  const inner = (await EMPTY_STORES[setting]?.()) ?? memoryStore();
  const isPlain = setting === "a plain store" || setting in EMPTY_STORES;
  /** Every event that was ever stored for the thread, and the epochs that a delete has ended. */
  const committed = [];
  const ended = new Set();
  const slow =
    (work) =>
    async (...args) =>
      pause()
        .then(() => work(...args))
        .finally(pause);
  async function write(batch) {
    const fault = setting === "a failing store" && troubled ? roll() : -1;
    if (fault === 0) throw new Error("Refused.");
    const head = await inner.get("t//t/head");
    if (!(await inner.write(batch))) return false;
    if (head && batch.delete?.includes("t//t/head")) ended.add(JSON.parse(head).epoch);
    for (const [key, value] of batch.put ?? []) {
      const epoch = /^t\/\/t\/(\w+)\/e\//.exec(key)?.[1];
      if (epoch) committed.push(...JSON.parse(value).map((event) => ({ ...event, late: ended.has(epoch) })));
    }
    if (fault === 1) throw new Error("Stored, but not confirmed.");
    return true;
  }
  const channel = {
    listen: inner.channel.listen,
    post: (...args) => void pause().then(() => inner.channel.post(...args)),
  };
  const store = {
    get: slow(inner.get),
    list: slow(inner.list),
    write: slow(write),
    ...(setting === "no locks" ? { singleProcess: true } : !isPlain && { locks: inner.locks, channel }),
  };

  const { effects, open } = errands(() => sleep(roll()));
  const agents = [open(store), open(store)];
  // This loads the leases, which takes real time, and so must come before any delay.
  if (isPlain) for (const agent of agents) await agent.erase("nobody");
  let threads = (setting === "one process" ? [agents[0], agents[0]] : agents).map((agent) =>
    agent.thread("t"),
  );
  if (setting === "dropped HTTP") {
    const unowned = { ...agents[0], thread: (id, user) => agents[0].thread(id, { ...user, owner: "" }) };
    const handler = createHandler(unowned, { authorize: () => "ada", allowSignals: true, onError() {} });
    async function fetch(url, init) {
      const fault = troubled ? roll() % 8 : -1;
      if (fault === 0) throw new TypeError("The request was lost.");
      const response = await handler(new Request(url, init));
      if (fault !== 1) return response;
      await response.body?.cancel();
      throw new TypeError("The answer was lost.");
    }
    threads = [0, 1].map(() => connect("http://agent.test", { fetch }).thread("t"));
  }

  started = true;
  let delay = 0;
  const outcomes = commands.map(({ kind, errand, who, after }, index) => {
    delay += after;
    return sleep(delay)
      .then(() => COMMANDS[kind].send(threads[who], `x${index}`, errand))
      .then(
        () => "ok",
        (error) => error.code ?? error,
      );
  });
  await vi.advanceTimersByTimeAsync(delay + 300);
  troubled = false;
  await vi.advanceTimersByTimeAsync(70_000);

  const allowed = [
    "ok",
    ...REFUSALS,
    ...({ "a failing store": ["store_error"], "dropped HTTP": ["server_unreachable"] }[setting] ?? []),
  ];
  for (const [index, { kind }] of commands.entries()) {
    const outcome = await Promise.race([outcomes[index], sleep(0).then(() => "never settled")]);
    expect(allowed, `${kind} x${index}`).toContain(outcome);
    const { stored, repeats } = COMMANDS[kind];
    const count = stored ? committed.filter((event) => stored(event, `x${index}`)).length : 1;
    // A delete takes the ids with it, so what a client sends again afterwards is new.
    const mayRepeat = setting === "dropped HTTP" && (repeats || ended.size);
    if (outcome === "ok") expect(count, `${kind} x${index}`).toBeGreaterThanOrEqual(1);
    if (!mayRepeat) expect(count, `${kind} x${index}`).toBeLessThanOrEqual(1);
  }
  expect(committed.filter(({ late }) => late)).toEqual([]);

  // A write that fails may leave the listing a step ahead, and two processes with no locks have no order at all.
  if (setting !== "a failing store" && setting !== "no locks") {
    const names = async (prefix, pattern) =>
      (await inner.list(prefix)).flatMap(([key]) => pattern.exec(key)?.[1] ?? []);
    expect((await names("i//", /^i..(.+)/)).sort()).toEqual((await names("t//", /^t..(.+).head$/)).sort());
  }

  if (isPlain) {
    const idle = open({ ...inner, alarm() {} });
    for (const { id, status } of (await idle.threads()).threads)
      expect(status, `The listed status of ${id}`).toBe((await idle.thread(id).load()).status);
  }

  // Whatever is left can be brought to its end.
  const agent = open(inner);
  const thread = agent.thread("t");
  for (let round = 0; round < 30; round++) {
    const finishing = (async () => {
      await agent.wake({ onError: (error) => expect.fail(error) });
      const { status, pending, waits } = await thread.load();
      if (waits.some(({ signal }) => signal)) await thread.signal("news");
      if (pending.length || ["paused", "interrupted", "failed"].includes(status))
        await thread.resume(pending.map(approve)).catch((error) => expect(REFUSALS).toContain(error.code));
    })();
    await Promise.all([finishing, vi.advanceTimersByTimeAsync(2000)]);
    if (
      !thread.state.jobs.length &&
      !thread.state.inbox.length &&
      ["idle", "done", "stopped"].includes(thread.state.status)
    )
      break;
  }
  const state = await thread.load();
  expect(state).toMatchObject({
    status: expect.stringMatching(/idle|done|stopped/),
    jobs: [],
    inbox: [],
    pending: [],
    calls: [],
  });
  expect(await open(inner).thread("t").load()).toEqual(state);

  const once = (list) => expect([...new Set(list)]).toEqual(list);
  const of = (type) => state.events.filter((event) => event.type === type);
  once(effects.map(({ key }) => key));
  if (!(setting === "dropped HTTP" && ended.size)) once(effects.map(({ tag }) => tag));
  const left = (id) => of("cancel").some((event) => event.id === id);
  expect(
    of("run_start")
      .flatMap(({ messageId }) => messageId ?? [])
      .sort(),
  ).toEqual(
    of("inbox")
      .map(({ id }) => id)
      .filter((id) => !left(id))
      .sort(),
  );
  expect(
    of("job_end")
      .map(({ job }) => job)
      .sort(),
  ).toEqual(
    of("job_start")
      .map(({ id }) => id)
      .sort(),
  );
  once(of("inbox").flatMap(({ fromJob }) => fromJob ?? []));
  if (!of("rewind").length) {
    const appended = of("tool_result").filter(({ name, isError }) => name === "append" && !isError);
    expect((await thread.files.read("/log").catch(() => "")).split("\n")).toHaveLength(appended.length + 1);
    for (const { path } of of("file"))
      if (path !== "/log") expect(`/${await thread.files.read(path)}`).toBe(path);
  }
  vi.clearAllTimers();
  return state.events.map(({ type }) => type);
}

test.each(["one process", "two processes", "no locks", "a failing store", "dropped HTTP", "a plain store"])(
  "commands that race, with %s, are stored exactly once if they were acknowledged",
  async (setting) => {
    const seen = new Set();
    const property = fc.asyncProperty(races, async (example) => {
      for (const type of await race(setting, example)) seen.add(type);
    });
    await fc.assert(property, { seed: 2026, numRuns: Number(process.env.RACES ?? 60) });
    expect([...seen]).toEqual(
      expect.arrayContaining(["steer", "decision", "wait_end", "job_end", "rewind", "file"]),
    );
  },
  Number(process.env.RACES ?? 60) * 1000,
);

test.each(Object.keys(EMPTY_STORES))(
  "commands that race in two processes on %s are stored exactly once if they were acknowledged",
  (setting) =>
    fc.assert(
      fc.asyncProperty(races, async (example) => void (await race(setting, example))),
      { seed: 2026, numRuns: Number(process.env.RACES ?? 4) },
    ),
  Number(process.env.RACES ?? 60) * 5000,
);
