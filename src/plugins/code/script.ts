// Runs a script as a series of recorded steps. After a pause or a crash the script starts again from its first line,
// and is handed the same outcomes, in the same order, at the same times. So it asks for the same things again.

import type { Scope, ToolContext } from "../../kernel/index.ts";
import { type FileBounds, refusals } from "./file-bounds.ts";
import { Report } from "./report.ts";
import { type CodeFunction, outcomeOf, perform, type Recorded } from "./requests.ts";
import type { Progress, Request, Start } from "./sandbox/messages.ts";
import { openSandbox } from "./sandbox/open.ts";
import { toFunction } from "./source.ts";

interface Settings {
  limits: Start["limits"];
  functions: Record<string, CodeFunction>;
  bounds: FileBounds;
}

/** Gives what the script logged and returned, or throws what went wrong. */
export async function runScript(
  code: string,
  scope: Scope,
  context: ToolContext,
  { functions, limits, bounds }: Settings,
): Promise<string> {
  const report = new Report(code);
  const parsed = toFunction(code);
  if ("message" in parsed) throw report.error(parsed);

  const beginning = await scope.step("start", () => ({
    now: Date.now(),
    seed: Math.floor(Math.random() * 2 ** 32),
    tools: scope.tools.map(({ name }) => name),
    plainTables: true,
  }));
  const start = { source: parsed.source, ...beginning, functions: Object.keys(functions), limits };
  const sandbox = await openSandbox(start, context.signal);
  const open = new OpenRequests();
  const refusalOf = refusals(bounds, scope);

  async function follow(progress: Progress): Promise<void> {
    report.add(progress);
    const steps: Promise<unknown>[] = [];
    for (const request of progress.requests) {
      const error = refusalOf && (await refusalOf(request));
      const recorded = error ? Promise.resolve({ error }) : perform(request, scope, context, functions);
      open.add(request, recorded);
      if (request.kind !== "tool") steps.push(recorded);
    }
    // Reads and functions end before the script goes on, which keeps the numbering of later steps plain.
    await Promise.all(steps);
  }

  try {
    await follow(await sandbox.start());
    while (open.size) {
      // Which requests finish first is chance, so it goes on record. A replay waits for those that the record names.
      await open.anyFinished();
      const { ids, now } = await scope.step("deliver", () => ({ ids: open.finished, now: Date.now() }));
      for (const id of ids) {
        const [request, recorded] = await open.take(id);
        if (recorded.error !== undefined) report.noteFailure(request);
        await follow(await sandbox.reply({ id, now, ...(await outcomeOf(request, recorded, context)) }));
      }
    }
    return report.result(parsed.unused);
  } finally {
    sandbox.close?.();
  }
}

/** The requests whose outcomes the script has not been handed yet. */
class OpenRequests {
  readonly #all = new Map<number, [Request, Promise<Recorded>]>();
  readonly #finished = new Set<number>();
  #wake?: () => void;

  get size(): number {
    return this.#all.size;
  }

  /** Their ids, in the order in which they finished. */
  get finished(): number[] {
    return [...this.#finished];
  }

  add(request: Request, recorded: Promise<Recorded>): void {
    const finish = () => {
      this.#finished.add(request.id);
      this.#wake?.();
    };
    // A pause counts too. It fails the next step that is not on record, and so unwinds the script.
    recorded.then(finish, finish);
    this.#all.set(request.id, [request, recorded]);
  }

  async anyFinished(): Promise<void> {
    if (!this.#finished.size) await new Promise<void>((resolve) => (this.#wake = resolve));
  }

  async take(id: number): Promise<[Request, Recorded]> {
    const entry = this.#all.get(id);
    if (!entry) throw new Error("The code took another course when it was resumed, and was stopped.");
    const recorded = await entry[1];
    this.#all.delete(id);
    this.#finished.delete(id);
    return [entry[0], recorded];
  }
}
