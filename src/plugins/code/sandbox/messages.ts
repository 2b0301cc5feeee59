// What a sandbox and its host say to each other. All of it is plain data, since it may cross to a worker.

export const CODE_TOOL = "run_code";

/** They bind one script. `Infinity` lifts a limit. */
export interface CodeLimits {
  /** Calls of tools, of `files` and of the app's functions. Default 2,000. */
  maxCalls?: number;
  /** Function calls and jumps, of which a turn of a loop takes two or three. Default 250 million. */
  maxOperations?: number;
  /** Milliseconds of computing. Waiting for a call does not count. Default 15,000. */
  maxTime?: number;
  /** In bytes, from 16 MB to 2 GB. Default 256 MB, and 80 MB on Cloudflare. */
  maxMemory?: number;
  /** Characters logged and returned. Default 200,000. */
  maxOutput?: number;
}

/** The first message to a sandbox. */
export interface Start {
  /** An expression that gives the script as an async function. */
  source: string;
  now: number;
  seed: number;
  tools: string[];
  /** Absent in a script that format 2 stored. That one converts numbers itself, so it needs them as they are written. */
  plainTables?: boolean;
  functions: string[];
  limits: Required<Omit<CodeLimits, "maxMemory">> & CodeLimits;
}

/** Something that the script wants from outside. Requests are numbered from 0, in the order of asking. */
export interface Request {
  id: number;
  kind: "tool" | "function" | "read" | "list";
  /** The name of the tool or function, or the path. */
  name: string;
  input?: unknown;
}

export interface Outcome {
  value?: unknown;
  error?: string;
}

/** Every later message: the outcome of one request, and the time that the script's clock moves to. */
export interface Reply extends Outcome {
  id: number;
  now: number;
}

/** What the script did after one message, until it had to wait. */
export interface Progress {
  requests: Request[];
  logs: string[];
  /** The script's body has ended, with this text. Calls that it did not await may still be open. */
  returned?: string;
  failure?: { message: string; line?: number };
}

export const outOfTime = (maxTime: number): string =>
  `The code ran past its time limit of ${maxTime} ms. Look for an endless loop, or do less at once.`;
