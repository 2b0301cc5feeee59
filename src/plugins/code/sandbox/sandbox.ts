// Runs one script within its limits, on the thread that calls it. The script gets nothing but the messages that it is
// sent, so the same messages in the same order make it do the same again.

import type { QuickJSHandle } from "quickjs-emscripten-core";
import { DEFAULT_MEMORY, type Engine, startEngine } from "./engine.ts";
import { lend } from "./lent.ts";
import { outOfTime, type Progress, type Reply, type Request, type Start } from "./messages.ts";
import { PRELUDE } from "./prelude.ts";

type FromScript =
  | ["request", Request]
  | ["log" | "return", string]
  | ["throw", message: string, stack: string]
  | ["borrow", name: string, ...args: unknown[]]
  | ["spend", operations: number];

const STACK_OVERFLOW = "Stack overflow: the code recurses too deeply. Use a loop.";

/** What the host's work for a script counts as, in operations. It makes a new formatter for each date. */
const COST = { call: 100, character: 4, date: 2000 };

const figure = (count: number): string => count.toLocaleString("en");

export class Sandbox {
  readonly #start: Start;
  readonly #maxMemory: number;
  readonly #used = { operations: 0, calls: 0, output: 0, sent: 0, time: 0 };
  readonly #lent: ReturnType<typeof lend>;
  #engine!: Engine;
  #prelude!: QuickJSHandle;
  #progress: Progress = { requests: [], logs: [] };
  #deadline = Infinity;

  constructor(start: Start) {
    this.#start = start;
    this.#maxMemory = Math.min(start.limits.maxMemory ?? DEFAULT_MEMORY, 2 ** 31);
    this.#lent = lend(this.#maxMemory, { raw: !start.plainTables });
  }

  /** Loads the engine, and runs the script until it has to wait. */
  async start(): Promise<Progress> {
    const { source, now, seed, tools, functions } = this.#start;
    this.#engine = await startEngine(this.#maxMemory, (operations) => this.#check(operations));
    const { vm } = this.#engine;
    return this.#advance(() => {
      const host = vm.newFunction("host", (json) => {
        const answer = this.#hear(vm.getString(json));
        return answer && vm.newString(JSON.stringify(answer));
      });
      const before = performance.now();
      const prelude = vm.evalCode(PRELUDE, "prelude", { type: "global" }).unwrap();
      // On Cloudflare the clock stands still while code runs, so the time limit cannot hold.
      const hasClock = performance.now() > before;
      const settings = vm.newString(JSON.stringify({ now, seed, tools, functions, hasClock }));
      this.#prelude = vm.callFunction(prelude, vm.undefined, host, settings).unwrap();
      vm.callMethod(this.#prelude, "start", [
        vm.evalCode(source, "script", { type: "global" }).unwrap(),
      ]).unwrap();
    });
  }

  /** Hands the script one outcome, and runs it until it has to wait again. */
  reply(reply: Reply): Progress {
    const { vm } = this.#engine;
    return this.#advance(() => {
      vm.newString(JSON.stringify(reply)).consume((json) => {
        this.#check(0);
        vm.callMethod(this.#prelude, "reply", [json]).unwrap().dispose();
      });
    });
  }

  #advance(enter: () => void): Progress {
    this.#progress = { requests: [], logs: [] };
    const started = performance.now();
    this.#deadline = started + this.#start.limits.maxTime - this.#used.time;
    try {
      enter();
      const { vm } = this.#engine;
      vm.runtime.executePendingJobs().unwrap();
      vm.callMethod(this.#prelude, "rest").unwrap().dispose();
      this.#check(0);
    } catch (error) {
      this.#fail(String(error));
    }
    this.#used.time += performance.now() - started;
    return this.#progress;
  }

  /** Takes one message from the prelude. */
  #hear(json: string): object | undefined {
    const { maxCalls, maxOutput } = this.#start.limits;
    const used = this.#used;
    const message = JSON.parse(json) as FromScript;
    switch (message[0]) {
      case "request":
        this.#progress.requests.push(message[1]);
        // A request outlives the script's own copy, so one large text could otherwise fill the host's memory.
        used.sent += json.length;
        if (used.sent > this.#maxMemory) this.#fail("out of memory");
        if (++used.calls > maxCalls) this.#fail(`The code went past its limit of ${figure(maxCalls)} calls.`);
        return;
      case "log":
      case "return":
        used.output += message[1].length + 1;
        if (used.output > maxOutput) {
          this.#fail(
            `The code went past its output limit of ${figure(maxOutput)} characters. Print less, or write to a file.`,
          );
        } else if (message[0] === "log") this.#progress.logs.push(message[1]);
        else this.#progress.returned = message[1];
        return;
      case "throw":
        return void this.#fail(message[1], message[2]);
      case "spend":
        used.operations += message[1];
        return;
      case "borrow": {
        const answer = this.#lent(message[1], message.slice(2));
        // The host does this work, and the script pays for it.
        used.operations += json.length * ("error" in answer ? 1 : COST.character);
        used.operations += message[1] === "date" ? COST.date : COST.call;
        return answer;
      }
    }
  }

  /** Throws if the script may not go on. */
  #check(operations: number): void {
    const { maxOperations, maxTime } = this.#start.limits;
    this.#used.operations += operations;
    if (this.#engine.isFull) this.#fail("out of memory");
    if (this.#used.operations > maxOperations) {
      this.#fail(
        `The code went past its CPU limit of ${figure(maxOperations)} operations. Look for an endless loop, or do less at once.`,
      );
    }
    if (performance.now() > this.#deadline) this.#fail(outOfTime(maxTime));
    if (this.#progress.failure) throw new Error(this.#progress.failure.message);
  }

  /** Keeps the first failure, and puts the engine's terse ones in plain words. */
  #fail(message: string, stack = ""): void {
    if (this.#engine.isFull || /^(InternalError: )?(out of memory|string too long)$/.test(message)) {
      message = `The code ran out of memory: its limit is ${Math.round(this.#maxMemory / 2 ** 20)} MB. Keep less data at once.`;
    } else if (/^\w+: (stack overflow|Maximum call stack|too much recursion)/.test(message)) {
      // The host's own stack may give out before the one that QuickJS watches.
      message = STACK_OVERFLOW;
    }
    const line = /\bscript:(\d+)/.exec(stack)?.[1];
    this.#progress.failure ??= { message, line: line ? Number(line) : undefined };
  }
}
