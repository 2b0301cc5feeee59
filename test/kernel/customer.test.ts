// A customer with no role does anything that the routes allow, while the server is killed now and then.
import fc from "fast-check";
import { memoryStore } from "sele";
import { createHandler } from "sele/http";
import { toolSearch } from "sele/plugins";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { faultyStore } from "../support/faulty-store.ts";
import { approve, simple } from "../support/kit.ts";
import { DAY, pass, world } from "../support/world.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const ask = (name, input) => `${name} ${JSON.stringify(input)}`;
const REQUESTS = {
  foreground: (n) => ask("pay", { n }),
  background: (n) => ask("pay_later", { n }),
  steps: (n) => ask("slowly", { n }),
  script: (n) => ask("run_code", { code: `await tools.pay({ n: ${n} })` }),
  searched: (n) => ask("call_tool", { name: "found", input: { n } }),
  page: (n) => ask("move", { n }),
  subagent: (n) => ask("task", { description: ask("pay", { n }) }),
  several: (n) => `${ask("pay", { n })};${ask("deliver", {})};${ask("slowly", { n })}`,
  waiting: () => ask("deliver", {}),
  waitingJob: () => ask("deliver_later", {}),
};
const GUARDED = ["pay", "pay_later", "slowly", "found", "move"];

function shop() {
  const store = memoryStore();
  const [effects, approvals, shipped, acknowledged] = [[], [], [], []];
  const threads = ["t"];
  const effect = (name) =>
    simple(name, ({ n }) => effects.push(`${name} ${n}`), { hidden: name === "slowly_done" });
  async function deliver(_, scope) {
    const signal = await scope.waitFor("paid");
    await scope.sleep(1000);
    return (await scope.call("ship", { signal })).text;
  }
  const slowly = async (input, scope) => scope.sleep(1000).then(() => scope.call("slowly_done", input));
  const options = {
    tools: [
      effect("slowly_done"),
      simple("slowly", undefined, { steps: slowly }),
      simple("ship", ({ signal }) => shipped.push(signal), { hidden: true }),
      simple("deliver", undefined, { steps: deliver }),
      simple("deliver_later", undefined, { steps: deliver, background: true }),
      simple("move"),
    ],
    plugins: [toolSearch([effect("found")])],
    interruptOn: Object.fromEntries(GUARDED.map((name) => [name, { role: "staff" }])),
    limits: { maxRepeats: Infinity },
    onError() {},
  };
  const { agent: open, paid } = world(options);
  const process = (at = Infinity, commit = false) => {
    const own = Object.assign(faultyStore(store, { at, commit }), { alarm() {}, recovers: () => true });
    const agent = open(own);
    const authorize = () => ({ owner: "ada", context: "ada" });
    return { own, agent, handler: createHandler(agent, { authorize, onError() {} }) };
  };
  let server = process();

  const request = (id, route, body) =>
    server.handler(
      new Request(`http://shop.test/threads/${id}/${route}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      }),
    );
  const post = async (...args) => (await request(...args)).ok;
  const staff = (id) => server.agent.thread(id, { owner: "ada", roles: ["staff"], context: "sam" });
  async function settle() {
    await server.agent.wake({ onError() {} }).catch(() => {});
    if (server.own.dead) server = process();
    await server.agent.wake({ onError() {} }).catch(() => {});
    if (server.own.dead) await settle();
  }

  const one = (list, pick) => list[pick % list.length];
  const actions = {
    run: ({ id, input }) => post(id, "run", { input }),
    async send({ id, input, n }) {
      if (await post(id, "send", { input, id: `m${n}` })) acknowledged.push([id, `m${n}`]);
    },
    abort: ({ id }) => post(id, "abort", {}),
    resume: ({ id }) => post(id, "resume", {}),
    rewind: async ({ id, state, pick }) =>
      (await post(id, "rewind", { seq: one(state.messages, pick)?.seq })) &&
      pick % 2 &&
      post(id, "resume", {}),
    async fork({ id, state, pick, n }) {
      const at = pick % 3 ? Math.max(0, state.events.length - (pick % 25)) : undefined;
      if (!(await post(id, "fork", { at, id: `f${n}` }))) return;
      threads.push(`f${n}`);
      await post(`f${n}`, "resume", {});
    },
    async decide({ id, state, pick, n }) {
      const question = one(state.pending, pick);
      if (!question) return;
      const { needs, name, input } = question;
      if (needs === "answer") {
        // A page acts once it has its claim, and is sometimes closed before it has answered.
        const response = await request(id, "claim", { id: question.id, by: `tab${n}`, lease: 1000 });
        if (!(await response.json()).claim) return;
        effects.push(`${name} ${input.n}`);
        if (pick % 3 === 0) return;
      }
      const decision = { id: question.id, action: needs === "answer" ? "answer" : "approve", value: "moved" };
      await post(id, "resume", { decisions: [decision] });
    },
    async staffApproves({ id, state, pick }) {
      const question = one(
        state.pending.filter(({ role }) => role),
        pick,
      );
      if (!question) return;
      approvals.push(
        `${question.name.replace("_later", "").replace("slowly", "slowly_done")} ${question.input.n}`,
      );
      await staff(id)
        .resume([approve(question)])
        .catch(() => {});
    },
    async webhook({ id, n }) {
      await staff(id)
        .signal("paid", n, { id: `s${n}` })
        .then(
          () => acknowledged.push([id, `s${n}`]),
          () => {},
        );
    },
    wait: () => pass(1000),
  };

  return {
    async take([action, request, pick, kill], n) {
      const id = one(threads, pick % 4 ? threads.length - 1 : pick >> 2);
      const state = await staff(id)
        .load()
        .catch(() => undefined);
      if (kill) server = process(1 + (kill % 12), kill % 2 > 0);
      if (state) await actions[action]({ id, state, pick, n, input: REQUESTS[request](n) });
      await settle();
      // Chance alone seldom forks while an approval or a signal is being used, which is when it would pay.
      if (!["staffApproves", "webhook"].includes(action) || !(await post(id, "fork", { id: `g${n}` })))
        return;
      await post(`g${n}`, "resume", {});
      await settle();
    },

    async check() {
      server = process();
      for (let sleeps = 0; sleeps < 2; sleeps++) await pass(1000).then(settle);
      const done = [...effects, ...paid.map(({ n }) => `pay ${n}`)];
      const count = (list, item) => list.filter((each) => each === item).length;
      expect(done.filter((each) => count(done, each) > count(approvals, each))).toEqual([]);
      expect(shipped).toEqual([...new Set(shipped)]);
      expect(paid.filter(({ context }) => context === "sam")).toEqual([]);

      for (const id of threads) {
        while ((await staff(id).load()).inbox.length) {
          await post(id, "resume", {});
          await post(id, "abort", {});
          await pass(DAY).then(settle);
        }
        const { events } = staff(id).state;
        const arrived = events.map((event) => event.messageId ?? (event.type === "signal" && event.id));
        expect(acknowledged.filter(([to, sent]) => to === id && count(arrived, sent) !== 1)).toEqual([]);
        const used = events.flatMap(({ signalId }) => signalId ?? []);
        expect(used).toEqual([...new Set(used)]);
      }
      return [...done.map((each) => each.split(" ")[0]), ...shipped.map(() => "ship")];
    },
  };
}

const weighted = (weights) =>
  fc.constantFrom(...Object.entries(weights).flatMap(([name, n]) => Array(n).fill(name)));
const step = fc.tuple(
  weighted({
    run: 3,
    send: 2,
    abort: 1,
    resume: 1,
    rewind: 2,
    fork: 3,
    decide: 2,
    staffApproves: 5,
    webhook: 2,
    wait: 2,
  }),
  fc.constantFrom(...Object.keys(REQUESTS)),
  fc.nat(1000),
  fc.oneof({ arbitrary: fc.constant(0), weight: 4 }, { arbitrary: fc.nat(100), weight: 1 }),
);

test(
  "no guarded call runs without an approval of its own, no signal ends two waits, and nothing acknowledged is lost",
  async () => {
    const seen = new Set();
    const property = fc.asyncProperty(
      fc.noBias(fc.array(step, { minLength: 40, maxLength: 40 })),
      async (steps) => {
        const { take, check } = shop();
        for (const [n, each] of steps.entries()) await take(each, n);
        for (const name of await check()) seen.add(name);
      },
    );
    await fc.assert(property, { seed: 23, numRuns: Number(process.env.RUNS ?? 40), endOnFailure: true });
    expect([...seen].sort()).toEqual(["found", "move", "pay", "ship", "slowly_done"]);
  },
  process.env.RUNS ? 1_800_000 : undefined,
);
