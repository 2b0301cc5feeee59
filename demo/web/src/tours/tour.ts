import type { AgentOptions } from "sele";
import type { Script } from "sele/testing";

/** What sets one agent apart from another on this page. The model and the store are added later. */
export interface Setup {
  options: Omit<AgentOptions, "model" | "store">;
  /** How `options.strategy` was made, for the code panel. */
  strategyCode?: string;
}

export interface Tour extends Setup {
  id: string;
  title: string;
  /** The strategy or feature on show. */
  label: string;
  blurb: string;
  prompt: string;
  /** What the visitor might try. */
  hint: string;
  /** Files that the thread starts with. */
  files?: Record<string, string>;
  /** Stands in for the model until the visitor picks a real one. */
  script: Script;
  /** Options that differ for a real model, which says more than a script does. */
  withRealModel?: Setup["options"];
  /** Guidance that the script knows how to follow. */
  steer?: string;
  /** A second prompt, for a new thread. */
  sequel?: string;
  invitesReload?: boolean;
}
