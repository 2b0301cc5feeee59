import { scriptedModel } from "../../../src/entries/testing.ts";
import { createAgent, storeFiles, textOf, tool } from "../../../src/index.ts";

export const BIG = `${"0123456789".repeat(150_000)}needle${"blåbær".repeat(190_000)}`;

/** One agent for a page, a Worker and Deno. Its scripted model makes the calls that the input lists as JSON. */
export function shopAgent(store, shop: string) {
  const model = scriptedModel(
    ({ messages }) => {
      const start = messages.findLastIndex(
        ({ role, content }) => role === "user" && textOf(content).startsWith("["),
      );
      const plan = JSON.parse(textOf(messages[start].content));
      const results = messages
        .slice(start)
        .flatMap(({ content }) => content.filter(({ type }) => type === "tool-result"));
      const [name, input] = plan[results.length] ?? [];
      if (name) return { text: `Calling ${name} now.`, calls: [{ name, input }] };
      return `Finished: ${results.map(({ content }) => textOf(content).slice(0, 600)).join(" | ")}`;
    },
    { delay: 1 },
  );

  /** Every call is a request to the test's shop, which counts it and may hold it. */
  const effect = (name: string, idempotent = false) =>
    tool({
      name,
      description: name,
      input: { type: "object" },
      idempotent,
      async run(_input, { threadId, context, idempotencyKey, signal }) {
        const body = JSON.stringify({ name, threadId, context, idempotencyKey });
        return (await fetch(shop, { method: "POST", body, signal })).text();
      },
    });

  const big = tool({ name: "big", description: "3 MB", input: { type: "object" }, run: () => BIG });
  return createAgent({
    model,
    store,
    tools: [effect("refund"), effect("email"), effect("look_up", true), big],
    interruptOn: { refund: true },
    mounts: { "/memories/": storeFiles(store, "memories") },
  });
}

export const bearer = (request: Request) => {
  const token = request.headers.get("authorization")?.replace("Bearer ", "");
  return token && decodeURIComponent(token);
};
