/** `Intl` and the locale methods, done by the host. QuickJS's own ignore their options, and so give other values. */
export const LOCALES = String.raw`(borrow) => {
  // JSON has no form for these, and the formatters read them from text.
  const plain = (value) =>
    value instanceof Date ? +value
    : typeof value === "bigint" || (typeof value === "number" && !isFinite(value)) ? String(value)
    : value === undefined ? "undefined" : value;

  const Intl = (globalThis.Intl = {});
  const methods = {
    Collator: "compare",
    DateTimeFormat: "format formatToParts formatRange",
    DisplayNames: "of",
    ListFormat: "format formatToParts",
    NumberFormat: "format formatToParts formatRange",
    PluralRules: "select",
    RelativeTimeFormat: "format formatToParts",
    Segmenter: "segment",
  };
  for (const name in methods) {
    Intl[name] = function (locales, options) {
      const formatter = {};
      for (const method of [...methods[name].split(" "), "resolvedOptions"]) {
        formatter[method] = (...args) => {
          // Given no date, the host would use its own clock.
          if (name === "DateTimeFormat") args[0] ??= Date.now();
          return borrow("intl", name, locales, options, method, args.slice(0, 2).map(plain));
        };
      }
      return formatter;
    };
  }

  for (const { prototype } of [Number, BigInt]) {
    prototype.toLocaleString = function (locales, options) {
      return borrow("intl", "NumberFormat", locales, options, "format", [plain(this.valueOf())]);
    };
  }
  for (const method of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    Date.prototype[method] = function (locales, options) {
      return borrow("date", method, +this, locales, options);
    };
  }
  for (const method of ["toLocaleUpperCase", "toLocaleLowerCase"]) {
    String.prototype[method] = function (locales) {
      return borrow("case", method, String(this), locales);
    };
  }
  Array.prototype.toLocaleString = function (locales, options) {
    return this.map((each) => each?.toLocaleString(locales, options)).join();
  };

  // A sort compares very often, and these characters are in the same order in English as in ASCII.
  const isSimple = (text) => !/[^a-z\d /-]/.test(text);
  String.prototype.localeCompare = function (other, locales, options) {
    const one = String(this);
    other = String(other);
    if (one === other) return 0;
    if (!locales && !options) {
      const a = one.toLowerCase(), b = other.toLowerCase();
      if (a !== b && isSimple(a + b)) return a < b ? -1 : 1;
    }
    return borrow("intl", "Collator", locales, options, "compare", [one, other]);
  };
}`;
