// The `accepts` option, which every adapter has.
import { createAgent } from "sele";
import { describe, expect, test } from "vitest";
import {
  ask,
  assistant,
  call,
  chunk,
  EVERY_ADAPTER,
  fakeOpenAI,
  look,
  result,
  sse,
  text,
  user,
} from "./wire.ts";

const file = (mediaType, bytes, name?) => ({ type: "file", mediaType, data: btoa(bytes), name });
const png = file("image/png", "\x89PNG\r\n\x1a\n-picture");
const pdf = file("application/pdf", "%PDF-1.7 report", "report.pdf");

describe.each(EVERY_ADAPTER)("%s", (_, fake, hello) => {
  test("sends only the types listed, also from a tool, and text always", async () => {
    const model = fake(() => hello, { accepts: ["image/*"] });
    const csv = file("text/csv", "a,b");
    const messages = [user(text("Hi"), pdf, csv), assistant(call("a")), user(result("a", png, pdf))];
    await ask(model, { messages, tools: [look] });
    const body = JSON.stringify(model.sent[0].body);
    expect([png.data, "a,b", pdf.data].map((piece) => body.includes(piece))).toEqual([true, true, false]);
    expect(body.match(/report.pdf\\", left out/g)).toHaveLength(2);
  });

  test("an attachment that it does not take is kept as a file", async () => {
    const model = fake(() => hello, { accepts: [] });
    const thread = createAgent({ model }).thread("t");
    await thread.run([text("Read it."), pdf]);
    expect(JSON.stringify(model.sent[0].body)).not.toContain(pdf.data);
    expect(await thread.files.read("/uploads/report.pdf")).toBe("%PDF-1.7 report");
  });

  test.each(["image/png", ["png"], [7]])("refuses %j", (accepts) => {
    expect(() => fake(() => hello, { accepts })).toThrow("a list of media types");
  });
});

test("sound goes to Chat Completions in its own form", async () => {
  const model = fakeOpenAI(() => sse(chunk({ content: "Hi" }, "stop")), { accepts: ["audio/*"] });
  const sound = file("audio/mpeg", "ID3");
  await ask(model, { messages: [user(sound)] });
  expect(model.sent[0].body.messages[0].content).toEqual([
    { type: "input_audio", input_audio: { data: sound.data, format: "mp3" } },
  ]);
});
