// A todo list that the model keeps for itself.

import type { Plugin, Todo, Tool } from "../kernel/index.ts";
import { object, simpleSchema, string } from "./simple-schema.ts";

/**
 * Adds `write_todos`. The list is `state.todos`, and a summary keeps it in view.
 *
 * @example
 * createAgent({ model, plugins: [todos()] });
 */
export function todos(): Plugin {
  const todo = object({
    task: string,
    status: { type: "string", enum: ["pending", "in_progress", "completed"] },
  });
  const writeTodos: Tool<{ todos: Todo[] }> = {
    name: "write_todos",
    description:
      "Replace your todo list. Use it for work of three or more steps, and update it as you start and finish each.",
    input: simpleSchema(object({ todos: { type: "array", items: todo } })),
    idempotent: true,
    undoable: true,
    sequential: true,
    run({ todos }, { emit }) {
      emit({ type: "todos", todos: todos.map(({ task, status }) => ({ task, status })) });
      return `${todos.filter(({ status }) => status === "completed").length} of ${todos.length} todos completed.`;
    },
  };
  return { name: "todos", tools: [writeTodos] };
}
