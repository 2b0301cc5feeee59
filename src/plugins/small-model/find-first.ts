// A small model does not think of searching for a tool, and takes the nearest one in sight. So, beside `toolSearch`,
// the search is made for it, and what is found is offered like any other tool.

import type { ToolCall, ToolSpec } from "../../kernel/index.ts";
import type { Work } from "./work.ts";

const SEARCH = "find_tools";
const MAX_QUERY = 200;

/** The search to make before the model is first asked. */
export function searchBefore({ asked, tools }: Work): ToolCall[] {
  if (!tools.includes(SEARCH) || !asked.trim()) return [];
  return [{ type: "tool-call", id: "", name: SEARCH, input: { query: asked.slice(0, MAX_QUERY) } }];
}

/** The tools of the latest search take the place of `call_tool`, which would be one more step to get wrong. */
export function withFound(tools: readonly ToolSpec[], { deeds }: Work): readonly ToolSpec[] {
  const found = specsIn(deeds.findLast(({ name }) => name === SEARCH)?.result ?? "");
  return found.length ? [...tools.filter(({ name }) => name !== "call_tool"), ...found] : tools;
}

/** The result may be an error, or the preview of one that was too long. */
function specsIn(result: string): ToolSpec[] {
  try {
    return JSON.parse(result).filter((spec: ToolSpec) => spec.name && spec.description && spec.input);
  } catch {
    return [];
  }
}
