// The routes. Each opens its thread from the snapshot, unless it is asked for the whole past.

import { SeleError } from "../../kernel/base/errors.ts";
import type { Agent } from "../../kernel/contracts/agent.ts";
import type { Address } from "../../kernel/contracts/events.ts";
import type { Input } from "../../kernel/contracts/parts.ts";
import type { Deadline, Thread } from "../../kernel/contracts/thread.ts";
import type { Caller } from "./authorize.ts";
import { readBytes, readJson } from "./body.ts";
import { refuseJobNotice } from "./claims.ts";
import { abort, type LaunchOptions, resume, rewind, run, steer } from "./commands.ts";
import { json, publicView } from "./errors.ts";
import { type EventStream, openEventStream } from "./event-stream.ts";
import {
  countIn,
  either,
  type Fields,
  ID,
  NUMBER,
  oneOf,
  optional,
  required,
  SEQ,
  TEXT,
  textUpTo,
} from "./fields.ts";
import { type ExportOptions, exportOut, type ImportOptions, importIn } from "./moving.ts";
import { seqOf } from "./past.ts";
import type { Permit } from "./permit.ts";
import { decodeId, openRunIn, type Status } from "./protocol.ts";
import { untilQuiet } from "./quiet.ts";

export interface RouteOptions extends LaunchOptions, ImportOptions, ExportOptions {
  /** What comes before `/threads` in the path, such as `/api/agent`. */
  basePath?: string;
}

/** What a host adds to the routes. */
interface HostRoutes {
  /** The request is from the server's own code, which may signal, import and raise limits. */
  trusted?: boolean;
  /** Is checked while a stream is sent. The server's own code needs none. */
  permit?: Permit;
  deadline?: Deadline;
  onStream?(stream: EventStream): void;
  /** Offers the reader of a stream a WebSocket to go on with. */
  offerSocket?(stream: EventStream, address: Required<Address>): void;
}

export const ROUTE_OPTIONS = [
  "basePath",
  "maxBodyBytes",
  "allowImport",
  "allowInspection",
  "maxImportBytes",
  "allowSignals",
] as const;

const noRoute = ({ method }: Request) =>
  new SeleError(
    "route_not_found",
    `There is no such ${method} route. Check the URL against the handler's basePath.`,
  );

/** Splits `<basePath>/threads/<id>/<action>`. */
export function parsePath(request: Request, basePath = ""): { threadId?: string; action: string } {
  const { pathname } = new URL(request.url);
  const base = `/${basePath}/`.replace(/\/+/g, "/");
  const match =
    pathname.startsWith(base) && /^threads(?:\/([^/]+)(\/\w+)?)?\/?$/.exec(pathname.slice(base.length));
  if (!match) throw noRoute(request);
  try {
    return { threadId: match[1] && decodeId(match[1]), action: match[2] ?? "/" };
  } catch {
    throw new SeleError("invalid_input", "The thread's id must be URL-encoded UTF-8.");
  }
}

/** Serves one request of a caller who is already known. */
export async function respond(
  agent: Agent,
  request: Request,
  caller: Caller,
  options: RouteOptions & HostRoutes,
): Promise<Response> {
  const { threadId, action } = parsePath(request, options.basePath);
  const query = new URL(request.url).searchParams;
  const body = () => readJson(request, options.maxBodyBytes);

  if (threadId === undefined) {
    if (request.method !== "GET") throw noRoute(request);
    const limit = Math.min(Number(query.get("limit") ?? 100), 1000);
    return json(
      await agent.threads({
        owner: caller.owner,
        cursor: optional("cursor", query.get("cursor"), ID),
        limit,
        order: optional("order", query.get("order"), oneOf("id", "recent")),
      }),
    );
  }

  const { trusted, deadline, allowSignals = false } = options;
  const user = { ...caller, deadline, roles: caller.roles ?? (trusted ? undefined : []) };
  const open = (turns: number) => agent.thread(threadId, { ...user, turns });
  const thread = open(0);
  /** A body with words for the model. */
  async function message(): Promise<Fields> {
    const fields = await body();
    if (!trusted) for (const words of [fields.input, fields.text, fields.note]) refuseJobNotice(words);
    return fields;
  }
  /** For a change after which the thread may start work by itself. */
  const stirring = (change: Promise<void>) =>
    done(change.then(() => options.waitUntil?.(untilQuiet(thread))));

  switch (`${request.method} ${action}`) {
    case "GET /": {
      const whole = await open(countIn(query, "turns") ?? Infinity).load();
      const { events: _, ...state } = whole;
      return json({ ...publicView(state), seq: seqOf(whole) });
    }
    case "GET /status": {
      const state = await thread.load();
      const runId = openRunIn(state.events)?.runId;
      return json({ status: state.status, seq: seqOf(state), runId } satisfies Status);
    }
    case "GET /events": {
      const stream = await openEventStream(open, request, options.permit);
      if (query.get("socket") === "true") options.offerSocket?.(stream, { owner: caller.owner, threadId });
      options.onStream?.(stream);
      return stream.toResponse();
    }
    case "POST /run":
      return run(thread, await message(), options);
    case "POST /resume":
      return resume(open, await body(), options);
    case "POST /steer":
      return done(steer(open, await message()));
    case "POST /abort":
      return stirring(abort(thread, await body()));
    case "POST /send": {
      const { input, id, at, note } = await message();
      return stirring(
        thread.send(input as Input, {
          id: optional("id", id, ID),
          at: optional("at", at, NUMBER),
          note: optional("note", note, TEXT),
        }),
      );
    }
    case "POST /signal": {
      if (!allowSignals && !trusted)
        throw new SeleError("forbidden", "This server takes no signals from clients.");
      const { name, data, id } = await body();
      return stirring(thread.signal(required("name", name, ID), data, { id: optional("id", id, ID) }));
    }
    case "POST /claim": {
      const { id, by, lease } = await body();
      const asked = { by: required("by", by, ID), lease: optional("lease", lease, NUMBER) };
      const claim = await thread.claim(required("id", id, ID), asked);
      options.waitUntil?.(untilQuiet(thread));
      return json({ claim });
    }
    case "POST /cancel":
      return stirring(thread.cancel(required("id", (await body()).id, ID)));
    case "POST /rewind":
      return stirring(rewind(open, await body()));
    case "POST /update": {
      const changes = await body();
      return done(thread.update({ ...changes, title: optional("title", changes.title, ID) }));
    }
    case "POST /fork": {
      const { at, id } = await body();
      const fork = await thread.fork({ at: optional("at", at, either(SEQ, ID)), id: optional("id", id, ID) });
      return json({ id: fork.id }, 201);
    }
    case "GET /export":
      return exportOut(
        thread,
        optional("parts", query.get("parts"), oneOf("true", "false")) === "true",
        caller,
        options,
      );
    case "POST /import":
      await agent.import(await importIn(request, caller, options), { ...user, id: threadId, turns: 0 });
      return json({ id: threadId }, 201);
    case "DELETE /":
      return done(thread.delete());
    case "GET /files":
      return json({
        files: await thread.files.list(optional("dir", query.get("dir"), PATH, "invalid_path")),
      });
    case "GET /file":
      return download(thread, query);
    case "PUT /file": {
      const bytes = await readBytes(request, options.maxBodyBytes);
      const content = isText(query) ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes) : bytes;
      return done(thread.files.write(pathIn(query), content));
    }
    case "DELETE /file":
      return done(thread.files.delete(pathIn(query)));
    default:
      throw noRoute(request);
  }
}

async function done(work: Promise<void>): Promise<Response> {
  await work;
  return new Response(null, { status: 204 });
}

const isText = (query: URLSearchParams) => optional("as", query.get("as"), oneOf("text")) === "text";

const PATH = textUpTo(4096);

function pathIn(query: URLSearchParams): string {
  const path = optional("path", query.get("path"), PATH, "invalid_path");
  if (path === undefined) throw new SeleError("invalid_input", "Name the file, as in ?path=/notes.md.");
  return path;
}

/** A model wrote this file, so a browser must never show it as a page of the server's origin. */
async function download({ files }: Thread, query: URLSearchParams): Promise<Response> {
  const path = pathIn(query);
  const content = await (isText(query) ? files.read(path) : files.readBytes(path));
  const name = encodeURIComponent(path.slice(path.lastIndexOf("/") + 1)).replace(
    /['()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  return new Response(content as BodyInit, {
    headers: {
      "content-type": "application/octet-stream",
      "content-disposition": `attachment; filename*=UTF-8''${name}`,
      "content-security-policy": "sandbox; default-src 'none'",
      "x-content-type-options": "nosniff",
      "cache-control": "no-store",
    },
  });
}
