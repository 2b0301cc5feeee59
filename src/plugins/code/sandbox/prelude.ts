// The first code to run in a sandbox. It defines the globals that a script sees, and replaces the clock and the
// random numbers with ones that a replay can repeat. It is kept as text, so that no bundler rewrites it.

import { CLOCK } from "./globals/clock.ts";
import { LOCALES } from "./globals/locales.ts";
import { METER } from "./globals/meter.ts";
import { PROMISES } from "./globals/promises.ts";
import { WEB } from "./globals/web.ts";

/** A function of `host`, the sandbox's one way out, which takes and gives JSON text. */
export const PRELUDE = `(host, settings) => {
  "use strict";
  const { parse, stringify } = JSON;
  const tell = (...message) => host(stringify(message));
  let { now, seed, tools, functions, hasClock } = parse(settings);

  /** Has the host do something that needs no waiting. */
  function borrow(...call) {
    const { value, error } = parse(tell("borrow", ...call));
    if (error) throw Object.assign(new Error(), error);
    return value;
  }

  const { watch, lost } = (${PROMISES})();
  const weigh = hasClock ? (value) => value : (${METER})((operations) => tell("spend", operations));
  (${CLOCK})(() => now);
  (${LOCALES})(borrow);
  (${WEB})(borrow);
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
  globalThis.console = { log, info: log, warn: log, error: log, debug: log, table: log, dir: log };

  const waiting = new Map();
  let count = 0;

  function ask(kind, name, input) {
    // Made now, so that it has the line of the call.
    const error = new Error();
    return watch(new Promise((resolve, reject) => {
      if (typeof name !== "string") throw new TypeError("A path must be a string.");
      const id = count++;
      tell("request", { id, kind, name, input });
      waiting.set(id, { resolve, reject, error });
    }));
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
    return objectsOf("parseCsv", borrow("csv", text, options));
  };

  return {
    async start(script) {
      try {
        let value = await script(watch, weigh);
        // Models often write the script as one function.
        if (typeof value === "function") {
          if (value.length) throw new Error("The code gave a function, which was never called. Call it.");
          value = await value();
        }
        tell("return", value === undefined ? "" : show(value));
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
      reject(error);
    },

    /** With no call open, the script cannot come back to a promise that failed. It must not pass for a success. */
    rest() {
      if (waiting.size || !lost.size) return;
      const [error] = lost.values();
      tell("throw", "A call that was not awaited failed: " + show(error).replace(/^Error: /, ""), String(error?.stack));
    },
  };
}`;
