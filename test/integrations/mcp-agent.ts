import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { createAgent, textOf } from "sele";
import { mcpTools } from "sele/mcp";
import { scriptedModel } from "sele/testing";

/** Runs a scripted agent on the tools of the server at `url`, approving what it asks. For any runtime. */
export async function runOnServer(url: string) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const model = scriptedModel([
    { calls: [{ name: "mcp_add", input: { a: 2, b: 3 } }, { name: "mcp_count" }] },
    "Done.",
  ]);
  const thread = createAgent({ model, tools: await mcpTools(client), interruptOn: { mcp_add: true } }).thread(
    "t",
  );
  const progress = [];
  thread.on("progress", ({ data }) => progress.push(data.progress));
  const { pending } = await thread.run("Go.");
  const { status } = await thread.resume(pending.map(({ id }) => ({ id, action: "approve" })));
  await client.close();
  const results = model.requests[1].messages.at(-1).content.map(({ content }) => textOf(content));
  return { asked: pending.map(({ name }) => name), progress, results, status };
}

export default {
  fetch: async (request: Request) => Response.json(await runOnServer(await request.text())),
};
