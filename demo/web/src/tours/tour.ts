import type { AgentOptions, Strategy, Thread, Tool } from "sele";
import type { SeleChat } from "sele/elements";
import type { Script } from "sele/testing";

/** What sets one agent apart from another on this page. The model and the store are added later. */
export type Options = Omit<AgentOptions, "model" | "store" | "tools"> & { tools?: Tool[] };

export interface TourCard {
  id: string;
  title: string;
  /** The strategy or feature on show. */
  label: string;
  blurb: string;
  load(): Promise<TourContent>;
}

export interface TourApp extends Pick<SeleChat, "tools" | "note"> {
  element: HTMLElement;
  close(): void;
}

export type Tour = TourCard & TourContent;

export interface TourContent {
  /** The tour's file, from which the Code tab copies its `options`, `withRealModel`, `script` and `app`. */
  source: string;
  prompt: string;
  /** What the visitor might try. */
  hint: string;
  /** Files that the thread starts with. */
  files?: Record<string, string> | (() => Record<string, string>);
  options: Options;
  /** The strategy is what this makes of the one that the thread was started with. */
  withStrategy?(chosen: Strategy): Strategy;
  /** An app to show beside the chat. The tour waits for the visitor, who may want to use it first. */
  app?(thread: Thread): TourApp;
  /** Stands in for the model until the visitor picks a real one. */
  script: Script;
  /** Options that differ for a real model, which says more than a script does. */
  withRealModel?: Options;
  /** By tool or checkpoint, and then by field, edits of the kind that the script can read. */
  examples?: Record<string, Record<string, string[]>>;
  /** Guidance that the script knows how to follow. */
  steer?: string;
  /** A message that the script can answer while the thread's jobs wait. */
  aside?: string;
  /** A second prompt, for a new thread. */
  sequel?: string;
  invitesReload?: boolean;
  /** Attachments become files of the thread, for its code to read. */
  readsUploads?: boolean;
}
