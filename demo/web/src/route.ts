import { useEffect, useState } from "preact/hooks";
import type { ThreadRef } from "./thread-ids.ts";

// The route is the URL's hash, so any static host will do, and a reload comes back to the same thread.

export type Route =
  | { view: "home" | "compare" }
  | { view: "manual"; path: string; heading?: string }
  | { view: "thread"; thread: ThreadRef; isNew: boolean };

export const linkTo = ({ id, remote }: ThreadRef): string =>
  `#${new URLSearchParams({ [remote ? "remote" : "thread"]: id })}`;

/** A thread is stored only once it holds something, so until then its link has to say that it is not missing. */
export const linkToNew = (address: ThreadRef): string => `${linkTo(address)}&new`;

export function go(hash: string): void {
  location.hash = hash;
}

function parse(): Route {
  const query = new URLSearchParams(location.hash.slice(1));
  const id = query.get("thread") || query.get("remote");
  if (id) return { view: "thread", thread: { id, remote: query.has("remote") }, isNew: query.has("new") };
  if (query.has("manual"))
    return {
      view: "manual",
      path: query.get("manual") || "docs/get-started.md",
      heading: query.get("at") ?? undefined,
    };
  return { view: query.has("compare") ? "compare" : "home" };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(parse);
  useEffect(() => {
    const update = () => setRoute(parse());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
