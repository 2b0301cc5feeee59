import type { Settings } from "./connection.ts";

/** A browser reports a CORS refusal and a dead server alike. A request that needs no CORS tells them apart. */
const answers = (origin: string): Promise<boolean> =>
  fetch(origin, { mode: "no-cors", signal: AbortSignal.timeout(4000) }).then(
    () => true,
    () => false,
  );

/** Sele's messages speak to a programmer. These tell a visitor what to do on this page. */
export async function adviceFor(
  failure: { code: string; message: string },
  { kind, url }: Settings,
): Promise<string> {
  if (failure.code === "model_auth") {
    const source = kind === "claude" ? "the Claude Console" : "your provider";
    return `The key was refused. Copy it again from ${source}, and check that it may use this model.`;
  }
  if (failure.code === "unauthorized")
    return "The token was refused. Enter the value of the Worker's TOKEN secret.";
  if (!failure.code.endsWith("unreachable") || failure.message.includes("broke off")) return failure.message;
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
