// The tools that run in the page.

import { useEffect } from "preact/hooks";
import type { Pending } from "../kernel/contracts/result.ts";
import type { Thread } from "../kernel/contracts/thread.ts";
import type { Handler } from "../page/page-call.ts";
import { Problem } from "./problem.ts";
import type { SeleChat } from "./types.ts";
import { own } from "./words.ts";

/** Such a call waits for an answer too, but from a page. */
export const isForPage = ({ needs, name, claimedBy }: Pending, { tools }: SeleChat): boolean =>
  needs === "answer" && Boolean(claimedBy || own(tools, name));

/** A framework gives new functions at each render, so only a change of names starts the serving again. */
export function usePageTools(element: SeleChat, thread: Thread, report: (problem: Problem) => void): void {
  const names = Object.keys(element.tools ?? {}).filter((name) => !element.readonly && element.tools?.[name]);
  useEffect(() => {
    if (!names.length) return undefined;
    const latest =
      (name: string): Handler =>
      (input, call) =>
        element.tools?.[name]?.(input as never, call);
    const serving = import("../page/serve-tools.ts").then(
      ({ serveTools }) => serveTools(thread, Object.fromEntries(names.map((name) => [name, latest(name)]))),
      (error) => report(Problem.from(error)),
    );
    return () => void serving.then((stop) => stop?.());
  }, [thread, names.join()]);
}
