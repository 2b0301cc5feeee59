import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Connection } from "./models/connection.ts";

/** What every view may need of the page around it. */
export interface Page {
  connection: Connection;
  /** Whether the Worker answered when it was last asked for its threads. */
  worker?: "up" | "down";
  setWorker(state?: "up" | "down"): void;
  chooseModel(): void;
  refreshThreads(): void;
  /** Shows an error that has no better place. */
  report(error: unknown): void;
}

export const PageContext = createContext<Page | undefined>(undefined);

export const usePage = () => useContext(PageContext) as Page;
