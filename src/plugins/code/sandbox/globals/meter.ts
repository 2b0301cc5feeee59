/**
 * For a host whose clock stands still. QuickJS counts a built-in as one operation, however much it does, so this makes
 * each pay for the characters or elements that it goes through. It gives the function that charges for one value.
 */
export const METER = `(spend) => {
  const { apply } = Reflect;
  const { isArray } = Array;
  const { isView } = ArrayBuffer;
  const { keys } = Object;
  let owed = 0;
  function charge(operations) {
    if (!((owed += operations) > 10000)) return;
    spend(Math.round(owed));
    owed = 0;
  }
  const size = (value) =>
    typeof value === "string" || isArray(value) || isView(value) ? value.length ?? 0 : value?.byteLength ?? 0;

  /** A cost is in operations, and a function of the receiver, the result and the arguments. */
  function meter(owner, names, cost) {
    for (const name of names.split(" ")) {
      const builtIn = owner[name];
      if (!builtIn) continue;
      owner[name] = function (...args) {
        let result;
        try {
          return (result = apply(builtIn, this, args));
        } finally {
          charge(cost(this, result, args) || 0);
        }
      };
    }
  }

  const copied = (_, result) => size(result) / 16;
  const made = (_, result) => size(result);
  const read = (_self, _result, args) => size(args[0]);
  const whole = (self, result) => size(self) / 4 + size(result) / 2;
  const forward = (self, at, args) => ((typeof at === "number" && at >= 0 ? at : size(self)) - (args[1] | 0)) / 4;
  const backward = (self, at, args) => (Math.min(size(self), args[1] ?? Infinity) - at) / 4;

  const text = String.prototype;
  meter(text, "slice substring substr concat trim trimStart trimEnd", copied);
  meter(text, "repeat padStart padEnd", (_, result) => size(result) / 4);
  meter(text, "replace replaceAll toUpperCase toLowerCase normalize toWellFormed isWellFormed", whole);
  meter(text, "split", (self, parts) => size(self) / 4 + size(parts) * 2);
  meter(text, "match", (_, matches) => size(matches) * 8);
  meter(text, "indexOf includes", forward);
  meter(text, "lastIndexOf", backward);
  for (const list of [Array.prototype, Object.getPrototypeOf(Uint8Array.prototype)]) {
    meter(list, "slice concat toReversed toSpliced with", (_, result) => size(result) * 0.75);
    meter(list, "shift unshift splice copyWithin set", (self) => size(self) / 24);
    meter(list, "fill reverse", (self) => size(self) / 4);
    meter(list, "flat join", (self, result) => size(self) * 2 + size(result) / 4);
    meter(list, "sort toSorted", (self, _, args) => size(self) * (args[0] ? 1 : Math.log2(size(self) + 1)));
    meter(list, "indexOf includes", forward);
    meter(list, "lastIndexOf", backward);
  }
  meter(Array, "from", made);
  meter(Object, "keys values entries getOwnPropertyNames", (_, result) => size(result) * 4);
  meter(Object, "assign fromEntries", (_, result, args) => keys(Object(args[1] ?? result)).length * 4);
  meter(JSON, "parse", read);
  meter(JSON, "stringify", made);
  meter(globalThis, "encodeURI encodeURIComponent decodeURI decodeURIComponent escape unescape", read);

  return (value) => {
    const isPlain = Object.getPrototypeOf(value ?? 0) === Object.prototype;
    const entries = isPlain ? keys(value).length : value instanceof Map || value instanceof Set ? value.size : 0;
    charge(entries ? entries * 4 : isView(value) ? size(value) / 16 : size(value));
    return value;
  };
}`;
