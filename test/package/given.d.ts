// What the manual's samples take as given.
declare const model: import("sele").Model;
declare const store: import("sele").Store;
declare const agent: import("sele").Agent;
declare const thread: import("sele").Thread;
declare const apiKey: string;
declare function userIdOf(request: Request): Promise<string | undefined>;
