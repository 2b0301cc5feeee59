// Plain JSON Schema, wherever the agent takes a schema.

import { loaded, type Plugin } from "../../kernel/index.ts";

let validator: typeof import("./validator.ts") | undefined;

/**
 * Lets tools, outputs and checkpoints have plain JSON Schema. A Standard Schema, such as zod's, needs no plugin.
 *
 * @example
 * createAgent({ model, output: { type: "object", properties: { city: { type: "string" } } }, plugins: [jsonSchema()] });
 */
export const jsonSchema = (): Plugin => ({
  name: "json-schema",
  async validate(schema, value) {
    validator ??= await loaded(import("./validator.ts"));
    return validator.validateJson(schema, value);
  },
});
