// The lines that mark places in a document's text: `[Page 3]`, `[Sheet: Sales]` and `# A heading`.

import { linesOf } from "./text.ts";

/** A page, a sheet, or what lies under one heading. */
export interface Section {
  /** Such as `page 3`, `sheet Sales` or `under Terms`. It is empty before the first mark. */
  place: string;
  /** The number of its first line in the whole text, from 1. */
  line: number;
  text: string;
}

const MARK = /^\[(?:Page (\d+)|Sheet: (.*))\]$/;
const HEADING = /^#{1,6} (.{1,100})/;

/** `text` under its mark. A line of it that would pass for another mark is moved in by a space. */
export const marked = (mark: `Page ${number}` | `Sheet: ${string}`, text: string): string =>
  `[${mark.replace(/\s/g, " ")}]\n${text.replace(/^(?=\[(Page|Sheet:) )/gm, " ")}`;

/** In a text that has pages or sheets, headings are not places. */
export function sectionsOf(text: string): Section[] {
  const sections: Section[] = [];
  let hasMarks: boolean | undefined;
  let number = 0;
  for (const line of linesOf(text)) {
    number++;
    hasMarks ??= MARK.test(line);
    const [mark, name, sheet] = (hasMarks ? MARK : HEADING).exec(line) ?? [];
    if (mark && hasMarks) {
      sections.push({ place: name ? `page ${name}` : `sheet ${sheet}`, line: number + 1, text: "" });
      continue;
    }
    if (mark || !sections.length)
      sections.push({ place: mark ? `under ${name}` : "", line: number, text: "" });
    (sections.at(-1) as Section).text += `${line}\n`;
  }
  return sections;
}

/** The place of the line with this number. */
export const placeAt = (sections: Section[], number: number): string =>
  sections.findLast(({ line }) => line <= number)?.place ?? "";
