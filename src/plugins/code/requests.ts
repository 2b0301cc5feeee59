// Carries out what a script asks for, each request as a recorded step.

import {
  messageOf,
  type Scope,
  type SeleError,
  type StepContext,
  type ToolContext,
  toBase64,
} from "../../kernel/index.ts";
import { decode } from "../files/decode.ts";
import { screened } from "../files/screened.ts";
import { toBytes } from "../files/text.ts";
import { guardedStep } from "./guarded-step.ts";
import { CODE_TOOL, type Outcome, type Request } from "./sandbox/messages.ts";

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
        const text = await textIn(bytes, { name, input }, context);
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
  const bytes = toBytes(content);
  if (request.input === "base64") return { value: toBase64(bytes) };
  try {
    // A file that was written as text has no other encoding.
    const input = typeof content === "string" ? undefined : request.input;
    return { value: await textIn(bytes, { ...request, input }, context) };
  } catch (error) {
    if ((error as SeleError).code === "load_failed") throw error;
    return { error: messageOf(error) };
  }
}

async function textIn(
  bytes: Uint8Array,
  { name, input }: Pick<Request, "name" | "input">,
  context: ToolContext,
): Promise<string> {
  return (await context.documentText(name, bytes)) ?? decode(name, bytes, input ? String(input) : undefined);
}
