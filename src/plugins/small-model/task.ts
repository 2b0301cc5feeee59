// One task of a scope, and the form in which the work on it is written.

import type { JsonSchema, ModelCall, ModelRequest, ToolCall } from "../../kernel/index.ts";
import type { Done, Line, LogOptions } from "./log.ts";

export type Json = Record<string, unknown>;

/** What the request wants of the files. */
export type Wish = "neither" | "create" | "edit" | "delete";

/** It is kept in memory, so after a pause the work starts again, from what the history shows. */
export interface Task {
  /** The latest model call, and the request that it would make without questions. */
  call: ModelCall;
  request: ModelRequest;
  /** The calls that have their results, oldest first. */
  done: Done[];
  wish?: Wish;
  /** The model gave two answers on whether a file is to change, so none does. */
  isUnsure?: boolean;
  /** The latest calls that were taken for repeats, and did not run. */
  dropped?: ToolCall[];
  /** The tools that only look things up, as the model has sorted them. */
  lookUps?: string[];
}

/** A request without tools, whose reply a server can hold to a schema. */
export interface Question<Meant = unknown> {
  system: string;
  /** With this, the log of the conversation comes before the lines. */
  log?: LogOptions;
  lines: Line[];
  output: JsonSchema;
  /** Gives `undefined` for an answer of no use. A server may ignore the schema, so it can be any object. */
  read(answer: Json): Meant | undefined;
}

/**
 * The work is a generator. It yields a question, and goes on with what the answer means. After an answer it may yield
 * calls, which become the model's reply, and then it goes on when they have their results.
 */
export type Work<Result = void> = Generator<Question | ToolCall[], Result>;

export function* ask<Meant>(question: Question<Meant>): Work<Meant> {
  return yield question;
}

export function* make(calls: ToolCall[]): Work {
  if (calls.length) yield calls;
}
