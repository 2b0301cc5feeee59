// The seam to storage.

/** Changes that a store applies together or not at all. */
export interface Batch {
  put?: [key: string, value: string][];
  delete?: string[];
  /** The batch applies only if this key has this value; `undefined` means that it is absent. */
  expect?: [key: string, value: string | undefined];
  /**
   * A hint that a store may ignore. While the writer still has its lock, `expect` holds exactly if this key of `put`
   * is absent. A store whose locks cannot be lost may check that instead, if `put` does have the key.
   */
  unique?: string;
  /** An effect follows that must not be repeated. A store that may lose its latest writes in a power cut must not lose this one. */
  flush?: boolean;
}

/** Tells a slow writer from a dead one: a lock ends with the process that holds it. */
export interface Locks {
  /** Resolves to the release function, or at once to `undefined` when someone else has the lock. */
  acquire(name: string): Promise<(() => void | Promise<void>) | undefined>;
  held(name: string): Promise<boolean>;
}

/** Carries small JSON messages between the processes that share a store. A poster may hear itself. */
export interface Channel {
  /** A `lossy` message, such as a token, may be dropped where sending is costly. A promise says when it has left. */
  post(topic: string, message: unknown, lossy?: boolean): unknown;
  /** Returns the function that stops listening. `onMissed` is for when messages may have been lost. */
  listen(topic: string, listener: (message: unknown) => void, onMissed?: () => void): () => void;
}

/** The seam to storage: ordered ASCII keys with string values. */
export interface Store {
  get(key: string): Promise<string | undefined>;
  /** The entries whose key starts with `prefix` and comes after the key `after`, in key order. */
  list(prefix: string, options?: { after?: string; limit?: number }): Promise<[key: string, value: string][]>;
  /** The only mutation. Resolves to false, having changed nothing, when `expect` fails. */
  write(batch: Batch): Promise<boolean>;
  /** By default, leases that are kept among the store's entries. */
  locks?: Locks;
  /** By default, notes that are kept there too. */
  channel?: Channel;
  /** Only one agent ever uses this store, so it needs neither default. */
  singleProcess?: boolean;
  /**
   * For a host that has an alarm of its own, and calls `agent.wake()` when it rings. It is told when a thread will
   * next have something due, or `undefined` for never, and the agent then sets no timer. A time that has passed
   * means that work is under way, and should be checked on in case its process dies.
   */
  alarm?(time: number | undefined, thread: { threadId: string; owner?: string }): void | Promise<void>;
  /** The clock for events, waits and expiry, in place of `Date.now`. With an `alarm`, a test can skip time. */
  now?(): number;
  /** Whether `agent.wake()` resumes any run of this thread whose process died, as on a server, where no user would. */
  recovers?(thread: { threadId: string; owner?: string }): boolean;
  /** Called last by `agent.erase`, for what the store holds of an owner besides its entries, such as leases. */
  erase?(owner: string): Promise<void>;
}
