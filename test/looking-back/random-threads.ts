// Records a random thread: a scripted model that improvises, tools of every kind, and a user who does anything.
// Time is a number and delays are turns of the event loop, so one seed gives one thread.
import {
  type Agent,
  askUser,
  createAgent,
  direct,
  memoryStore,
  planExecute,
  reAct,
  reflexion,
  rewoo,
  SeleError,
  storeFiles,
  type Thread,
  treeOfThoughts,
  Unfinished,
} from "sele";
import { guard, jobTools, recorder, toolSearch } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { blueprint, json, judgement, plan, situation } from "../strategies/kit.ts";
import { call, calls, simple } from "../support/kit.ts";
import { seeded } from "../support/seeded.ts";

const OPERATIONS = 14;
const HOUR = 3_600_000;
const turn = () => new Promise(setImmediate);

/** The app. `effect` is called for all that reaches outside the thread, and gives something that it cannot foresee. */
function appOf(seed, effect, mount) {
  const tagged = { input: { type: "object", properties: { tag: { type: "string" } }, required: ["tag"] } };
  const effectful = (name, extra = {}) =>
    simple(name, async () => `${name} ${await effect()}`, { ...tagged, ...extra });
  const steps = (name, take, extra = {}) =>
    simple(name, undefined, { steps: ({ tag }, scope) => take(scope, tag), ...tagged, ...extra });
  const pay = async (scope, tag, tool = "pay") => (await scope.call(tool, { tag })).text;
  const tools = [
    effectful("pay"),
    effectful("refund"),
    effectful("voucher", { background: true }),
    simple("crash", async () => Promise.reject(new TypeError(`Broken ${await effect()}`))),
    simple("dump", async () => `${await effect()} `.repeat(1500)),
    simple("order", async () => ({ id: await effect(), secret: 1 }), { toModel: ({ id }) => ({ id }) }),
    simple("log", async ({ tag }, { files, emit, thread }) => {
      const value = await effect();
      await files.update("/log", (log = "") => `${log}${value}\n`);
      emit({ type: "custom", name: "logged", data: value });
      if (value % 3 === 0) await thread.send(`Follow up ${tag}.`);
    }),
    steps("batch", async (scope, tag) => [
      ...(await Promise.all([pay(scope, `${tag}a`), pay(scope, `${tag}b`, "refund")])),
      await scope.step("rate", effect),
      await scope.ask("Well?"),
      (await scope.checkpoint("publish", { tag })).action,
    ]),
    steps("nap", (scope, tag) => scope.sleep(HOUR).then(() => pay(scope, tag))),
    steps("await_news", (scope) => scope.waitFor("news", { timeout: 2 * HOUR })),
    steps(
      "watch",
      async (scope, tag) => pay(scope, tag + (await scope.waitFor("news", { timeout: 3 * HOUR }))),
      { background: true },
    ),
    simple("move", undefined, { ...tagged, idempotent: seed % 2 === 0 }),
    simple("book", async () => new Unfinished(await effect()), {
      finish: async (_, state, scope) => [
        state,
        (await scope.checkpoint("publish", {})).action,
        await scope.step("book", effect),
      ],
    }),
    askUser,
    ...jobTools(),
  ];
  const evaluate = async (_, { scope }) => (await effect()) % 2 === 0 && Boolean(await scope.ask("Good?"));
  const strategies = [
    reAct,
    reAct,
    reAct,
    planExecute,
    rewoo,
    () => reflexion({ file: "/memories/lessons.md" }),
    () => reflexion({ evaluate }),
    () => treeOfThoughts({ depth: 2 }),
    reAct,
    reAct,
    direct,
  ];
  // These change a text each time that they see it, so they must not see a recorded one again.
  const mark = (text) => (text.startsWith("{") || text.startsWith("[") ? text : `${text}.`);
  return {
    system: ({ context }) => `You serve ${context}.`,
    strategy: strategies[seed % strategies.length](),
    tools,
    subagents: [{ name: "clerk", description: "Works in the background.", background: true }],
    interruptOn: {
      move: ({ tag }) => tag.endsWith("1"),
      refund: ({ tag }) => !tag.endsWith("0"),
      voucher: { role: "staff", expiresIn: HOUR },
    },
    mounts: { "/memories/": mount },
    memory: ["/memories/customer.md"],
    compaction: { evictOver: 500, summarizeAt: seed % 2 ? 2600 : undefined },
    limits: [{ maxSteps: 5 }, { maxTokens: 7000 }, { maxCost: 0.025 }][seed % 7] ?? { maxSteps: 60 },
    retry: { attempts: 1 },
    plugins: [
      toolSearch([effectful("rare")]),
      ...(seed % 4 ? [recorder()] : []),
      ...(seed % 3 ? [] : [guard({ input: mark, toolResult: mark })]),
    ],
  };
}

function improviser(draw, delay, answers) {
  let count = 0;
  function anyCall() {
    const tag = `t${++count}`;
    const all = [
      ...[
        "pay",
        "refund",
        "refund",
        "voucher",
        "crash",
        "dump",
        "order",
        "log",
        "batch",
        "nap",
        "await_news",
        "watch",
        "move",
        "move",
        "book",
      ].map((name) => call(name, { tag })),
      call("pay", { wrong: true }),
      call("missing"),
      call("ask_user", { question: tag }),
      call("task", { description: `Help with ${tag}` }),
      call("task", { description: `Review ${tag}`, subagent_type: "clerk" }),
      call("call_tool", { name: "rare", input: { tag } }),
      call("write_file", { file_path: draw(2) ? `/${tag}.md` : "/memories/customer.md", content: tag }),
      call("read_file", { file_path: draw(2) ? "/log" : "/memories/customer.md" }),
      call("write_todos", { todos: [{ task: tag, status: "pending" }] }),
      call("set_reminder", { minutes: 90, note: tag }),
      call("list_jobs"),
    ];
    return all[draw(all.length)];
  }
  const byRole = {
    plan: () => plan(["1", "one"], ["2", "two"], ["3", "three", "1"]),
    replan: () => plan(["4", "four"]),
    rewoo: () =>
      blueprint(
        ["#E1", "pay", { tag: "w" }],
        ["#E2", "refund", { tag: `w${draw(2)}` }],
        ["#E3", "batch", { tag: "#E1" }],
      ),
    judge: () => (draw(5) ? judgement(draw(2) === 0) : "Not JSON."),
    propose: () => json({ thoughts: [`left ${++count}`, `right ${count}`] }),
    score: () => json({ reason: "", score: draw(10) }),
  };
  function reply(request) {
    const { prompt } = situation(request);
    const role = request.output && Object.keys(byRole).find((each) => each === situation(request).role);
    if (!draw(25)) throw new SeleError("model_auth", "The key was refused.");
    if (role) return byRole[role]();
    if (request.output) return "{}";
    // A server that refuses something in the history, and a model that says nothing, have the thread repaired.
    if (JSON.stringify(request.messages).includes("Poison"))
      throw new SeleError("model_error", "Refused.", { rejected: true });
    if (!draw(12))
      return [{ content: [], stop: "end" }, { stop: "refusal" }, { text: "Well", stop: "length" }, "Poison"][
        draw(4)
      ];
    if (!request.tools.length || !draw(prompt.includes("Help") ? 2 : 3)) return `Answer ${++count}.`;
    return {
      ...calls(...Array.from({ length: 1 + draw(3) }, anyCall)),
      text: draw(2) ? "Let me see." : undefined,
    };
  }
  return scriptedModel(
    async (request) => {
      const answer = { request };
      answers.push(answer);
      await delay();
      answer.reply = reply(request);
      const usage = { inputTokens: 1000 + draw(500), outputTokens: 50 };
      return { ...(typeof answer.reply === "string" ? { text: answer.reply } : answer.reply), usage };
    },
    { price: { input: 3, output: 15 } },
  );
}

/** One process's view of a store. A dead process does nothing more, and its locks are gone. */
function processOn(store, now) {
  const own = { ...memoryStore(), now, alarm() {}, dead: false };
  for (const method of ["get", "list", "write"])
    own[method] = async (...args) => (own.dead ? new Promise(() => {}) : store[method](...args));
  return own;
}

export async function recordThread(seed) {
  const draw = seeded(seed);
  const delay = async () => {
    for (let turns = draw(4); turns; turns--) await turn();
  };
  const world = { effects: 0 };
  const effect = async () => {
    world.effects++;
    await delay();
    return draw(1000);
  };
  const store = memoryStore();
  const { forOwner, ...files } = storeFiles(store, "memories");
  const counted = Object.entries(files).map(([name, method]) => [
    name,
    (...args) => {
      world.effects++;
      return method(...args);
    },
  ]);
  const options = appOf(seed, effect, Object.fromEntries(counted));
  const answers = [];
  const model = improviser(draw, delay, answers);

  let time = Date.UTC(2026, 0, 1);
  let view = { dead: false };
  let agent: Agent;
  let thread: Thread;
  function start(id) {
    view.dead = true;
    view = processOn(store, () => time);
    agent = createAgent({ ...options, model, store: view });
    thread = agent.thread(id, { context: "Ann", threadContext: "Ann" });
  }
  const wake = () => agent.wake({ context: () => "Ann", onError() {} });
  const any = (list) => list[draw(list.length || 1)];
  let count = 0;
  function decision({ id, needs, name }) {
    if (!draw(4)) return { id, action: "reject", reason: "No" };
    if (needs === "answer" && !draw(4)) return { id, action: "fail", reason: "The page failed." };
    if (needs === "answer") return { id, action: "answer", value: "Blue" };
    return draw(4) || name === "publish"
      ? { id, action: "approve" }
      : { id, action: "edit", input: { tag: "edited" } };
  }
  async function decide() {
    const forPage = thread.state.pending.find(({ name, needs }) => name === "move" && needs === "answer");
    if (forPage) await thread.claim(forPage.id, { by: "tab", lease: any([0, 1500, HOUR]) });
    await thread.resume(thread.state.pending.filter(() => draw(4)).map(decision));
  }
  const run = () => thread.run(`Task ${++count}`, { note: draw(2) ? `Page ${draw(2)}` : undefined });
  const actions = [
    run,
    run,
    decide,
    decide,
    decide,
    () =>
      thread.resume([], thread.state.status === "stopped" ? { limits: { maxSteps: 40, maxCost: 1 } } : {}),
    () => thread.send(`Message ${++count}`, draw(3) ? {} : { at: time + HOUR, note: "Later" }),
    () => thread.steer(`Guidance ${++count}`),
    () => thread.abort(),
    () => thread.signal("news", ++count),
    () => {
      time += HOUR;
      return wake();
    },
    () => thread.rewind(any(thread.state.messages)?.seq),
    () => thread.files.write(`/upload${++count}.txt`, "An upload."),
    () => thread.cancel(any([...thread.state.jobs, ...thread.state.inbox])?.id ?? "none"),
    () => thread.update({ title: `Title ${++count}` }),
    async () => {
      const { length } = thread.state.events;
      const id = `copy${++count}`;
      await (draw(2)
        ? thread.fork({ id, at: length - draw(Math.min(length, 20)) })
        : agent.import(await thread.export(), { id }));
      // The original stays in the store, and must not be woken with the copy.
      await thread.delete();
      thread = agent.thread(id, { context: "Ann", threadContext: "Ann" });
    },
    () => {
      start(thread.id);
      return thread.load().then(wake);
    },
  ];

  start("t");
  for (let done = 0; done < OPERATIONS; done++) {
    Promise.resolve((done ? any(actions) : run)()).catch(() => {});
    // Sometimes the next thing comes in the middle of the work, and sometimes after it.
    for (let turns = draw(2) ? 1 + draw(8) : 60; turns; turns--) await turn();
    time += draw(3) * 1000;
  }
  view.dead = true;
  start(thread.id);
  const exported = await thread.export();
  view.dead = true;
  // What was under way in the dead process comes to its end.
  for (let turns = 20; turns; turns--) await turn();
  return { exported, options: { ...options, context: "Ann" }, world, answers };
}
