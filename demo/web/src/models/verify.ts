// Tries the model dialog's settings, and says what to do if they fail.
import { SeleError } from "sele";
import { quoted } from "./advice.ts";
import type { Connection, Settings } from "./connection.ts";

/** Makes the smallest request there is, so that a wrong key or address shows now. Throws what to do about it. */
export async function verify({ settings, model, remote }: Connection, signal: AbortSignal): Promise<void> {
  if (settings.kind === "tab") return;
  const answered = new AbortController();
  try {
    await remote?.threads({ limit: 1 });
    await model?.generate(
      {
        system: "",
        messages: [{ role: "user", content: [{ type: "text", text: "Say OK." }] }],
        tools: [],
        signal: AbortSignal.any([signal, answered.signal]),
      },
      () => answered.abort(),
    );
  } catch (error) {
    if (answered.signal.aborted || signal.aborted) return;
    throw error instanceof SeleError ? new Error(await diagnose(error, settings)) : error;
  }
}

async function diagnose(error: SeleError, { kind, url }: Settings): Promise<string> {
  const said = quoted(error);
  switch (error.code) {
    case "model_auth": {
      const source = kind === "claude" ? "the Claude Console" : "your provider";
      return `Access was refused.${said} If the key is at fault, copy it again from ${source}. Otherwise choose another model.`;
    }
    case "unauthorized":
      return "The token was refused. Enter the value of the Worker's TOKEN secret.";
    case "rate_limited":
      return `The provider takes no more requests.${said} Wait, or add credit if the account has none.`;
    case "model_unreachable":
    case "server_unreachable":
      return url
        ? whyUnreachable(url, kind)
        : "Claude could not be reached. Check your connection, and any extension or firewall that blocks it.";
    default:
      return error.retryable
        ? `The server cannot answer just now.${said} Try again later, or choose another model.`
        : `The server turned the request down.${said} Check the settings above, and try again.`;
  }
}

const answers = (url: string, init: RequestInit): Promise<boolean> =>
  fetch(url, { ...init, signal: AbortSignal.timeout(4000) }).then(
    () => true,
    () => false,
  );

/** A browser reports a CORS refusal and a dead server alike. A request that needs no CORS tells them apart. */
async function whyUnreachable(url: string, kind: Settings["kind"]): Promise<string> {
  const { origin } = new URL(url);
  if (!(await answers(origin, { mode: "no-cors" }))) {
    const mixed = location.protocol === "https:" && origin.startsWith("http:");
    return `Nothing answers at ${origin}. Start the server, and check the address and the port.${
      mixed ? " From an https page, plain http reaches only localhost." : ""
    }`;
  }
  if (await answers(url, { headers: { authorization: "none" } }))
    return `${origin} is up, but its answer did not arrive. Check the address, and try again.`;
  const how =
    kind === "worker"
      ? "add it to cors in demo/worker/worker.ts and deploy again"
      : "for Ollama, put it in OLLAMA_ORIGINS and restart";
  return `${origin} is up, but does not let this page call it (CORS). Allow the origin ${location.origin} there: ${how}.`;
}
