// A script's step that uses files. A rule on a file tool guards the file here too.

import {
  messageOf,
  type Scope,
  type StepContext,
  type ToolContext,
  type Workspace,
} from "../../kernel/index.ts";
import { checkPath } from "../files/paths.ts";

/** What is recorded in place of the step's value, when it has to ask before it reads this file. */
type Asking = { asksFor: string };

/** Takes the step. If it reads a guarded file, a call of `read_file` asks for that, and the step is taken again. */
export async function guardedStep<T extends object>(
  scope: Scope,
  { needsApproval }: ToolContext,
  name: string,
  work: (context: StepContext) => Promise<T>,
): Promise<T | { error: string }> {
  /** For each file that was asked for, the one that was approved. They differ after an edit. */
  const approved = new Map<string, string>();

  async function attempt(context: StepContext): Promise<T | Asking | { error: string }> {
    let asking: Asking | undefined;
    async function toRead(given: string): Promise<string> {
      const file_path = checkPath(given);
      if (approved.has(file_path) || !(await needsApproval("read_file", { file_path })))
        return approved.get(file_path) ?? file_path;
      asking ??= { asksFor: file_path };
      throw new Error(`Reading ${file_path} needs approval.`);
    }
    const value = await work({ ...context, files: guard(context.files, toRead, toChange) }).catch((error) =>
      error?.code === "load_failed" ? Promise.reject(error) : { error: messageOf(error) },
    );
    return asking ?? value;
  }

  async function toChange(given: string, content: unknown): Promise<string> {
    const file_path = checkPath(given);
    const text = typeof content === "string" ? content : "";
    if (
      (await needsApproval("write_file", { file_path, content: text })) ||
      (await needsApproval("edit_file", { file_path, old_string: "", new_string: text })) ||
      (content === undefined && (await needsApproval("delete_file", { file_path })))
    )
      throw new Error(`Changing ${file_path} needs approval. Use files.write or a file tool.`);
    return file_path;
  }

  for (;;) {
    const recorded = await scope.step(approved.size ? `${name} ${approved.size}` : name, attempt);
    if (!("asksFor" in recorded)) return recorded;
    const asked = { file_path: recorded.asksFor };
    const { outcome, text, edited = asked } = await scope.call("read_file", { ...asked, limit: 1 });
    // The tool may fail on a file that a script can read, such as one that is no text.
    if (outcome && outcome !== "failed") return { error: text };
    approved.set(asked.file_path, (edited as typeof asked).file_path);
  }
}

const guard = (
  files: Workspace,
  toRead: (path: string) => Promise<string>,
  toChange: (path: string, content: unknown) => Promise<string>,
): Workspace => ({
  ...files,
  read: async (path) => files.read(await toRead(path)),
  readBytes: async (path) => files.readBytes(await toRead(path)),
  version: async (path) => files.version(await toRead(path)),
  write: async (path, content) => files.write(await toChange(path, content), content),
  update: async (path, change) => files.update(await toChange(await toRead(path), ""), change),
  delete: async (path) => files.delete(await toChange(path, undefined)),
});
