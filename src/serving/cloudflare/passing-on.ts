// How the Worker tells an object whose request it has let through.

import type { Caller } from "../http/authorize.ts";

/** Who is asking. A `trusted` caller is the Worker's own code, and a client has the `url` that it asked the Worker for. */
export type Asker = Omit<Caller, "context"> & { trusted?: boolean; url?: string };

/** A client's request without its body, to ask `authorize` again. A socket can keep it while its object hibernates. */
export interface Credentials {
  url: string;
  method: string;
  headers: [string, string][];
}

const OWNER = "sele-owner";
const RIGHTS = "sele-rights";
/**
 * During a deploy, a Worker of an earlier release may pass on a rights header that a client wrote. It uses another
 * host, so the header counts only on this one.
 */
const ORIGIN = "https://caller";

export function requestFrom(
  { owner, actor, roles, trusted, url }: Asker,
  request: Request,
  body?: BodyInit | null,
): Request {
  const { pathname, search } = new URL(request.url);
  const headers = new Headers(request.headers);
  headers.set(OWNER, encodeURIComponent(owner));
  headers.set(RIGHTS, encodeURIComponent(JSON.stringify({ actor, roles, trusted, url })));
  return new Request(ORIGIN + pathname + search, { method: request.method, headers, body });
}

export function askerOf({ url, headers }: Request): Asker {
  const read = (name: string) => decodeURIComponent(headers.get(name) as string);
  return { ...(url.startsWith(`${ORIGIN}/`) && JSON.parse(read(RIGHTS))), owner: read(OWNER) };
}

export const credentialsOf = ({ method, headers }: Request, url: string): Credentials => ({
  url,
  method,
  headers: [...headers].filter(([name]) => name !== OWNER && name !== RIGHTS),
});
