// Sele's messages end with a remedy for a programmer. These keep the cause, and give a remedy that this page offers.
import { type ErrorCode, SeleError } from "sele";
import type { ChatLabels } from "sele/elements";
import { messageOf } from "../ui/format.ts";
import type { Settings } from "./connection.ts";

interface Failure {
  code: string;
  message: string;
}

const TRY_ANOTHER = "Try again, or choose another model.";
const TOO_LONG = "Give the model's context window under “Choose a model”, or start a new thread.";

const REMEDIES: Partial<Record<ErrorCode, string>> = {
  model_auth: "The key was refused. Enter it again under “Choose a model”.",
  model_error: "Try again, or check the model's name and address under “Choose a model”.",
  model_unreachable: "Check that the server is up and allows this page, then try again.",
  model_timeout: TRY_ANOTHER,
  model_refused: "Reword the message, or choose another model.",
  model_repeating: TRY_ANOTHER,
  invalid_output: TRY_ANOTHER,
  output_truncated: TRY_ANOTHER,
  rate_limited: "Wait and try again, or choose another model.",
  context_overflow: TOO_LONG,
  compaction_failed: TOO_LONG,
  quota_exceeded: "Delete threads or files that you no longer need, then try again.",
  replay_mismatch: "Stop this run, and send the message again.",
  server_unreachable: "Start the Worker, then try again.",
  unauthorized: "The token was refused. Enter the value of the Worker's TOKEN secret.",
};

const CHOOSE = "under “Choose a model”";
const READING = "Reading. Without a GPU this can take minutes.";

/** Where the chat's own words would not name a remedy that this page offers. */
export function labelsFor({ kind }: Settings, remote?: boolean): ChatLabels {
  const shared = { cost: "Cost: US$ {amount}", ...(kind === "tab" && { working: READING, silent: READING }) };
  if (remote) {
    const errors = {
      model_auth: "The model's provider refused the Worker. Check the key among the Worker's secrets.",
      unauthorized: `The Worker refused the token. Enter the value of its TOKEN secret ${CHOOSE}.`,
    };
    return { ...shared, offline: "The Worker cannot be reached", errors };
  }
  const errors = {
    model_auth: `The model's provider refused access. Check the key ${CHOOSE}, or choose another model.`,
    model_error: `The model could not answer. Try again, or check its name and address ${CHOOSE}.`,
    model_unreachable: "The model could not be reached. Check that its server is up and allows this page.",
    context_overflow: TOO_LONG,
    compaction_failed: TOO_LONG,
  };
  return { ...shared, errors };
}

/** A sentence that names an option or a method, or says to resume. */
const FOR_A_PROGRAMMER = /`|\w\(\)|\bresume\b|\(CORS\)/i;

/** What went wrong, without what a programmer should do about it. */
function causeIn(message: string): string {
  const [first, ...rest] = message.split(/(?<=\.) (?=[A-Z])/);
  return [first, ...rest.filter((sentence) => !FOR_A_PROGRAMMER.test(sentence))].join(" ");
}

/** Goes by the failure alone, so it reads the same however the server and the settings have changed since. */
export const adviceFor = ({ code, message }: Failure): string =>
  `${causeIn(message)} ${REMEDIES[code as ErrorCode] ?? ""}`.trim();

export const explain = (error: unknown): string =>
  error instanceof SeleError ? adviceFor(error) : messageOf(error);

/** A browser reports a CORS refusal and a dead server alike. A request that needs no CORS tells them apart. */
const answers = (origin: string): Promise<boolean> =>
  fetch(origin, { mode: "no-cors", signal: AbortSignal.timeout(4000) }).then(
    () => true,
    () => false,
  );

/** Why the settings in the model dialog have just failed, which may take a look at the server. */
export async function diagnose(failure: Failure, { kind, url }: Settings): Promise<string> {
  if (failure.code === "model_auth") {
    const source = kind === "claude" ? "the Claude Console" : "your provider";
    return `The key was refused. Copy it again from ${source}, and check that it may use this model.`;
  }
  if (failure.code === "unauthorized") return adviceFor(failure);
  if (!failure.code.endsWith("unreachable") || failure.message.includes("broke off"))
    return `${causeIn(failure.message)} Check the settings above, and try again.`;
  if (!url)
    return "Claude could not be reached. Check your connection, and any extension or firewall that blocks it.";

  const { origin } = new URL(url);
  if (await answers(origin)) {
    const how =
      kind === "worker"
        ? "add it to cors in demo/worker/worker.ts and deploy again"
        : "for Ollama, put it in OLLAMA_ORIGINS and restart";
    return `${origin} is up, but does not let this page call it (CORS). Allow the origin ${location.origin} there: ${how}.`;
  }
  const mixed = location.protocol === "https:" && origin.startsWith("http:");
  return `Nothing answers at ${origin}. Start the server, and check the address and the port.${
    mixed ? " From an https page, plain http reaches only localhost." : ""
  }`;
}
