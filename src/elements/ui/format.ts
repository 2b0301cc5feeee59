// Numbers, sizes, times and values as people read them. Without a `locale`, the browser's is used.

export const count = (value: number, locale?: string): string =>
  value.toLocaleString(locale, value < 100_000 ? {} : { notation: "compact", maximumFractionDigits: 1 });

/** A price may be in any currency, so a cost has no sign. */
export const cost = (value: number, locale?: string): string =>
  value.toLocaleString(locale, {
    minimumFractionDigits: 2,
    maximumFractionDigits: value < 1 ? 4 : 2,
  });

const inUnit = (value: number, unit: string, locale?: string, unitDisplay: "short" | "long" = "short") =>
  value.toLocaleString(locale, {
    style: "unit",
    unit,
    unitDisplay,
    maximumFractionDigits: value < 10 ? 1 : 0,
  });

/** In steps of 1,024, as Sele's limits are. */
export function fileSize(bytes: number, locale?: string): string {
  if (bytes < 1024) return inUnit(bytes, "byte", locale, "long");
  return bytes < 2 ** 20
    ? inUnit(bytes / 1024, "kilobyte", locale)
    : inUnit(bytes / 2 ** 20, "megabyte", locale);
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

/** The largest unit of which there are at least two. */
const unitFor = (milliseconds: number) => UNITS.find(([, size]) => milliseconds >= 2 * size) ?? UNITS[3];

export function duration(milliseconds: number, locale?: string): string {
  if (milliseconds < 1000) return inUnit(Math.round(milliseconds), "millisecond", locale);
  const [unit, size] = unitFor(milliseconds);
  return inUnit(milliseconds / size, unit, locale);
}

/** Such as "in 3 days", or "now". */
export function fromNow(milliseconds: number, locale?: string): string {
  const [unit, size] = unitFor(milliseconds);
  const amount = Math.max(0, Math.round(milliseconds / size));
  return new Intl.RelativeTimeFormat(locale, { numeric: amount ? "always" : "auto" }).format(amount, unit);
}

/** `change_order` and `changeOrder` both become "Change order". */
export function inWords(name: string): string {
  const words = name
    .replace(/(\p{Ll})(\p{Lu})(?=\p{Ll}|$)/gu, (_, last, next) => `${last} ${next.toLowerCase()}`)
    .replace(/[_-]+/g, " ")
    .trim();
  return words.charAt(0).toUpperCase() + words.slice(1) || name;
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Text as it is, and anything else as JSON. */
export const asText = (value: unknown, indent?: number): string =>
  typeof value === "string" ? value : (JSON.stringify(value, null, indent) ?? "");

/** The value that `text` spells in JSON, if it does. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The start of a value on one line, without its keys and punctuation. */
export function onOneLine(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null || depth > 2) return asText(value).slice(0, 240);
  const parts = Object.values(value)
    .slice(0, 8)
    .map((each) => onOneLine(each, depth + 1));
  return parts.join(Array.isArray(value) ? ", " : " · ");
}
