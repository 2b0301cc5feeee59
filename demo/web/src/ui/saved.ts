import { parseJson } from "./format.ts";

/** A small value in localStorage. A browser that refuses storage only forgets it. */
export function saved<T>(name: string) {
  const key = `sele-demo:${name}`;
  return {
    get(): T | undefined {
      try {
        return parseJson(localStorage[key]) as T | undefined;
      } catch {
        return undefined;
      }
    },
    set(value: T): void {
      try {
        localStorage[key] = JSON.stringify(value);
      } catch {}
    },
  };
}
