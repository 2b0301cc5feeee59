// Ranks tools for a query, by BM25 over the stems of their names, descriptions and arguments.

import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import type { ToolSpec } from "../../kernel/index.ts";
import { ACTIONS, wordsOf } from "./words.ts";

/** What a word counts for, where one of the query's own counts 1. A number is mostly an argument, and not a subject. */
const WEIGHT = { synonym: 0.4, number: 0.2 };
/** A longer query is no longer a question about tools. */
const MAX_QUERY = 2000;

/** A word such as `GitHub` counts both in parts and whole, since people write it either way. */
function stemsOf(text: string): string[] {
  const joined = text.match(/\p{L}+/gu)?.filter((word) => /\p{Ll}\p{Lu}/u.test(word)) ?? [];
  return [...wordsOf(text), ...joined].map((word) => stemmer(word));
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
  const synonyms = ACTIONS.map((verbs) => verbs.map((verb) => stemmer(verb)));
  const index = new MiniSearch({ fields: ["name", "all"], tokenize: stemsOf });
  index.addAll(
    tools.map(({ name, description, input }, id) => ({
      id,
      name,
      all: [name, name, description, ...textsIn(input)].join(" "),
    })),
  );

  return (query) => {
    const own = new Set(stemsOf(query.slice(0, MAX_QUERY)));
    const alike = synonyms.filter((verbs) => verbs.some((verb) => own.has(verb))).flat();
    const hits = index.search(query, {
      tokenize: () => [...new Set([...own, ...alike])],
      boost: { name: 0.3 },
      boostTerm: (stem) => (!own.has(stem) ? WEIGHT.synonym : /^\d/.test(stem) ? WEIGHT.number : 1),
      // These catch abbreviations and slips of one letter.
      prefix: (stem) => own.has(stem) && stem.length > 3,
      fuzzy: (stem) => own.has(stem) && stem.length > 5 && 1,
      bm25: { k: 1.2, b: 0.7, d: 0 },
    });
    const ranked = hits
      // MiniSearch multiplies by the number of words that match, which favours wordy tools.
      .map(({ id, score, queryTerms }) => ({ tool: tools[id] as ToolSpec, score: score / queryTerms.length }))
      .sort((a, b) => b.score - a.score);
    const named = tools.filter(({ name }) => name === query.trim());
    return [...new Set([...named, ...ranked.map(({ tool }) => tool)])];
  };
}
