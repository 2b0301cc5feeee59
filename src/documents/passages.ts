// Cuts a text into passages of a paragraph or so, none of which crosses from one page, sheet or heading to the next.

import { sectionsOf } from "../plugins/files/places.ts";
import { fold } from "../plugins/ranking.ts";

export interface Passage {
  place: string;
  /** The number of its first line, from 1. */
  line: number;
  text: string;
  /** What is searched. */
  folded: string;
}

/** A passage ends at a paragraph, at the end of a sentence, or at any line, once it has this many characters. */
const ENOUGH = { paragraph: 200, sentence: 700, line: 1200 };
/** A longer line is cut, at a space if it has one near. */
const PIECES = /.{3000,4000}\s|.{1,4000}/gsu;
const LONGEST = 4000;

export function passagesOf(whole: string): Passage[] {
  const passages: Passage[] = [];
  for (const section of sectionsOf(whole)) {
    const { place } = section;
    let text = "";
    let line = 0;
    function finish(): void {
      // A word that is broken over two lines is searched as one.
      if (text)
        passages.push({ place, line, text: text.trim(), folded: fold(text.replace(/-\n(?=\p{Ll})/gu, "")) });
      text = "";
    }
    for (const [index, written] of section.text.split("\n").entries()) {
      for (const piece of written.length > LONGEST ? (written.match(PIECES) ?? []) : [written]) {
        if (!text) line = section.line + index;
        if (text || piece.trim()) text += `${piece}\n`;
        const end = !piece.trim() ? "paragraph" : /\p{STerm}$/u.test(piece.slice(-1)) ? "sentence" : "line";
        if (text.length >= ENOUGH[end]) finish();
      }
    }
    finish();
  }
  return passages;
}
