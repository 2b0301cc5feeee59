// One attempt at a reply, under an output guard. Each piece is checked once, and what came of it is both shown and stored.

import type { Delta, Part, Reply, ToolCall, ToolSpec } from "../../kernel/index.ts";
import { type Check, checkFile, checkLeaves } from "./content.ts";
import { Pieces } from "./pieces.ts";

const KINDS = ["reasoning", "text"] as const;
type Kind = (typeof KINDS)[number];

/** In a provider's data: the fields that only it can read, and values that are sealed. */
const OPAQUE_FIELD = /^(issuer|type|id)$|_id$|signature|encrypted/i;
const SEALED = /^[\w+/=-]{100,}$/;

const textIn = (content: readonly Part[], kind: Kind): string =>
  content.map((part) => (part.type === kind ? part.text : "")).join("");

export class GuardedReply {
  readonly #check: Check;
  readonly #ends?: RegExp;
  readonly #tools: readonly ToolSpec[];
  readonly #show: (delta: Delta) => void;
  /** What came of each piece, for when the reply repeats what was streamed. */
  readonly #known = new Map<string, string>();
  #pieces: Record<Kind, Pieces>;
  #shown = { reasoning: "", text: "" };
  #lastCall?: string;
  /** Pieces are checked and shown in order. After a block this stays rejected, so nothing more is. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    check: Check,
    ends: RegExp | undefined,
    tools: readonly ToolSpec[],
    show: (delta: Delta) => void,
  ) {
    this.#check = check;
    this.#ends = ends;
    this.#tools = tools;
    this.#show = show;
    this.#pieces = this.#newPieces();
  }

  hear(delta: Delta): void {
    if (delta.type === "reset") this.#reset();
    else if (delta.type === "tool-input") this.#announce(delta);
    else if (delta.text) {
      if (delta.type === "text" && this.#ends) this.#close("reasoning");
      for (const piece of this.#pieces[delta.type].add(delta.text)) this.#pass(delta.type, piece);
    }
  }

  /** The reply to store. */
  async finish(reply: Reply): Promise<Reply> {
    const refusal = reply.refusal && (await this.#check(reply.refusal));
    if (reply.stop === "refusal") return { ...reply, content: [], refusal };
    await this.#catchUp(reply.content);

    let content = await Promise.all(reply.content.map((part) => this.#checkPart(part)));
    for (const kind of KINDS) content = withText(content, kind, this.#shown[kind]);
    const changed =
      content.length !== reply.content.length || content.some((part, at) => part !== reply.content[at]);
    if (changed || (await this.#objectsToProviderData(content))) content = await this.#withoutCopies(content);

    const calls = content.filter((part) => part.type === "tool-call");
    for (const [index, { id, name, input }] of calls.entries())
      this.#show({ type: "tool-input", id, index, name, text: JSON.stringify(input ?? {}) });
    return { ...reply, content, refusal };
  }

  /** Checks and shows what the reply has beyond what was streamed, or all of it anew if the two differ. */
  async #catchUp(content: readonly Part[]): Promise<void> {
    const differs = KINDS.some((kind) => !textIn(content, kind).startsWith(this.#pieces[kind].heard));
    if (differs) this.#reset();
    for (const kind of KINDS) {
      const pieces = this.#pieces[kind];
      const rest = pieces.add(textIn(content, kind).slice(pieces.heard.length));
      for (const piece of [...rest, pieces.close()]) this.#pass(kind, piece, differs);
    }
    await this.#queue;
  }

  /** Arguments are held back until they are whole, but a page can show that the call is coming. */
  #announce({ name, id, index }: Delta & { type: "tool-input" }): void {
    const call = `${index} ${id} ${name}`;
    if (call === this.#lastCall || !this.#tools.some((tool) => tool.name === name)) return;
    this.#lastCall = call;
    if (this.#ends) this.#close("reasoning");
    if (this.#ends && /[.!?:]$/.test(this.#pieces.text.open)) this.#close("text");
    this.#inTurn(() => this.#show({ type: "tool-input", name, id, index, text: "" }));
  }

  async #checkPart(part: Part): Promise<Part> {
    if (part.type === "file") return checkFile(part, this.#check);
    if (part.type !== "tool-call") return part;
    const tool = this.#tools.find(({ name }) => name === part.name);
    const call: ToolCall = {
      ...part,
      name: tool?.name ?? (await this.#check(part.name)),
      input: await checkLeaves(part.input, this.#check, { fields: new Set(fieldsIn(tool?.input)) }),
    };
    return call.name === part.name && call.input === part.input ? part : call;
  }

  /** Citations, searches and copies of the reasoning lie in the data that parts carry for their provider. */
  async #objectsToProviderData(content: readonly Part[]): Promise<boolean> {
    for (const text of content.flatMap(({ provider }) => readableIn(provider))) {
      const pieces = new Pieces(this.#ends);
      for (const piece of [...pieces.add(text), pieces.close()])
        if ((await this.#checkPiece(piece, true)) !== piece) return true;
    }
    return false;
  }

  /** That data cannot be edited, and a signature would be refused once the reply has changed, so it is left out. */
  async #withoutCopies(content: readonly Part[]): Promise<Part[]> {
    const kept: Part[] = [];
    for (const part of content) {
      if (part.type === "provider" || (part.type === "reasoning" && !part.text)) continue;
      // Some providers refuse a call that comes back without its own data.
      const keepsIt = part.type === "tool-call" && !(await this.#objectsToProviderData([part]));
      kept.push(keepsIt ? part : { ...part, provider: undefined });
    }
    return kept;
  }

  async #checkPiece(piece: string, isRepeat: boolean): Promise<string> {
    const checked = (isRepeat ? this.#known.get(piece) : undefined) ?? (await this.#check(piece));
    this.#known.set(piece, checked);
    return checked;
  }

  #pass(kind: Kind, piece: string, isRepeat = false): void {
    if (!piece) return;
    this.#inTurn(async () => {
      const text = await this.#checkPiece(piece, isRepeat);
      this.#shown[kind] += text;
      if (text) this.#show({ type: kind, text });
    });
  }

  #close(kind: Kind): void {
    this.#pass(kind, this.#pieces[kind].close());
  }

  #reset(): void {
    this.#pieces = this.#newPieces();
    this.#lastCall = undefined;
    // A block of what is withdrawn is withdrawn with it.
    this.#queue = this.#queue.catch(() => {});
    this.#inTurn(() => {
      this.#shown = { reasoning: "", text: "" };
      this.#show({ type: "reset" });
    });
  }

  #newPieces(): Record<Kind, Pieces> {
    return { reasoning: new Pieces(this.#ends), text: new Pieces(this.#ends) };
  }

  #inTurn(work: () => unknown): void {
    this.#queue = this.#queue.then(work);
    // `finish` reports the failure, if the attempt gets that far.
    this.#queue.catch(() => {});
  }
}

/** A piece may span parts, so a text that has changed takes the place of the first of its kind, and the others go. */
function withText(content: Part[], kind: Kind, text: string): Part[] {
  if (text === textIn(content, kind)) return content;
  const first = content.findIndex(({ type }) => type === kind);
  return content.flatMap((part, at) =>
    at === first ? { type: kind, text } : part.type === kind ? [] : part,
  );
}

/** The names of the properties in a JSON Schema, at any depth. */
function fieldsIn(schema: unknown): string[] {
  if (!schema || typeof schema !== "object") return [];
  const { properties } = schema as { properties?: object };
  return [...Object.keys(properties ?? {}), ...Object.values(schema).flatMap(fieldsIn)];
}

function readableIn(data: unknown): string[] {
  if (typeof data === "string") return SEALED.test(data) ? [] : [data];
  if (!data || typeof data !== "object") return [];
  return Object.entries(data).flatMap(([field, value]) =>
    OPAQUE_FIELD.test(field) ? [] : readableIn(value),
  );
}
