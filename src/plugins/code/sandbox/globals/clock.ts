/** Makes `Date` go by the given clock, and in UTC, since a thread may resume in another time zone. */
export const CLOCK = String.raw`(now) => {
  const { parse, prototype, UTC } = Date;
  for (const name of Object.getOwnPropertyNames(prototype)) {
    if (/^[gs]etUTC/.test(name)) prototype[name.replace("UTC", "")] = prototype[name];
  }
  prototype.getTimezoneOffset = () => 0;
  for (const [part, start, end] of [["", 0], ["Date", 0, 16], ["Time", 17]]) {
    prototype["to" + part + "String"] = function () {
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
