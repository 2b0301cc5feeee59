import { describe, expect, test } from "vitest";
import { ask, assistant, call, chunk, failure, fakeOpenAI, look, result, sse, text, user } from "./wire.ts";

const fragment = (index, id, name, input) =>
  chunk({ tool_calls: [{ index, id, function: { name, arguments: input } }] });
const answer = (...chunks) => ask(fakeOpenAI(() => sse(...chunks, "[DONE]")));
const calls = async (...chunks) =>
  (await answer(...chunks, chunk({}, "stop"))).content.map(({ id, name, input }) => [id, name, input]);

async function bodyOf(request, options = {}) {
  const model = fakeOpenAI(() => sse("[DONE]"), options);
  await ask(model, request);
  return model.sent[0].body;
}

describe("tool calls", () => {
  const none = undefined;
  const [one, two] = ['{"n":1}', '{"n":2}'];

  test.each([
    ["", {}],
    [none, {}],
    ["null", {}],
    [{ n: 1 }, { n: 1 }],
  ])("the arguments %j are %j", async (sent, input) => {
    expect((await answer(fragment(0, "a", "f", sent))).content).toEqual([
      { type: "tool-call", id: "a", name: "f", input },
    ]);
  });

  test.each([
    ['{"path":"a","content":"hal', "length", "length", /cut off/],
    ['{"path":"a","content":"hal', "stop", "end", /cut off/],
    ["[1]", "tool_calls", "end", /not a JSON object/],
  ])("%s, then %s, is marked as unusable", async (sent, reason, stop, why) => {
    expect(await answer(fragment(0, "a", "f", sent), chunk({}, reason))).toMatchObject({
      stop,
      content: [{ input: {}, error: expect.stringMatching(why) }],
    });
  });

  test.each([
    [
      "both at index 0",
      ["a", "b"],
      [
        [0, "a", "f", one],
        [0, "b", "f", two],
      ],
    ],
    [
      "with no index",
      ["a", "b"],
      [
        [none, "a", "f", one],
        [none, "b", "f", two],
      ],
    ],
    [
      "with no id",
      ["", ""],
      [
        [0, none, "f", one],
        [1, none, "f", two],
      ],
    ],
    [
      "with neither",
      ["", ""],
      [
        [none, "", "f", one],
        [none, "", "f", two],
      ],
    ],
    [
      "with one id",
      ["a", "a"],
      [
        [0, "a", "f", one],
        [1, "a", "f", two],
      ],
    ],
    [
      "split, with no index",
      ["a", "b"],
      [
        [none, "a", "f", '{"n"'],
        [none, none, none, ":1}"],
        [none, "b", "f", ""],
        [none, none, none, two],
      ],
    ],
    [
      "interleaved by index",
      ["a", "b"],
      [
        [0, "a", "f", '{"n"'],
        [1, "b", "f", '{"n"'],
        [0, none, none, ":1}"],
        [1, none, none, ":2}"],
      ],
    ],
    [
      "interleaved by id",
      ["a", "b"],
      [
        [0, "a", "f", '{"n"'],
        [0, "b", "f", '{"n"'],
        [0, "a", "f", ":1}"],
        [0, "b", "f", ":2}"],
      ],
    ],
    [
      "with an empty closing chunk",
      ["a", "b"],
      [
        [0, "a", "f", one],
        [1, "b", "f", two],
        [2, null, null, ""],
      ],
    ],
  ])("two calls %s are both there", async (_, ids, fragments) => {
    expect(await calls(...fragments.map((fields) => fragment(...fields)))).toEqual([
      [ids[0], "f", { n: 1 }],
      [ids[1], "f", { n: 2 }],
    ]);
  });

  test("100,000 one-character fragments make one call", async () => {
    const input = { content: "x".repeat(100_000) };
    const stream = [...JSON.stringify(input)].map((piece) => sse(fragment(0, "a", "f", piece))).join("");
    const { content, deltas } = await ask(fakeOpenAI(() => stream + sse("[DONE]")));
    expect(content).toEqual([{ type: "tool-call", id: "a", name: "f", input }]);
    expect(deltas[0]).toEqual({ type: "tool-input", name: "f", text: "{" });
  });
});

describe("dialects", () => {
  /** The assistant message that the next request holds, for the same model and for another. */
  async function sentBack(...chunks) {
    const { content } = await answer(...chunks);
    const request = { tools: [look], messages: [user(text("Hi")), assistant(...content), user(result("a"))] };
    return [(await bodyOf(request)).messages[1], (await bodyOf(request, { model: "other" })).messages[1]];
  }
  const plain = {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "a", type: "function", function: { name: "f", arguments: "{}" } }],
  };

  test.each(["reasoning", "reasoning_content"])("%s goes back to its issuer only", async (field) => {
    const sent = await sentBack(chunk({ [field]: "Hm" }), chunk({ [field]: "m" }), fragment(0, "a", "f", ""));
    expect(sent).toEqual([{ ...plain, [field]: "Hmm" }, plain]);
  });

  test("reasoning in both fields counts once", async () => {
    expect((await answer(chunk({ reasoning: "Hm", reasoning_content: "Hm" }))).content[0].text).toBe("Hm");
  });

  test("OpenRouter's reasoning details go back whole", async () => {
    const detail = (fields) => ({ type: "reasoning.text", index: 0, ...fields });
    const sealed = { type: "reasoning.encrypted", index: 1, data: "xyz" };
    const pieces = [
      detail({ text: "H", signature: "" }),
      detail({ text: "m" }),
      detail({ signature: "s" }),
      sealed,
    ];
    const sent = await sentBack(
      ...pieces.map((piece) => chunk({ reasoning_details: [piece] })),
      fragment(0, "a", "f", ""),
    );
    expect(sent).toEqual([
      { ...plain, reasoning_details: [detail({ text: "Hm", signature: "s" }), sealed] },
      plain,
    ]);
  });

  test("Gemini's thought signature goes back on its call", async () => {
    const signed = { ...plain.tool_calls[0], extra_content: { google: { thought_signature: "s" } } };
    expect(await sentBack(chunk({ tool_calls: [signed] }, "stop"))).toEqual([
      { ...plain, tool_calls: [signed] },
      plain,
    ]);
  });

  test("Workers AI's own shape", async () => {
    const usage = { prompt_tokens: 5, completion_tokens: 2 };
    const tool_calls = [{ name: "f", arguments: { n: 1 } }];
    expect(
      await answer({ response: "Take " }, { response: 0 }, { response: null, tool_calls, usage }),
    ).toMatchObject({
      content: [text("Take 0"), { id: "", name: "f", input: { n: 1 } }],
      usage: { inputTokens: 5, outputTokens: 2 },
    });
  });

  test("a finish reason is enough without [DONE]; with neither, the reply was cut", async () => {
    expect((await ask(fakeOpenAI(() => sse(chunk({ content: "Hi" }, "stop"))))).content).toEqual([
      text("Hi"),
    ]);
    expect((await failure(ask(fakeOpenAI(() => sse(chunk({ content: "Hi" })))))).retryable).toBe(true);
    expect((await failure(answer(chunk({ content: "Hi" }, "error")))).retryable).toBe(true);
  });

  test.each([chunk({ refusal: "No" }), chunk({}, "content_filter")])("%j is a refusal", async (last) => {
    expect(await answer(chunk({ content: "Well" }), last)).toMatchObject({ stop: "refusal", content: [] });
  });
});

describe("requests", () => {
  const image = { type: "file", mediaType: "image/png", data: "AAAA" };
  const imageURL = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };

  test("roles alternate, nothing is blank or malformed, and files follow the results", async () => {
    const { messages } = await bodyOf({
      system: "Be brief.",
      tools: [look],
      messages: [
        user(text("One")),
        assistant(text(" "), { type: "reasoning", text: "Hm" }),
        user(text("Two \ud83d")),
        assistant(text("\n"), call("a", { q: "\ude00" }), call("b"), call("c")),
        user(result("a", text("")), result("b", image), { ...result("c", text("Gone")), isError: true }),
        user({ ...image, mediaType: "application/pdf" }),
      ],
    });
    expect(messages).toMatchObject([
      { role: "system", content: "Be brief." },
      { role: "user", content: "One\n\nTwo \ufffd" },
      {
        role: "assistant",
        content: null,
        tool_calls: [{ function: { arguments: '{"q":"\ufffd"}' } }, {}, {}],
      },
      { role: "tool", tool_call_id: "a", content: "(no output)" },
      { role: "tool", tool_call_id: "b", content: "(files follow)" },
      { role: "tool", tool_call_id: "c", content: "Error: Gone" },
      {
        role: "user",
        content: [
          text("[Files from b:]"),
          imageURL,
          { file: { file_data: "data:application/pdf;base64,AAAA" } },
        ],
      },
    ]);
  });

  test("without tools, calls and results are text", async () => {
    const messages = [user(text("Hi")), assistant(call("a", { n: 1 })), user(result("a", text("Found")))];
    const body = await bodyOf({ messages }, { options: { tool_choice: "auto" } });
    expect(Object.keys(body).sort()).toEqual(["messages", "model", "stream", "stream_options"]);
    expect(body.messages.slice(1)).toEqual([
      { role: "assistant", content: '[Call a: look {"n":1}]' },
      { role: "user", content: "[Result of a:]\n\nFound" },
    ]);
  });

  test("the output format is enforced only without tools", async () => {
    const output = { type: "object", properties: { n: { type: "number" } } };
    expect((await bodyOf({ output })).response_format.json_schema.schema).toEqual(output);
    expect(await bodyOf({ output, tools: [look] })).not.toHaveProperty("response_format");
  });

  test("options are merged in, can remove a default, and add their tools", async () => {
    const options = { temperature: 0, stream_options: undefined, tools: [{ type: "browser_search" }] };
    const body = await bodyOf({ tools: [look] }, { options, maxTokens: 99 });
    expect(body).toMatchObject({
      temperature: 0,
      max_tokens: 99,
      tools: [{ type: "function" }, options.tools[0]],
    });
    expect(body).not.toHaveProperty("stream_options");
  });

  test("OpenAI itself gets its own name for the limit", async () => {
    const body = await bodyOf({}, { baseURL: undefined, maxTokens: 99 });
    expect([body.max_completion_tokens, body.max_tokens]).toEqual([99, undefined]);
  });
});
