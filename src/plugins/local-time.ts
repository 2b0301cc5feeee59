// The time on the clocks of a time zone, read and written.

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

export interface Zone {
  /** Such as `Thursday 2026-12-31 09:30 +01:00 (Europe/Oslo)`. */
  show(time: number): string;
  /** The zone's offset from UTC at that time, in milliseconds. */
  offsetAt(time: number): number;
}

/** Throws a `RangeError` for a name that is no zone's. Without a name, it is the host's zone. */
export function zoneNamed(timeZone?: string): Zone {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, weekday: "long", timeZoneName: "longOffset" });
  const name = timeZone ?? format.resolvedOptions().timeZone;
  const offsetText = (time: number) => /[+-]\d\d:\d\d/.exec(format.format(time))?.[0] ?? "+00:00";
  const offsetAt = (time: number) => -Date.parse(`1970-01-01T00:00${offsetText(time)}`);
  return {
    offsetAt,
    show(time) {
      const local = new Date(time + offsetAt(time)).toISOString().slice(0, 16).replace("T", " ");
      return `${/\w+/.exec(format.format(time))} ${local} ${offsetText(time)} (${name})`;
    },
  };
}

const WRITTEN = /^(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?$/;

/**
 * The time that `2027-01-01 09:00` stands for, in `zone` unless an offset follows. Without a date, it is the first such
 * time after `now`. Anything else gives `NaN`.
 */
export function readTime(text: string, zone: Zone, now: number): number {
  const [, date, clock = "", offset] = WRITTEN.exec(text.trim()) ?? [];
  function on(day: string): number {
    const local = `${day}T${clock.replace(/^\d:/, "0$&")}`;
    // Some engines take 30 February for a day in March.
    if (!new Date(day).toJSON()?.startsWith(day)) return Number.NaN;
    const time = Date.parse(local + (offset ?? "Z"));
    if (offset || Number.isNaN(time)) return time;
    // Around a change of the clocks there are two offsets. In the hour that is skipped, neither is right.
    const [before, after] = [time - DAY, time + DAY].map((near) => time - zone.offsetAt(near)) as [
      number,
      number,
    ];
    return [before, after].find((each) => each + zone.offsetAt(each) === time) ?? before;
  }
  if (date) return on(date);
  const days = [-1, 0, 1, 2].map((days) => new Date(now + days * DAY).toISOString().slice(0, 10));
  return days.map(on).find((time) => time > now) ?? Number.NaN;
}
