import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ask, assistant, fakeAnthropic, fakeOpenAI, streamed, text, user } from "./wire.ts";

const folder = new URL("../../../shared/data/streams/", import.meta.url);
const present = existsSync(folder);
const read = (name) => readFileSync(new URL(name, folder), "utf8");
const expected = present ? JSON.parse(read("expected.json")) : {};
const lines = (name) => read(name).split("\n").filter(Boolean);
const isClaude = (name) => name.startsWith("anthropic");

function wire(name) {
  const frame = (line) => `${isClaude(name) ? `event: ${JSON.parse(line).type}\n` : ""}data: ${line}\n\n`;
  return lines(name).map(frame).join("") + (isClaude(name) ? "" : "data: [DONE]\n\n");
}

const replay = (name, pieces) => ask((isClaude(name) ? fakeAnthropic : fakeOpenAI)(() => streamed(pieces)));
const joined = (items, type) => items.flatMap((item) => (item.type === type ? item.text : [])).join("");

function split(bytes, cuts) {
  const edges = [...new Set([0, ...cuts, bytes.length])].sort((a, b) => a - b);
  return edges.slice(1).map((end, index) => bytes.subarray(edges[index], end));
}

describe.skipIf(!present)("recorded provider streams", () => {
  test.each(Object.keys(expected))("%s gives its result, however its bytes are split", async (name) => {
    const bytes = new TextEncoder().encode(wire(name));
    const whole = await replay(name, [bytes]);
    const { inputTokens, outputTokens } = whole.usage;
    expect({
      text: joined(whole.content, "text"),
      reasoning: joined(whole.content, "reasoning"),
      calls: whole.content
        .filter((part) => part.type === "tool-call")
        .map(({ name, input }) => ({ name, input })),
      ...(isClaude(name) && { inputTokens, outputTokens }),
    }).toEqual(expected[name]);
    expect(joined(whole.deltas, "text")).toBe(expected[name].text);
    expect(joined(whole.deltas, "reasoning")).toBe(expected[name].reasoning);
    expect(whole.stop).toBe(name.includes("refusal") ? "refusal" : "end");
    expect(whole.refusal).toEqual(
      name.includes("refusal") ? expect.stringContaining("Usage Policy") : undefined,
    );

    expect(await replay(name, split(bytes, bytes.keys()))).toEqual(whole);
    expect(await replay(name, [`\ufeff${wire(name).replaceAll("\n", "\r\n")}`])).toEqual(whole);
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(bytes.length), { maxLength: 60, size: "max" }), async (cuts) => {
        expect(await replay(name, split(bytes, cuts))).toEqual(whole);
      }),
      { seed: 7, numRuns: 15 },
    );
  });

  test.each(["anthropic-thinking.jsonl", "anthropic-json-tool.jsonl", "mistral-tool-call.jsonl"])(
    "%s is a retryable failure wherever it is cut",
    async (name) => {
      const whole = wire(name);
      const end = whole.lastIndexOf("}");
      for (let length = 1; length <= end; length += 13) {
        await expect(replay(name, [whole.slice(0, length)])).rejects.toMatchObject({ retryable: true });
      }
    },
  );

  test("a search and its citations go back as they came", async () => {
    const name = "anthropic-web-search-tool.jsonl";
    const model = fakeAnthropic(() => wire(name));
    const { content } = await ask(model);
    await ask(model, { messages: [user(text("Hi")), assistant(...content), user(text("More"))] });

    const events = lines(name).map((line) => JSON.parse(line));
    const [search, found, ...passages] = model.sent[1].body.messages[1].content;
    expect(search).toEqual({
      ...events[1].content_block,
      input: { query: "tech news today September 26 2025" },
    });
    expect(found).toEqual(events.find((event) => event.index === 1).content_block);
    expect(passages.flatMap((block) => block.citations ?? [])).toEqual(
      events.flatMap((event) => event.delta?.citation ?? []),
    );
    expect(passages.every((block) => block.text.trim())).toBe(true);
  });

  test("usage counts cached and reasoning tokens", async () => {
    const usage = async (name) => (await replay(name, [wire(name)])).usage;
    expect(await usage("xai-tool-call.jsonl")).toMatchObject({ outputTokens: 222, cacheReadTokens: 290 });
    expect(await usage("deepseek-tool-call.jsonl")).toMatchObject({ inputTokens: 339, outputTokens: 83 });
  });
});
