// Run by Deno: one request to the stand-in whose address is the first argument.
import { anthropic } from "../../src/entries/anthropic.ts";

const model = anthropic({ apiKey: "test-key", baseURL: Deno.args[0] });
const messages = [{ role: "user", content: [{ type: "text", text: "Hi" }] }] as const;
const reply = await model.generate(
  { system: "", messages, tools: [], signal: new AbortController().signal },
  () => {},
);
console.log(JSON.stringify(reply.content));
