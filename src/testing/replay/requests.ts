// Holds a replay's requests against those that `recorder()` kept.

import type { Message } from "../../kernel/contracts/model.ts";
import type { Recorded } from "../../kernel/fold/recorded.ts";
import type { SentRequest } from "../request-at.ts";
import { messageText, toolText } from "./describe.ts";
import type { Matcher } from "./matcher.ts";
import type { Recording } from "./recording.ts";

export class Requests {
  readonly #recording: Recording;
  readonly #matcher: Matcher;
  readonly #texts = new WeakMap<Message, string>();

  constructor(recording: Recording, matcher: Matcher) {
    this.#recording = recording;
    this.#matcher = matcher;
  }

  /** A repair is stored with the reply, so the request that got through may be the `repaired` one. */
  async compare(reply: Recorded, got: SentRequest, repaired: () => Promise<SentRequest>): Promise<void> {
    const expected = this.#recording.requestOf(reply);
    if (!expected) return;
    const note = (kind: "system" | "tools" | "messages", was = "nothing", now = "nothing") =>
      was === now || this.#matcher.note(reply.seq, kind, was, now);

    note("system", expected.system, got.system);
    const toolsOf = ({ tools }: SentRequest) => new Map(tools.map((tool) => [tool.name, toolText(tool)]));
    const [was, now] = [toolsOf(expected), toolsOf(got)];
    for (const name of new Set([...was.keys(), ...now.keys()])) note("tools", was.get(name), now.get(name));

    // Any other difference is in the messages too, from then on.
    if (this.#matcher.differences.some(({ kind }) => kind !== "system" && kind !== "tools")) return;
    const differing = this.#firstDiffering(expected, got);
    if (differing && this.#firstDiffering(expected, await repaired())) note("messages", ...differing);
  }

  #firstDiffering(expected: SentRequest, got: SentRequest): [string?, string?] | undefined {
    const [was, now] = [this.#textsOf(expected), this.#textsOf(got)];
    for (let index = 0; index < Math.max(was.length, now.length); index++)
      if (!this.#matcher.isSame(was[index] ?? "", now[index] ?? "")) return [was[index], now[index]];
    return undefined;
  }

  #textsOf({ messages }: SentRequest): string[] {
    for (const message of messages)
      if (!this.#texts.has(message)) this.#texts.set(message, messageText(message));
    // Reasoning comes and goes with the model, so a message that has nothing else is left out.
    return messages.flatMap((message) => this.#texts.get(message) || []);
  }
}
