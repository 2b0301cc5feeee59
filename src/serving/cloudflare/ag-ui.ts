// AG-UI on Durable Objects. A request names its thread in its body, and brings tools that the object's one agent needs.

import { SeleError } from "../../kernel/base/errors.ts";
import type { Tool } from "../../kernel/contracts/tool.ts";
import type { AgUiInput } from "../../protocols/ag-ui/protocol.ts";
import { frontendTools } from "../../protocols/ag-ui/respond.ts";
import { checkSize, parseObject } from "../http/body.ts";
import { ID, required } from "../http/fields.ts";
import { encodeId } from "../http/protocol.ts";
import type { ObjectState } from "./platform.ts";

/** The action under which a request reaches its thread's object. */
export const AG_UI = "/agui";
/** The key of the declared tools, as JSON. */
export const FRONTEND_TOOLS = "sele-frontend-tools";
/** In characters, which keeps it within the 2 MB of one value. */
const MAX_DECLARED = 500_000;

export const isAgUi = ({ url, method }: Request, basePath = ""): boolean =>
  method === "POST" &&
  `${new URL(url).pathname}/`.replace(/\/+/g, "/") === `/${basePath}/ag-ui/`.replace(/\/+/g, "/");

/** The same request, at its thread's address. */
export function toThread({ url, method, headers }: Request, body: Uint8Array): Request {
  const threadId = required("threadId", parseObject(new TextDecoder().decode(body)).threadId, ID);
  if (threadId === "" || !threadId.isWellFormed())
    throw new SeleError("invalid_input", "threadId must name a thread.");
  const address = new URL(url);
  address.pathname = address.pathname.replace(/ag-ui\/*$/, `threads/${encodeId(threadId)}${AG_UI}`);
  return new Request(address, { method, headers, body: body as BodyInit });
}

/** The tools that a thread's client declared last. They are stored, since a run may go on after an eviction. */
export class FrontendTools {
  readonly #kv: ObjectState["storage"]["kv"];
  #unstored?: string;

  constructor({ storage }: ObjectState) {
    this.#kv = storage.kv;
  }

  readonly tools = (): Tool[] => frontendTools(JSON.parse(this.#unstored ?? this.#stored()));

  declare(tools: AgUiInput["tools"] = []): void {
    const json = JSON.stringify(tools);
    checkSize("A request's tools", json.length, MAX_DECLARED);
    this.#unstored = json;
  }

  /** Is called once the thread runs, so that a request which starts nothing leaves nothing behind. */
  keep(): void {
    if (this.#unstored && this.#unstored !== this.#stored()) this.#kv.put(FRONTEND_TOOLS, this.#unstored);
    this.#unstored = undefined;
  }

  #stored(): string {
    return this.#kv.get<string>(FRONTEND_TOOLS) ?? "[]";
  }
}
