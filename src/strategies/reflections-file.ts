// Reflexion's lessons, kept in a file.

import type { Scope, SeleError } from "../kernel/index.ts";

// The file is a Markdown list, which a person may edit and give headings.
const reflectionsIn = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim().replace(/^(#+ .*|[-*]( +|$))/, ""))
    .filter(Boolean);

export const readReflections = (scope: Scope, path: string): Promise<string[]> =>
  scope.step("read-reflections", ({ files }) =>
    files.read(path).then(reflectionsIn, (error: SeleError) => {
      if (error.code === "file_not_found") return [];
      throw error;
    }),
  );

export function keepReflection(scope: Scope, path: string, reflection: string): Promise<void> {
  const line = reflection.trim().replace(/\s+/g, " ");
  // Adding a line only once makes the step safe to repeat.
  const add = (text = "") =>
    reflectionsIn(text).includes(line) ? text : `${text}${/[^\n]$/.test(text) ? "\n" : ""}- ${line}\n`;
  return scope.step("keep-reflection", ({ files }) => files.update(path, add));
}
