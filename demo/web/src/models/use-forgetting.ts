import { useLayoutEffect } from "preact/hooks";
import { keys } from "./saved-settings.ts";

/** Calls `drop` when the visitor has the keys forgotten, in any tab. */
export function useForgetting(drop: () => void): void {
  useLayoutEffect(() => {
    keys.addEventListener("forget", drop);
    return () => keys.removeEventListener("forget", drop);
  }, [drop]);
}
