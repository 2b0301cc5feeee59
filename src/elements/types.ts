// What a page can set on `<sele-chat>`.

import type { Thread } from "../kernel/contracts/thread.ts";
import type { PageCall } from "../page/page-call.ts";
import type { CallItem } from "../timeline/items.ts";
import type { ChatLabels } from "./labels.ts";

/** A message on its way out. */
export interface ChatMessage {
  text: string;
  files: File[];
}

/** Draws a call in place of its card. It is called whenever the call changes, and giving nothing keeps the card. */
export type CallRenderer = (call: CallItem) => Node | string | null | undefined;

export interface SeleChat extends HTMLElement {
  /** A local or a remote thread. */
  thread?: Thread;
  /** Runs the calls of tools that were declared without `run`, as `serveTools` does. */
  tools?: Record<string, ((input: never, call: PageCall) => unknown) | undefined>;
  /** Text from the app that goes with each message, for the model alone. */
  note?: string | (() => string | undefined);
  /** By a tool's name. The nodes go in the page's own tree, so its styles apply to them. */
  renderers?: Record<string, CallRenderer>;
  labels?: ChatLabels;
  /** Values to offer when a call is edited, by the tool's name and then the field's. */
  choices?: Record<string, Record<string, readonly string[]>>;
  /** Sees each new, edited or retried message. It may give another in its place, or `false` to hold it back. */
  beforeSend?: (message: ChatMessage) => ChatMessage | false | Promise<ChatMessage | false>;
  /** For developers: shows tools' own names and results, a strategy's structure, warnings and usage. */
  detailed: boolean;
  /** Shows the conversation, and nothing that changes it. */
  readonly: boolean;
  /** The text in the box. Set `thread` first, since each thread has its own. */
  draft: string;
  /** Sends a message as if it had been typed. Resolves to whether it got in; if not, the chat says why. */
  send(text: string): Promise<boolean>;
}

declare global {
  interface HTMLElementTagNameMap {
    "sele-chat": SeleChat;
  }
}
