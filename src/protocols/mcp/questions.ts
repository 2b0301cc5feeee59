// A call that a server answers with `input_required`: its questions go to a person, and the answers back to the server.
import { pause } from "../../kernel/base/async.ts";
import { messageOf } from "../../kernel/base/errors.ts";
import { ToolError } from "../../kernel/contracts/outcome.ts";
import type { Scope } from "../../kernel/contracts/strategy.ts";
import { withoutPatterns } from "../foreign-check.ts";
import { mendSchema } from "../foreign-schema.ts";
import { type CallResult, type Elicitation, mayHaveRun } from "./client.ts";

/** What goes with a call when it is sent again. */
export interface Answers {
  inputResponses?: Record<string, unknown>;
  requestState?: string;
}

/** Sends the call. Unless `allowInputRequired` is set, the client's own handlers get any questions. */
export type Send = (answers: Answers, allowInputRequired: boolean) => Promise<CallResult>;

const MAX_POLLS = 10;
const POLL_DELAY = 250;

export const needsInput = (result: CallResult): boolean => result.resultType === "input_required";

/** Sends the call until it has a result, or has questions that are all for a person. */
export async function sendUntilAsked(send: Send, given: Answers, signal: AbortSignal): Promise<CallResult> {
  let answers = given;
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    const result = await send(answers, true);
    if (!needsInput(result)) return result;
    const requests = Object.values(result.inputRequests ?? {});
    // A server may also ask for the client's roots or its model, and asks again when it gets no answer.
    if (requests.some(({ method }) => method !== "elicitation/create"))
      return send({ ...answers, requestState: result.requestState }, false);
    if (requests.length) return result;
    answers = { requestState: result.requestState };
    await pause(POLL_DELAY, signal);
  }
  throw mayHaveRun("The server was still at work on this call.");
}

/** The steps that take a call from its first questions to its result. `name` is the tool's. */
export async function answerQuestions(
  scope: Scope,
  name: string,
  first: CallResult,
  send: Send,
): Promise<CallResult> {
  let result = first;
  while (needsInput(result)) {
    const { inputRequests = {}, requestState } = result;
    const answered = await Promise.all(
      Object.entries(inputRequests).map(async ([key, { params = {} }]) => [
        key,
        await ask(scope, name, params),
      ]),
    );
    result = await sendOnce(scope, (signal) =>
      sendUntilAsked(send, { inputResponses: Object.fromEntries(answered), requestState }, signal),
    );
  }
  return result;
}

async function ask(
  scope: Scope,
  name: string,
  { message, requestedSchema, url }: Elicitation,
): Promise<object> {
  const schema = url ? undefined : mendSchema(requestedSchema);
  const decision = await scope.checkpoint(
    name,
    { question: message, schema, url },
    schema && withoutPatterns(schema),
    { needs: "answer" },
  );
  if (decision.action !== "answer") return { action: "decline" };
  return { action: "accept", content: schema && decision.value };
}

/** A crash may repeat a step, so one is stored first. If that comes from the record, the call may have been sent. */
async function sendOnce(
  scope: Scope,
  work: (signal: AbortSignal) => Promise<CallResult>,
): Promise<CallResult> {
  let isFirstTry = false;
  await scope.step("sending", () => (isFirstTry = true));
  const sent = await scope.step("sent", async ({ signal }) => {
    try {
      if (isFirstTry) return { result: await work(signal) };
      throw mayHaveRun("This call was interrupted.");
    } catch (error) {
      return {
        outcome: error instanceof ToolError ? error.outcome : "failed",
        message: messageOf(error),
      } as const;
    }
  });
  if (sent.result) return sent.result;
  throw new ToolError(sent.outcome, sent.message);
}
