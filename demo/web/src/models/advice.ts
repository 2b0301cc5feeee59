// Sele's messages end with a remedy for a programmer. These go by an error's code, and give one that this page offers.
import { type ErrorCode, SeleError } from "sele";
import type { ChatLabels } from "sele/elements";
import { messageOf } from "../ui/format.ts";
import type { Settings } from "./connection.ts";

type Advice = Partial<Record<ErrorCode, string>>;

const CHOOSE = "under “Choose a model”";
const TOO_LONG = `Give the model's context window ${CHOOSE}, or start a new thread.`;
const LIMITED = "The model's provider takes no more requests. Wait, or add credit if the account has none.";
const READING = "Reading. Without a GPU this can take minutes.";

const IN_THIS_PAGE: Advice = {
  model_auth: `The model's provider refused access. Check the key ${CHOOSE}, or choose another model.`,
  model_error: `The model could not answer. Try again, or check its settings ${CHOOSE}.`,
  model_unreachable: "The model could not be reached. Check that its server is up and allows this page.",
  rate_limited: LIMITED,
  context_overflow: TOO_LONG,
  compaction_failed: TOO_LONG,
  quota_exceeded: "The browser's storage is full. Delete threads that you no longer need, and try again.",
  thread_busy: "This thread is in use. Wait for its run to end, or stop it.",
};

/** The Worker's model is set where it is deployed, so nothing in the model dialog would help. */
const ON_THE_WORKER: Advice = {
  model_auth: "The model's provider refused the Worker. Check the Worker's secret ANTHROPIC_API_KEY.",
  rate_limited: LIMITED,
  unauthorized: `The Worker refused the token. Enter the value of its TOKEN secret ${CHOOSE}.`,
  server_unreachable: "The Worker cannot be reached. Start it, and try again.",
  request_too_large: "That is too large for the Worker.",
};

/** Where the chat's own words would not name a remedy that this page offers. */
export function labelsFor({ kind }: Settings, remote?: boolean): ChatLabels {
  return {
    cost: "Cost: US$ {amount}",
    offline: "The Worker cannot be reached",
    filesRefused: "{name} is too large for the Worker.",
    errors: remote ? ON_THE_WORKER : IN_THIS_PAGE,
    ...(kind === "tab" && { working: READING, silent: READING }),
  };
}

/** The server's own words, as a sentence to follow another. */
export const quoted = ({ reason }: SeleError): string => (reason ? ` The server said: “${reason}”.` : "");

export function explain(error: unknown): string {
  const advice = error instanceof SeleError && (IN_THIS_PAGE[error.code] ?? ON_THE_WORKER[error.code]);
  return advice ? advice + quoted(error as SeleError) : messageOf(error);
}
