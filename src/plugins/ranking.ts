// Ranks texts for a query, by BM25 over whole words and over short pieces of words. The pieces find a word inside a
// compound, before a particle or with another ending, and in a script with no spaces. So it needs no list of words for
// any language, and no index: a search is one pass over the texts.

/** Scripts in which a character is a syllable or a word. */
const DENSE = /([\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]+)/u;
/** The accents and vowel points that people leave out when they type, and marks that are not seen. */
const OPTIONAL = /[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\p{Cf}]/gu;
const SHARE = { word: 0.5, character: 0.3 };
/** A text that scores less than this part of the best has only met a piece of a word by chance. */
const WEAKEST = 0.15;
/** BM25's usual constants. */
const [K1, B] = [1.2, 0.7];
/** A longer query is no longer a question. */
export const MAX_QUERY = 2000;

/** In lower case and without accents, with one space around each word. */
export function fold(text: string): string {
  const plain = /[^ -~\n]/.test(text) ? text.normalize("NFKD").replace(OPTIONAL, "").normalize() : text;
  const words = plain.toLowerCase().replace(/[ßıς]/g, (letter) => letter.toUpperCase().toLowerCase());
  return ` ${words.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim()} `;
}

/** What to look for in folded texts, each with its weight. */
export type Terms = Map<string, number>;

/** Adds the terms of some words. */
export function addTerms(terms: Terms, words: string, weight = 1): Terms {
  const add = (term: string, share: number) =>
    terms.set(term, Math.max(terms.get(term) ?? 0, weight * share));
  for (const word of fold(words).trim().split(" ")) {
    for (const run of word.split(DENSE).filter(Boolean)) {
      if (DENSE.test(run)) {
        for (const pair of piecesOf(run, 2)) add(pair, 1);
        for (const character of run) add(character, SHARE.character);
        continue;
      }
      const whole = run === word ? ` ${run} ` : run;
      const pieces = piecesOf(whole, 4);
      // A long word says more than a short one, but not as much more as it has pieces.
      for (const piece of pieces) add(piece, pieces.length ** -0.5);
      add(whole, SHARE.word);
    }
  }
  return terms;
}

const piecesOf = (word: string, size: number): string[] =>
  Array.from({ length: Math.max(1, word.length - size + 1) }, (_, at) => word.slice(at, at + size));

/** Takes in items one at a time, each with its folded text, and then gives those that match. */
export class Ranking<Item> {
  readonly #terms: string[];
  readonly #weights: number[];
  /** For the low bits of two characters, the terms that may start with them. */
  readonly #starting: number[][] = new Array(2 ** 16);
  readonly #textsWith: number[];
  readonly #texts: { item: Item; length: number; counts: Map<number, number> }[] = [];

  constructor(terms: Terms) {
    this.#terms = [...terms.keys()];
    this.#weights = [...terms.values()];
    this.#textsWith = this.#terms.map(() => 0);
    for (const [index, term] of this.#terms.entries()) {
      const seconds = term.length > 1 ? [term.charCodeAt(1)] : Array.from({ length: 256 }, (_, code) => code);
      for (const key of seconds.map((second) => keyOf(term.charCodeAt(0), second)))
        this.#starting[key] = [...(this.#starting[key] ?? []), index];
    }
  }

  add(item: Item, text: string): void {
    const counts = new Map<number, number>();
    for (let at = 0; at < text.length - 1; at++) {
      const candidates = this.#starting[keyOf(text.charCodeAt(at), text.charCodeAt(at + 1))];
      if (!candidates) continue;
      for (const index of candidates)
        if (text.startsWith(this.#terms[index] as string, at))
          counts.set(index, (counts.get(index) ?? 0) + 1);
    }
    for (const index of counts.keys()) (this.#textsWith[index] as number)++;
    this.#texts.push({ item, length: text.length, counts });
  }

  /** Best first. */
  best(): Item[] {
    const total = this.#texts.length;
    const average = this.#texts.reduce((sum, { length }) => sum + length, 0) / total;
    const worth = this.#textsWith.map(
      (count, index) =>
        (this.#weights[index] as number) * Math.log(1 + (total - count + 0.5) / (count + 0.5)),
    );
    const scored = this.#texts.map(({ item, length, counts }) => {
      const damping = K1 * (1 - B + (B * length) / average);
      let score = 0;
      for (const [index, count] of counts) score += ((worth[index] as number) * count) / (count + damping);
      return { item, score };
    });
    scored.sort((a, b) => b.score - a.score);
    const least = (scored[0]?.score ?? 0) * WEAKEST;
    return scored.filter(({ score }) => score > least).map(({ item }) => item);
  }
}

const keyOf = (first: number, second: number): number => ((first & 255) << 8) | (second & 255);
