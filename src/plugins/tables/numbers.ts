// Numbers as spreadsheets write them in different countries, and the plain form that `Number` reads.

export type DecimalMark = "." | ",";

/** What a cell may mean. It has a plain form for each decimal mark with which it is a number. */
export interface Reading {
  "."?: string;
  ","?: string;
  /** A currency, a percent sign or a short word beside the number. */
  unit: string;
}

const UNIT_BEFORE = String.raw`[A-Z]{0,3}\p{Sc}|[A-Z]{3}(?= )|\p{L}{1,3}\.(?= )|kr(?= )`;
const UNIT_AFTER = String.raw`\p{Sc}|%|°?\p{L}{1,4}\.?`;
const WRITTEN = new RegExp(
  String.raw`^(?<open>\()?(?<sign>[-+])? ?(?<before>${UNIT_BEFORE})? ?(?<inner>[-(])?(?<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?<exponent>[eE][-+]?\d+)?(?<trailing>-)? ?(?<after>${UNIT_AFTER})?(?<close>\))?$`,
  "u",
);
// Groups of two are India's.
const DIGITS = {
  ".": /^(\d*|[1-9]\d{0,2}([,' ])(?:\d{3}\2)*\d{3}|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(?<fraction>\d+))?$/,
  ",": /^(\d*|[1-9]\d{0,2}([.' ])(?:\d{3}\2)*\d{3})(?:,(?<fraction>\d+))?$/,
};
const LONGEST = 50;

/** With ASCII digits, spaces and signs. */
const inAscii = (cell: string): string =>
  cell
    .replace(/[\uff01-\uff5e\u00a0\u2009\u202f]/g, (character) => character.normalize("NFKC"))
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/[−–]/g, "-")
    .replace(/[’٬]/g, "'")
    .replace("٫", ".");

/** Gives nothing for a cell that is no number in any form. */
export function readNumber(cell: string): Reading | undefined {
  if (/^-?\d+$/.test(cell)) return { ".": cell, ",": cell, unit: "" };
  if (/^-?\d+\.\d\d?$/.test(cell)) return { ".": cell, unit: "" };
  const parts = cell.length <= LONGEST && WRITTEN.exec(inAscii(cell))?.groups;
  if (!parts) return;
  const { open, sign, before = "", inner, digits = "", exponent = "", trailing, after = "", close } = parts;
  if (Boolean(open || inner === "(") !== Boolean(close)) return;
  const minus = close || sign === "-" || inner || trailing ? "-" : "";
  const plain = (mark: DecimalMark) => {
    const match = DIGITS[mark].exec(digits);
    const fraction = match?.groups?.fraction;
    if (match)
      return `${minus}${match[1]?.replace(/\D/g, "") || 0}${fraction ? `.${fraction}` : ""}${exponent}`;
  };
  const reading = { ".": plain("."), ",": plain(","), unit: before + after };
  return reading["."] || reading[","] ? reading : undefined;
}

/** How a column of numbers is written: with one decimal mark, in a way that leaves a doubt, or in one that needs no change. */
export type Form = { mark: DecimalMark } | { doubt: string } | "as it is";

/** `cells` are those of a column that are not empty. `mark` is the decimal mark, if the script has named it. */
export function formOf(cells: string[], mark?: DecimalMark): Form {
  if (cells.every((cell) => /^-?\d+(\.\d\d?)?$/.test(cell))) return "as it is";
  const readings = cells.map(readNumber);
  const example = (test: (reading: Reading | undefined, cell: string) => unknown) => {
    const found = cells.find((cell, index) => test(readings[index], cell));
    return found && JSON.stringify(found);
  };
  const marked = example((reading, cell) => reading && /[.,]\d/.test(cell));
  const id = example((_, cell) => /^(0\d[^.,]*|\+\d+ [^.,]*)$/.test(cell));
  if (id) return marked ? { doubt: `${id} looks like an id, and ${marked} like an amount` } : "as it is";

  const misfit = example((reading, cell) => !reading && /^\d[\d.,' ]*$/.test(cell));
  if (misfit) return { doubt: `${misfit} is not a number in any form` };
  const unit = readings.find((reading) => reading?.unit)?.unit;
  const withUnit = example((reading) => reading?.unit);
  // A bare number among amounts of money is money too. Beside a percentage or a word it may be on another scale.
  const otherUnit = example(
    (reading) => unit && reading && reading.unit !== unit && (reading.unit || !/\p{Sc}/u.test(unit)),
  );
  if (otherUnit) return { doubt: `${withUnit} and ${otherUnit} differ in their units` };
  // Whole numbers with a word may be sizes or days, and long ones of one length may be telephone numbers.
  if (!marked && unit && !/[\p{Sc}%]/u.test(unit)) return { doubt: `${withUnit} has letters in it` };
  if (!mark && cells.every((cell) => /^\d+(\s\d+){2,}$/.test(cell) && cell.length === cells[0]?.length))
    return { doubt: `${example(() => true)} may be an id or an amount` };

  const needsComma = example((reading) => reading && !reading["."]);
  const needsPoint = example((reading) => reading && !reading[","]);
  if (needsComma && needsPoint)
    return { doubt: `${needsComma} and ${needsPoint} differ in their decimal marks` };
  if (needsComma || needsPoint) return { mark: needsComma ? "," : "." };
  const twoWays = example((reading) => reading && reading["."] !== reading[","]);
  if (mark || !twoWays) return { mark: mark ?? "." };
  return {
    doubt: `the mark in ${twoWays} may be for decimals or for thousands. Say which with { decimal: "." } or ","`,
  };
}
