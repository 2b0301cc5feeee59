/** @jsxImportSource preact */

import { cost, count, duration } from "../elements/ui/format.ts";
import type { Usage } from "../kernel/contracts/model.ts";

/** The share of the input that a cache served. */
export const cacheHits = ({ inputTokens, cacheReadTokens = 0 }: Usage): string =>
  `${Math.round((100 * cacheReadTokens) / (inputTokens || 1))}%`;

export interface Spending {
  usage?: Usage;
  cost?: number;
  /** In milliseconds. */
  duration?: number;
}

/** What one model call took, or all of them. */
export function Figures({ usage, cost: spent, duration: time, calls }: Spending & { calls?: number }) {
  const figures = {
    "Model calls": calls !== undefined && count(calls),
    "Model time": time !== undefined && duration(time),
    "Tokens in": usage && count(usage.inputTokens),
    "Tokens out": usage && count(usage.outputTokens),
    "From the cache": usage && cacheHits(usage),
    Cost: spent !== undefined && cost(spent),
  };
  return (
    <dl class="figures">
      {Object.entries(figures).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
