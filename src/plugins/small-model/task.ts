// What the plugin has learnt of a task. It is kept in memory, and asked again after a pause.

import type { ToolCall } from "../../kernel/index.ts";
import type { Made } from "./log.ts";
import type { Question } from "./question.ts";
import type { Wish } from "./wish.ts";

export interface Task {
  run: object;
  /** The user's words, to which guidance may add. */
  said: string;
  wish?: Wish;
  /** Calls that the model has listed, and whose arguments it writes once those before them have their results. */
  planned: ToolCall[];
  /** A planned change whose rewrite lost lines, so that it is asked for line by line. */
  byLines?: ToolCall;
  /** The model has given the text of a planned change. */
  hasWritten?: boolean;
  /** Calls that are held, because the model has made some of them before. */
  held?: ToolCall[];
  /** Tools that the model went round in circles with. They are not offered again before the next call. */
  avoided: string[];
  /** How often that has happened. */
  circles: number;
  /** The id of the latest failed call that the plan has been set right for. */
  failure?: string;
  /** The id of the latest slip that it was asked about. */
  slip?: string;
  /** The model wants no more calls, so the next request is for its answer. */
  isDone?: boolean;
  /** A question got no usable answer, so no more are asked. */
  usual?: boolean;
  /** The question of the latest request, if it was one. */
  question?: Question;
}

export function avoid(task: Task, calls: readonly Made[]): void {
  task.avoided.push(...calls.map(({ name }) => name));
  task.circles++;
}
