// What the model is told of a script: what it logged and returned, or where it failed and what it had done by then.

import type { Progress, Request } from "./sandbox/messages.ts";

/** The kernel cuts an error at 2,000 characters, so each part of one has its share. */
const SHARE = { message: 600, line: 160, calls: 200, logs: 700 };

export class Report {
  readonly #code: string;
  readonly #logs: string[] = [];
  /** The tool of each call, by the id of its request. */
  readonly #made = new Map<number, string>();
  readonly #failed: string[] = [];
  #returned?: string;

  constructor(code: string) {
    this.#code = code;
  }

  /** Throws if the script has failed. The requests that it made just before that are never carried out. */
  add({ logs, returned, failure, requests }: Progress): void {
    for (const line of logs) this.#logs.push(line);
    if (failure) throw this.error(failure);
    this.#returned ??= returned;
    for (const { id, kind, name } of requests) if (kind === "tool") this.#made.set(id, name);
  }

  /** A call that failed or was rejected must not be reported as done. */
  noteFailure({ id, name }: Request): void {
    if (this.#made.delete(id)) this.#failed.push(name);
  }

  /** `unused` names a function that the script declared and never called. */
  result(unused?: string): string {
    if (this.#returned === undefined)
      throw this.error({ message: "The code awaits a promise that never settles." });
    const text = [...this.#logs, this.#returned].join("\n").trimEnd();
    if (!text && unused && !this.#made.size)
      throw this.error({
        message: `The function ${unused} was never called. Call it, and return its result.`,
      });
    return text || "The code ran, and logged and returned nothing.";
  }

  error({ message, line }: NonNullable<Progress["failure"]>): Error {
    const source = line && this.#code.split("\n")[line - 1]?.trim();
    const [made, failed] = [counted(this.#made.values()), counted(this.#failed)];
    const logs = this.#logs.join("\n");
    const parts = [
      message.slice(0, SHARE.message),
      line && `At line ${line}: ${(source || "").slice(0, SHARE.line)}`,
      made && `It had made these calls, which are not undone: ${made}`,
      failed && `These calls had failed or were not allowed: ${failed}`,
      logs && `It had logged:\n${logs.length > SHARE.logs ? "…" : ""}${logs.slice(-SHARE.logs)}`,
    ];
    return new Error(parts.filter(Boolean).join("\n"));
  }
}

/** Such as "refund (3), write_file (1)". */
function counted(names: Iterable<string>): string {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return Array.from(counts, ([name, count]) => `${name} (${count})`)
    .join(", ")
    .slice(0, SHARE.calls);
}
