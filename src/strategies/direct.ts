// The strategy of one model call.

import { checkOptions, type Schema, type Strategy } from "../kernel/index.ts";

export interface DirectOptions {
  /** The answer must fit this schema, and the value is the result's `output`. */
  output?: Schema;
}

/**
 * One model call, without tools. Many jobs need no more.
 *
 * @example
 * createAgent({ model, system: "Translate into Norwegian.", strategy: direct() });
 */
export function direct(options: DirectOptions = {}): Strategy {
  checkOptions("direct", options, ["output"]);
  const { output } = options;
  return {
    name: "direct",
    async run(scope) {
      if (!output) return scope.answer();
      // In a branch, so that the conversation gets the clean JSON and none of the repairs.
      const value = await scope.branch("output", (own) => own.answer({ output }));
      return { text: JSON.stringify(value), output: value };
    },
  };
}
