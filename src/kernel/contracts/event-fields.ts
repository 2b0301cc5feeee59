// A check on events that the kernel did not make itself: those of an import, and those that are emitted.

import { isWhole } from "./parts.ts";

const isText = (value: unknown) => typeof value === "string";
const isTextIfAny = (value: unknown) => value === undefined || isText(value);
const isObject = (value: unknown) => Object(value) === value;
const listOf = (test: (item: never) => boolean) => (value: unknown) =>
  Array.isArray(value) && value.every(test as never);
const parts = { content: listOf(isWhole) };
const text = { text: isText };

/** The fields that something would trip over later, long after the event was stored. */
const FIELDS: Record<string, Record<string, (value: never) => boolean>> = {
  run_start: parts,
  reply: { ...parts, note: isTextIfAny, preface: isTextIfAny },
  tool_result: parts,
  inbox: parts,
  message: { message: ({ content }) => parts.content(content) },
  steer: text,
  memory: text,
  compaction: text,
  file: { path: isText },
  todos: { todos: listOf(isObject) },
  plan: { steps: listOf(isObject) },
  tree_node: { node: isObject },
  run_error: { error: isObject },
};

export const hasItsFields = (event: { type: string }): boolean =>
  Object.entries({ type: isText, ...FIELDS[event.type] }).every(([field, test]) =>
    test(event[field as "type"] as never),
  );
