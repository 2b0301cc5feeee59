// Guards see a file's whole text before any of it is shown, since a page or an excerpt may cut a pattern in two.

import type { ToolContext } from "../../kernel/index.ts";

/** The text as it may be shown. If a model chose its encoding, give the `bytes` too: a wrong one hides patterns. */
export async function screened({ screen }: ToolContext, text: string, bytes?: Uint8Array): Promise<string> {
  const shown = await screen(text);
  if (shown !== text || !bytes) return shown;
  const masked = await screen(bytes);
  return masked === bytes ? text : new TextDecoder().decode(masked);
}
