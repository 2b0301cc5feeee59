// Files, as a user, a tool and a backend see them.

/** Text, or bytes that are kept exactly. */
export type FileContent = string | Uint8Array;

export interface FileInfo {
  /** Absolute, such as `/notes/today.md`. */
  path: string;
  /** In bytes. */
  size: number;
  /** In milliseconds since 1970. */
  modified: number;
}

/** Where files live. Paths arrive normalised, absolute and relative to the backend's own root. */
export interface FileBackend {
  /** Resolves to `undefined` when there is no such file. `version` changes whenever the file does. */
  read(path: string): Promise<{ content: FileContent; version: string } | undefined>;
  /** With `expect`, resolves to false and writes nothing unless the file has that version (`null`: is absent). */
  write(path: string, content: FileContent, expect?: string | null): Promise<boolean>;
  /** Resolves to false when there is no such file. */
  delete(path: string): Promise<boolean>;
  /**
   * Every file under `dir`, which ends in a slash. When `shallow`, a backend may give a subdirectory, as a path
   * that ends in a slash, in place of its contents.
   */
  list(dir: string, shallow?: boolean): Promise<FileInfo[]>;
  /** The view of one owner, for a backend that keeps owners apart. */
  forOwner?(owner: string): FileBackend;
}

/** A thread's files, mounts included. */
export interface Files {
  read(path: string): Promise<string>;
  readBytes(path: string): Promise<Uint8Array>;
  write(path: string, content: FileContent): Promise<void>;
  delete(path: string): Promise<void>;
  /** Every file under `dir` (default `/`), at any depth, sorted by path. */
  list(dir?: string): Promise<FileInfo[]>;
}

/** The files as a tool or a step sees them. */
export interface Workspace extends Files {
  /** Rewrites a text file, trying again if another thread changed it meanwhile. A missing file is `undefined`. */
  update(path: string, change: (text: string | undefined) => string): Promise<void>;
  /** What lies directly in `dir`. A subdirectory's path ends in a slash. */
  children(dir: string): Promise<FileInfo[]>;
  /** A number for what one of the thread's own files holds now. A mounted, missing or unsaved file has none. */
  version(path: string): Promise<number | undefined>;
  /** What a file held at a `version`, however it has changed since. */
  readVersion(version: number): Promise<FileContent>;
}

/** One of the thread's own files, as the journal has it. */
export interface StoredFile extends FileInfo {
  /** The `seq` of the event that wrote it, which names this version for good. */
  seq: number;
  /** The `hash` of its change, if that had one. */
  hash?: string;
}

/** The thread's own files as they are stored now. Read a version with `readVersion`. */
export interface StoredFiles {
  readonly index: ReadonlyMap<string, StoredFile>;
  /** Every directory that has ever held one of them, with its final slash. */
  readonly folders: ReadonlySet<string>;
  /** What the `file` event with this `seq` stored beside the journal. */
  blob(seq: number): Promise<string>;
}

/** A change to one of the thread's own files. Make one with `fileChange`. */
export interface FileChange {
  type: "file";
  path: string;
  size: number;
  deleted?: boolean;
  blob?: string;
  /** Of the content, so that it can be told from other content without being read. */
  hash?: string;
}

/** The tool call or step that a session is for. A command of the app's has none. */
export interface FileUser {
  /** Tells it from the thread's other users. */
  id: unknown;
  /** Waits for a turn that comes after that of `ahead`, unless that one is waiting for this one, or comes to. */
  waitBehind(ahead: FileUser, turn: Promise<unknown>): Promise<void>;
  /** Runs a change to a mount. It rejects if the thread has been deleted, and a deletion waits for it. */
  storeOutside<T>(change: () => Promise<T>): Promise<T>;
}

/** The files as one tool call, step or command sees them. Nobody else sees its changes until they are stored. */
export interface FileSession {
  files: Workspace;
  /** Whether it has changed any of the thread's own files. */
  readonly changed: boolean;
  /** Asked just before the changes are stored, while nothing else can be. Throws if they no longer apply. */
  changes(): Promise<FileChange[]>;
  /** The changes have been stored, or never will be. */
  close(): void;
}
