// The client's end of an export or an import in parts.

import { coded, SeleError } from "../../kernel/base/errors.ts";
import type { Parts } from "../../kernel/contracts/export-parts.ts";
import type { ThreadExport } from "../../kernel/contracts/thread.ts";
import { PARTS_TYPE, readParts, writeParts } from "./parts.ts";
import { expectType, readAnswer, type Transport } from "./transport.ts";

export const EXPORT = "/export?parts=true";

export async function* partsIn(response: Response): AsyncGenerator<ThreadExport> {
  expectType(response, PARTS_TYPE);
  try {
    yield* readParts(response.body, {
      parse: JSON.parse,
      cutShort: (failure) =>
        new SeleError(failure?.code ?? "server_unreachable", failure?.message ?? "The export broke off."),
    });
  } catch (error) {
    throw coded(error, "server_unreachable", "The export broke off");
  }
}

export async function sendParts(transport: Transport, path: string, parts: Parts): Promise<void> {
  let failed: { error: unknown } | undefined;
  const stream = writeParts(parts, (error) => {
    failed = { error };
    return { code: "invalid_input", message: "The parts could not be read." };
  });
  // Most browsers cannot send a stream. They keep a large blob on disk.
  const body = globalThis.location ? await new Response(stream).blob() : stream;
  await transport
    .send(path, { method: "POST", body, headers: { "content-type": PARTS_TYPE } }, readAnswer)
    .catch((error) => Promise.reject(failed ? failed.error : error));
}
