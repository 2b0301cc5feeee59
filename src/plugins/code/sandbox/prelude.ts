// The first code to run in a sandbox. It defines the globals that a script sees, and replaces the clock and the
// random numbers with ones that a replay can repeat. It is kept as text, so that no bundler rewrites it.

/** Makes `Date` go by the given clock, and in UTC, since a thread may resume in another time zone. */
const CLOCK = String.raw`(now) => {
  const { parse, prototype, UTC } = Date;
  for (const name of Object.getOwnPropertyNames(prototype)) {
    if (/^[gs]etUTC/.test(name)) prototype[name.replace("UTC", "")] = prototype[name];
  }
  prototype.getTimezoneOffset = () => 0;
  for (const [part, start, end] of [["", 0], ["Date", 0, 16], ["Time", 17]]) {
    prototype["to" + part + "String"] = prototype["toLocale" + part + "String"] = function () {
      return isNaN(this) ? "Invalid Date" : this.toUTCString().slice(start, end);
    };
  }

  // A date in ISO form with no time is in UTC already.
  const hasZone = /^\d{4}(-\d\d){0,2}$|\dZ$|\b(Z|UTC?|GMT|[ECMP][SD]T)\b|:[\d.]+ ?[+-]\d/i;
  Date.parse = (text) => parse(hasZone.test(text) ? text : text + (/\dT\d/.test(text) ? "Z" : " UTC"));
  Date.now = now;
  const timeOf = (args) =>
    !args.length ? now() : args.length > 1 ? UTC(...args) : typeof args[0] === "string" ? Date.parse(args[0]) : args[0];
  globalThis.Date = prototype.constructor = new Proxy(Date, {
    construct: (RealDate, args, target) => Reflect.construct(RealDate, [timeOf(args)], target),
    apply: () => String(new Date()),
  });
}`;

/** A function of `host`, the sandbox's one way out, which takes and gives JSON text. */
export const PRELUDE = `(host, settings) => {
  "use strict";
  const { parse, stringify } = JSON;
  const tell = (...message) => host(stringify(message));
  let { now, seed, tools, functions } = parse(settings);

  (${CLOCK})(() => now);
  // The generator is splitmix32.
  Math.random = () => {
    seed = (seed + 0x9e3779b9) | 0;
    let bits = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };

  // Plain JSON would show each of these as {} or null, and so hide a result or a mistake.
  function visible(_key, value) {
    if (typeof value === "bigint" || (typeof value === "number" && !isFinite(value))) return String(value);
    if (typeof value !== "object") return value;
    if (value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Promise) return "[a Promise: await it]";
    return value instanceof Map || value instanceof Set ? [...value] : value;
  }
  const show = (value) =>
    typeof value !== "object" || value instanceof Error ? String(value) : stringify(value, visible);
  const log = (...values) => void tell("log", values.map(show).join(" "));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, table: log };

  const waiting = new Map();
  let count = 0;
  let ended = false;

  function ask(kind, name, input) {
    // Made now, so that it has the line of the call.
    const error = new Error();
    return new Promise((resolve, reject) => {
      if (typeof name !== "string") throw new TypeError("A path must be a string.");
      const id = count++;
      tell("request", { id, kind, name, input });
      waiting.set(id, { resolve, reject, error });
    });
  }

  const caller = (name) => (input) => ask("tool", name, input);
  // Any name is passed on, since hidden tools are not listed. Those left out are what JavaScript itself looks for.
  globalThis.tools = new Proxy(Object.fromEntries(tools.map((name) => [name, caller(name)])), {
    get: (listed, name) =>
      typeof name !== "string" || name in listed || name === "then" || name === "toJSON"
        ? listed[name]
        : caller(name),
  });
  globalThis.files = {
    read: (path, options) => ask("read", path, typeof options === "string" ? options : options?.encoding),
    write: (path, content) => ask("tool", "write_file", { file_path: path, content }),
    list: (dir = "/") => ask("list", dir),
  };
  for (const name of functions) globalThis[name] = (...args) => ask("function", name, args);

  const noted = new Set();
  function objectsOf(reader, { header, rows, notes }) {
    for (const note of notes) if (!noted.has(note) && noted.add(note)) log(reader, note);
    for (let index = 0; index < rows.length; index++) {
      const cells = rows[index];
      const row = (rows[index] = {});
      for (let column = 0; column < header.length; column++) row[header[column]] = cells[column] ?? "";
    }
    return rows;
  }
  globalThis.parseCsv = (text, options = {}) => {
    if (typeof text !== "string") throw new TypeError("parseCsv takes text, as in parseCsv(await files.read(path)).");
    const table = parse(tell("csv", text, options));
    if (table.error) throw new Error("parseCsv: " + table.error);
    return objectsOf("parseCsv", table);
  };

  return {
    async start(script) {
      try {
        const value = await script();
        tell("return", value === undefined ? "" : show(value));
        ended = true;
      } catch (error) {
        tell("throw", show(error), String(error?.stack));
      }
    },

    reply(json) {
      const reply = parse(json);
      const { resolve, reject, error } = waiting.get(reply.id);
      waiting.delete(reply.id);
      now = reply.now;
      if (reply.error === undefined) return resolve(reply.value);
      error.message = reply.error;
      // Nothing is left to throw it to, and a failed call must not pass for a success.
      if (ended) log("A call that was not awaited failed:", reply.error);
      reject(error);
    },
  };
}`;
