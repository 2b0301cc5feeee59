import { type ModelRequest, textOf, tool } from "sele";
import { expect } from "vitest";

export const call = (name: string, input: unknown = {}, id?: string) => ({ name, input, id });

/** A scripted reply that makes these calls. */
export const calls = (...list) => ({ calls: list });

/** A tool that takes any object. */
export const simple = (name: string, run?, extra = {}) =>
  tool({ name, description: name, input: { type: "object" }, run, ...extra });

export const resultsIn = (request: ModelRequest) =>
  request.messages
    .flatMap(({ content }) => content)
    .filter((part) => part.type === "tool-result")
    .map(({ id, content, isError }) => ({ id, text: textOf(content), isError: isError ?? false }));

export const lastResults = (model) => resultsIn(model.requests.at(-1));

export const firstText = (request: ModelRequest) => textOf(request.messages[0].content);

export const lastText = (request: ModelRequest) => textOf(request.messages.at(-1).content);

export const approve = ({ id }) => ({ id, action: "approve" as const });

export const never = () => new Promise<never>(() => {});

export const tick = () => new Promise((resolve) => setTimeout(resolve));

export function gate() {
  let open: (value?: unknown) => void;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/** Resolves to the thread's next event of a type that passes `test`. */
export const next = (thread, type, test = (_event) => true) =>
  new Promise((resolve) => {
    const off = thread.on(type, (event) => {
      if (!test(event)) return;
      resolve(event);
      queueMicrotask(() => off());
    });
  });

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

export const dump = async (store) => (await store.list("")).map(([, value]) => value).join("\n");

/** Each call is answered once, in order, in the next message; and nothing is blank or malformed. */
export function expectSendable({ messages }: ModelRequest) {
  const ids = (message, type) =>
    (message?.content ?? []).filter((part) => part.type === type).map(({ id }) => id);
  expect(messages[0].role).toBe("user");
  for (let index = 0; index <= messages.length; index++) {
    expect(ids(messages[index], "tool-result")).toEqual(ids(messages[index - 1], "tool-call"));
  }
  const parts = messages.flatMap(({ content }) => content).flatMap((part) => [part, ...(part.content ?? [])]);
  const bad = parts.filter((part) => part.type === "text" && !(part.text.trim() && part.text.isWellFormed()));
  expect(bad).toEqual([]);
  expect(messages.filter(({ content }) => !content.length)).toEqual([]);
}

/** Takes the place of the standard plugin, for a test that compares whole prompts. */
export const noClock = { name: "clock" };
