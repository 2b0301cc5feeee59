// Carries out what a script asks for, each request as a recorded step.

import {
  type FileContent,
  messageOf,
  type Scope,
  type StepContext,
  type ToolContext,
  toBase64,
} from "../../kernel/index.ts";
import { screened } from "../files/screened.ts";
import { guardedStep } from "./guarded-step.ts";
import type { Outcome, Request } from "./sandbox/messages.ts";

/** A function that the app adds to the sandbox. There it is async, and its arguments and result are JSON. */
export interface CodeFunction {
  /** What the model is told, such as `readSheet(path): the rows of an .xlsx file, as objects`. */
  description: string;
  /** Its result is recorded, but a crash may repeat it. An action with an effect belongs in a tool. */
  run(args: unknown[], context: StepContext): unknown;
}

/** What is recorded for a request. A read of the thread's own file keeps its version, and not its content. */
export interface Recorded extends Outcome {
  version?: number;
}

export const CODE_TOOL = "run_code";

/** Rejects only when the run pauses or stops. Any other failure is an outcome, for the script to handle. */
export async function perform(
  { id, kind, name, input }: Request,
  scope: Scope,
  context: ToolContext,
  functions: Record<string, CodeFunction>,
): Promise<Recorded> {
  // A replay tells steps that overlap apart by their names.
  const step = (work: (context: StepContext) => Promise<Recorded>) =>
    guardedStep(scope, context, `${id} ${kind}`, work);

  switch (kind) {
    case "tool": {
      // Each script has limits of its own, so scripts that started scripts would have none.
      if (name === CODE_TOOL || (name === "call_tool" && (input as Request | undefined)?.name === CODE_TOOL))
        return { error: `Code cannot call ${CODE_TOOL}. Write a function instead.` };
      const { text, value, isError } = await scope.call(name, input, { byModel: true });
      return isError ? { error: text } : { value };
    }
    case "read":
      return step(async ({ files }) => {
        const version = await files.version(name);
        if (version !== undefined) return { version };
        const bytes = await files.readBytes(name);
        if (input === "base64") return { value: toBase64(await context.screen(bytes)) };
        const text = decode(bytes, name, input);
        // Guards see the step's value anyway, but not through a wrong encoding.
        return { value: input ? await screened(context, text, bytes) : text };
      });
    case "list":
      return step(async ({ files }) => ({ value: await files.list(name) }));
    case "function":
      return step(async (context) => {
        const value = await functions[name]?.run(input as unknown[], context);
        // A value with no JSON form has to fail here, where it counts as an outcome.
        JSON.stringify(value);
        return { value };
      });
  }
}

/** The outcome that a record stands for. */
export async function outcomeOf(
  request: Request,
  recorded: Recorded,
  context: ToolContext,
): Promise<Outcome> {
  if (recorded.version === undefined) return recorded;
  const content = await context.files.readVersion(recorded.version);
  try {
    return { value: decode(content, request.name, request.input) };
  } catch (error) {
    return failed(error);
  }
}

const failed = (error: unknown): Outcome => ({ error: messageOf(error) });

function decode(content: FileContent, path: string, encoding: unknown): string {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  if (encoding === "base64") return toBase64(bytes);
  // A file that was written as text has no other encoding.
  const label = typeof content === "string" || !encoding ? "utf-8" : String(encoding);
  const decoder = new TextDecoder(label, { fatal: true });
  try {
    // Unless it streams, Node 20 takes windows-1252 for Latin-1, and loses the euro sign.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    throw new Error(
      `${path} is not ${label} text. Name its encoding, as in files.read(path, { encoding: "windows-1252" }), or "utf-16" or "base64".`,
    );
  }
}
