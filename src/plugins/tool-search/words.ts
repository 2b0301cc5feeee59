// Splits names and sentences into the words that say what a tool is about.

/** Grammar and politeness, which requests are full of and which tell no tool from another. */
const FILLER = new Set(
  `a about also am an and any are as at be been but by can could d did do does for from had has have hello hey hi how i if
  in into is it its just kindly let like ll m me my need of on or our please re s should so some such t tell than thank
  thanks that the their them then there these they this those to us ve want was we were what when where which who will
  with would you your`.split(/\s+/),
);

/** Verbs that tools use for one and the same action. */
export const ACTIONS = [
  "find search look lookup query explore browse discover",
  "get fetch retrieve show list view display see",
  "create add new make insert",
  "update change edit modify set adjust",
  "delete remove erase",
  "book reserve",
  "buy purchase order",
  "run execute start launch",
  "stop cancel end",
  "calculate compute",
].map((verbs) => verbs.split(" "));

// A word ends at a capital, so that `getHTTPStatus` has three.
const WORD = /\p{Lu}{2,}s?(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{L}[\p{Lo}\p{Lm}\p{M}]*|\p{N}+/gu;

/** In lower case, without accents or filler. */
export function wordsOf(text: string): string[] {
  const plain = text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize();
  return (plain.match(WORD) ?? []).map((word) => word.toLowerCase()).filter((word) => !FILLER.has(word));
}
