// Ranks tools for a query, by the words of their names, descriptions and arguments.

import type { ToolSpec } from "../../kernel/index.ts";
import { addTerms, fold, MAX_QUERY, Ranking, type Terms } from "../ranking.ts";
import { ACTIONS, wordsOf } from "./words.ts";

/** What a word counts for, where one of the query's own counts 1. A number is mostly an argument, and not a subject. */
const WEIGHT = { synonym: 0.4, number: 0.2 };

/** A word such as `GitHub` counts both in parts and whole, since people write it either way. */
function withJoined(text: string): string[] {
  const joined = text.match(/\p{L}+/gu)?.filter((word) => /\p{Ll}\p{Lu}/u.test(word)) ?? [];
  return [...wordsOf(text), ...joined];
}

/** The names, descriptions and listed values of a schema's arguments, at any depth. */
function textsIn(schema: unknown): string[] {
  if (typeof schema !== "object" || !schema) return [];
  return Object.entries(schema).flatMap(([key, value]) => {
    if (key === "enum") return [String(value)];
    if (typeof value === "string") return key === "description" || key === "const" ? [value] : [];
    return [...(key === "properties" ? Object.keys(value ?? {}) : []), ...textsIn(value)];
  });
}

/** Gives a function that lists the tools which match a query, best first. */
export function indexTools(tools: readonly ToolSpec[]): (query: string) => ToolSpec[] {
  // A word in the name counts three times.
  const texts = tools.map(({ name, description, input }) =>
    fold(withJoined([name, name, name, description, ...textsIn(input)].join(" ")).join(" ")),
  );

  return (query) => {
    const words = withJoined(query.slice(0, MAX_QUERY));
    const terms: Terms = new Map();
    for (const word of words) addTerms(terms, word, /^\d/.test(word) ? WEIGHT.number : 1);
    for (const verbs of ACTIONS)
      if (verbs.some((verb) => words.includes(verb))) addTerms(terms, verbs.join(" "), WEIGHT.synonym);

    const ranking = new Ranking<ToolSpec>(terms);
    for (const [index, tool] of tools.entries()) ranking.add(tool, texts[index] as string);
    const named = tools.filter(({ name }) => name === query.trim());
    return [...new Set([...named, ...ranking.best()])];
  };
}
