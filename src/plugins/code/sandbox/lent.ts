// What QuickJS lacks and the host does for it, at once. None of it reads or changes anything outside its arguments.

import { TextDecoder } from "@exodus/bytes/encoding-browser.js";
import { type CsvOptions, readCsv } from "./csv.ts";

type Locales = string | string[] | null;
type Methods = Record<string, (...args: unknown[]) => unknown>;
type Constructors = Record<string, new (locales: Locales, options: object) => Methods>;

/** A thread may resume on another machine, so the host's own language and zone must not show. */
const LOCALE = "en-US";
const ZONE = { timeZone: "UTC" };
const MAX_FORMATTERS = 100;

const URL_PARTS = "href origin protocol username password host hostname port pathname search hash".split(" ");

/** Gives the function that answers a script's calls, with a `value` or an `error`. */
export function lend(maxMemory: number, tables: CsvOptions): (name: string, args: unknown[]) => object {
  // Making a formatter takes far longer than using it.
  const formatters = new Map<string, Methods>();

  const functions = {
    csv(text: string, options: CsvOptions) {
      try {
        return readCsv(text, { ...tables, ...options }, maxMemory);
      } catch (error) {
        throw new Error(`parseCsv: ${(error as Error).message}`);
      }
    },
    intl(name: string, locales: Locales, options: object, method: string, args: unknown[]) {
      const key = JSON.stringify([name, locales, options]);
      const Formatter = (Intl as unknown as Constructors)[name] as Constructors[string];
      const formatter = formatters.get(key) ?? new Formatter(withDefault(locales), { ...ZONE, ...options });
      if (formatters.size < MAX_FORMATTERS) formatters.set(key, formatter);
      const value = formatter[method]?.(...args);
      return name === "Segmenter"
        ? Array.from(value as Intl.Segments, ({ input, ...segment }) => segment)
        : value;
    },
    date: (method: "toLocaleString", time: number | null, locales: Locales, options: object) =>
      new Date(time ?? Number.NaN)[method](withDefault(locales), { ...ZONE, ...options }),
    case: (method: "toLocaleUpperCase", text: string, locales: Locales) => text[method](withDefault(locales)),
    atob: (text: string) => atob(text),
    btoa: (text: string) => btoa(text),
    encode: (text: string) => [...new TextEncoder().encode(text)],
    decode: (bytes: number[], label: string, options: TextDecoderOptions) =>
      new TextDecoder(label, options).decode(Uint8Array.from(bytes)),
    url(address: string, base: string | null, change: object) {
      const url = Object.assign(new URL(address, base ?? undefined), change);
      return Object.fromEntries(URL_PARTS.map((part) => [part, url[part as "href"]]));
    },
    parseQuery: (query: string) => [...new URLSearchParams(query)],
    writeQuery: (pairs: string[][]) => String(new URLSearchParams(pairs)),
  };

  return (name, args) => {
    try {
      return { value: (functions as unknown as Methods)[name]?.(...args) };
    } catch (error) {
      return { error: { name: (error as Error).name, message: (error as Error).message } };
    }
  };
}

const withDefault = (locales: Locales): string[] => [locales ?? [], LOCALE].flat();
