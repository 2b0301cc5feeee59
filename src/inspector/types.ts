// What a page can set on `<sele-inspector>`.

import type { Thread, ThreadExport } from "../kernel/contracts/thread.ts";

export interface SeleInspector extends HTMLElement {
  /** A local or a remote thread. */
  thread?: Thread;
  /** An export to show in place of the thread: the object, its JSON or a file. Dropping one sets it, and fires `open`. */
  exported?: ThreadExport | string | Blob;
  /** The names of more tabs, each of which shows the slot with its name. */
  tabs?: readonly string[];
  /** The name of the open tab. The element fires `tabchange` when a person picks another. */
  tab?: string;
}

declare global {
  interface HTMLElementTagNameMap {
    "sele-inspector": SeleInspector;
  }
}
