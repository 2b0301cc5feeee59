// Rows that add up other rows. They are told by their values and their shape, so their language does not matter.

import { clashes, type Kind, kindOf, type Row, SAMPLE } from "./cells.ts";
import { readNumber } from "./numbers.ts";

export interface Totals {
  /** Too unlikely to be chance. */
  certain: Row[];
  /** Such as 30 below 10 and 20, in a row that is like the others. */
  possible: Row[];
}

/** The sums of some rows, by column. */
class Sum {
  /** Of the rows that added anything. */
  count = 0;
  readonly columns: number[] = [];

  add(amounts: number[]): void {
    if (amounts.some(Boolean)) this.count++;
    for (const [column, amount] of amounts.entries())
      this.columns[column] = (this.columns[column] ?? 0) + (amount || 0);
  }

  /** How many significant digits of a row this explains. None, unless it explains half its amounts or a long one. */
  explains(amounts: number[]): number {
    // A spreadsheet adds up what it has, and shows it rounded.
    const slack = (amount: number) =>
      amount % 1 && Math.abs(amount) > 100 ? 0.021 : Math.abs(amount) * 1e-9;
    const equal = amounts.filter(
      (amount, at) => amount && Math.abs(amount - (this.columns[at] ?? 0)) <= slack(amount),
    );
    const digits = equal
      .map((amount) =>
        String(amount)
          .replace(/\D/g, "")
          .replace(/^0+|0+$/g, ""),
      )
      .join("").length;
    return digits >= LONG || equal.length * 2 >= amounts.filter(Boolean).length ? digits : 0;
  }
}

/** A sum of this many significant digits is seldom met by chance. */
const LONG = 3;

function amountOf(cell = ""): number {
  const reading = readNumber(cell);
  return Number(reading?.["."] ?? reading?.[","]);
}

/** `rows` have their numbers in plain form where that is known. */
export function findTotals(rows: Row[], kinds: Kind[]): Totals {
  const sample = rows.slice(0, SAMPLE);
  // In 1, 2, 3 the third is no total.
  const isCounter = (column: number) => [0, 1, 2].every((at) => rows[at]?.cells[column] === String(at + 1));
  const summed = [...kinds.keys()].filter((column) => kinds[column] === "number" && !isCounter(column));
  const amountsOf = ({ cells }: Row) => summed.map((column) => amountOf(cells[column]));
  const usuallyFilled = [...kinds.keys()].filter(
    (column) => sample.filter(({ cells }) => cells[column]).length > sample.length * 0.6,
  );
  const looksDifferent = (row: Row) =>
    clashes(row, kinds).length > 0 || usuallyFilled.some((column) => !row.cells[column]);
  const labelOf = ({ cells }: Row) => cells.find((cell) => ["word", "code"].includes(kindOf(cell)));
  const hasOwnLabel = (row: Row) => !sample.some((other) => other !== row && labelOf(other) === labelOf(row));
  const hasDate = ({ cells }: Row) => cells.some((cell) => kindOf(cell) === "date");

  const found: { row: Row; isCertain: boolean; isPossible: boolean }[] = [];
  /** Whether the row is equal to one of the sums. It is at an end of the table, or in the middle. */
  function judge(row: Row, amounts: number[], sums: Sum[], isAtEnd: boolean) {
    const sum = sums.find((each) => each.explains(amounts));
    if (!sum) return;
    const digits = sum.explains(amounts);
    const isDifferent = looksDifferent(row);
    const fewest = labelOf(row) ? Math.min(2, rows.length - 1) : 3;
    if (!isDifferent && sum.count < fewest) return;
    const isCertain = isDifferent
      ? sum.count > 1 && (digits >= LONG || (!hasDate(row) && (isAtEnd || digits > 1)))
      : isAtEnd &&
        sum.count > 2 &&
        !hasDate(row) &&
        Boolean(labelOf(row)) &&
        (digits >= LONG || hasOwnLabel(row));
    found.push({ row, isCertain, isPossible: isAtEnd || isDifferent || digits >= LONG });
    return { isCertain };
  }

  // A row may add up all the rows above, those since the last total, or the totals above.
  const [all, totals, belowFirst] = [new Sum(), new Sum(), new Sum()];
  let [sinceCertain, sinceAny] = [new Sum(), new Sum()];
  const allAmounts = summed.length ? rows.map(amountsOf) : [];
  // What follows the last amounts is a footer, and so may be what follows an empty row.
  const end = allAmounts.findLastIndex((amounts) => !amounts.every(Number.isNaN));
  for (const [index, amounts] of allAmounts.entries()) {
    const row = rows[index] as Row;
    const isAtEnd = index === end || Boolean(rows[index + 1]?.afterGap);
    const total = judge(row, amounts, [all, sinceCertain, sinceAny, totals], isAtEnd);
    if (total) {
      totals.add(amounts);
      sinceAny = new Sum();
    } else sinceAny.add(amounts);
    if (total?.isCertain) sinceCertain = new Sum();
    else
      for (const sum of row === rows[0] ? [all, sinceCertain] : [all, sinceCertain, belowFirst])
        sum.add(amounts);
  }
  if (!found.length && belowFirst.count > 1)
    judge(rows[0] as Row, amountsOf(rows[0] as Row), [belowFirst], true);

  // Sums of one shape that part the table into groups, right down to its last row, vouch for each other.
  const last = rows[end] as Row;
  const isLikeLast = (row: Row) => !hasDate(row) && looksDifferent(row) === looksDifferent(last);
  const groups = found.filter(({ row }) => isLikeLast(row));
  if (groups.length > 1 && groups.at(-1)?.row === last) {
    for (const total of groups) {
      total.isPossible = true;
      total.isCertain ||= groups.length > 2;
    }
  }
  return {
    certain: found.filter(({ isCertain }) => isCertain).map(({ row }) => row),
    possible: found.filter(({ isCertain, isPossible }) => isPossible && !isCertain).map(({ row }) => row),
  };
}
