// Finding a place in a JSON Schema.

import type { JsonSchema } from "../kernel/index.ts";

/** What lies at a pointer such as `#/$defs/size`. A `$ref` among its steps is followed. */
export function follow(root: JsonSchema, pointer: string): unknown {
  let node: unknown = root;
  for (const step of stepsOf(pointer)) {
    node = (node as JsonSchema | undefined)?.[step];
    if (step === "$ref" && typeof node === "string") node = follow(root, node);
  }
  return node;
}

export const stepsOf = (pointer: string): string[] =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => decodeURI(step).replaceAll("~1", "/").replaceAll("~0", "~"));
