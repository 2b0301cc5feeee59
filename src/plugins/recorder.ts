// Keeps each request in the journal, in little space. A message of the conversation is kept as its index there.
// Anything else is a part, which is named by its hash and stored once in a thread. `requestAt` reads this back.

import type { Message, Plugin } from "../kernel/index.ts";

type RecordedRequest = ReturnType<NonNullable<Plugin["record"]>>;
type Piece = RecordedRequest["messages"][number];

/** A longer list of pieces has its start stored as a part, so that the next request can name that. */
const MAX_PIECES = 8;

/**
 * Keeps each request exactly as its adapter got it, for `requestAt`, `replay` and the inspector.
 * A prompt may hold what `context` gave, so the handlers keep the record from their clients.
 *
 * @example
 * createAgent({ model, tools, plugins: [recorder()] });
 */
export function recorder(): Plugin {
  const ids = new WeakMap<object, string>();
  function idOf(value: object | string): string {
    if (typeof value === "string") return hash(JSON.stringify(value));
    if (!ids.has(value)) ids.set(value, hash(JSON.stringify(value)));
    return ids.get(value) as string;
  }

  function piecesOf(
    messages: readonly Message[],
    history: readonly Message[],
    keep: (part: object) => string,
  ) {
    const pieces: Piece[] = [];
    // A copy of a message is found by what it holds.
    let indexes: Map<string, number> | undefined;
    let next = 0;
    for (const message of messages) {
      let index: number | undefined = next;
      if (!history[next] || (history[next] !== message && idOf(history[next] as Message) !== idOf(message))) {
        indexes ??= new Map(history.map((each, place) => [idOf(each), place]));
        index = indexes.get(idOf(message));
      }
      if (index === undefined) {
        pieces.push(keep(message));
        continue;
      }
      next = index + 1;
      const last = pieces.at(-1);
      if (Array.isArray(last) && last[1] === index) last[1] = next;
      else pieces.push([index, next]);
    }
    while (pieces.length > MAX_PIECES) pieces.unshift(keep(pieces.splice(0, MAX_PIECES)));
    return pieces;
  }

  return {
    name: "recorder",
    record({ system, tools, output, messages }, { history }, isStored) {
      let parts: RecordedRequest["parts"];
      function keep(part: object | string): string {
        const id = idOf(part);
        if (!isStored(id)) parts = Object.assign(parts ?? {}, { [id]: part });
        return id;
      }
      return {
        at: history.seq,
        system: keep(system),
        tools: keep(tools),
        output: output && keep(output),
        messages: piecesOf(messages, history.messages, keep),
        parts,
      };
    },
  };
}

/** 64 bits, since two parts with one name would give a wrong request. `crypto.subtle` is missing on plain HTTP. */
function hash(text: string): string {
  let [a, b] = [0x811c9dc5, text.length];
  for (let index = 0; index < text.length; index++) {
    a = Math.imul(a ^ text.charCodeAt(index), 0x9e3779b1);
    a ^= a >>> 15;
    b = Math.imul(b ^ a, 0x85ebca6b);
    b ^= b >>> 13;
  }
  return [a, b].map((half) => (half >>> 0).toString(36).padStart(7, "0")).join("");
}
