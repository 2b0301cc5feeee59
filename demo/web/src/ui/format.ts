import type { ThreadStatus } from "sele";

export const STATUS: Partial<Record<ThreadStatus, string>> = {
  running: "Running",
  running_elsewhere: "Running elsewhere",
  interrupted: "Interrupted",
  paused: "Needs you",
  done: "Done",
  stopped: "Stopped",
  failed: "Failed",
};

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const count = (value: number): string =>
  value < 10_000 ? value.toLocaleString("en") : compact.format(value);

export const dollars = (cost: number): string =>
  cost.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: cost < 1 ? 4 : 2 });

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export function duration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (seconds >= 60) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

export function bytes(size: number): string {
  if (size < 1e3) return `${size} B`;
  if (size < 1e6) return `${(size / 1e3).toFixed(1)} kB`;
  return size < 1e9 ? `${Math.round(size / 1e6)} MB` : `${(size / 1e9).toFixed(2)} GB`;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The value that `text` spells in JSON, if it does. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
