import { createAgent, type Model } from "sele";

export type Call = [name: string, input: object];
type Options = Omit<Parameters<typeof createAgent>[0], "model">;

export const textOf = (parts) => parts.map((part) => part.text ?? "").join("");

/** A scripted model: it makes the calls that a user message lists as JSON, then answers with their results as JSON. */
export const relay: Model = {
  id: "scripted-relay",
  async generate({ messages }) {
    const last = messages.at(-1).content;
    const results = last.filter((part) => part.type === "tool-result");
    if (results.length) {
      const shown = results.map(({ content, isError }) =>
        content[0]?.type === "file" ? content : (isError ? "ERROR " : "") + textOf(content),
      );
      return { content: [{ type: "text", text: JSON.stringify(shown) }], stop: "end" };
    }
    const calls: Call[] = JSON.parse(textOf(last));
    return {
      content: calls.map(([name, input], index) => ({ type: "tool-call", id: `c${index}`, name, input })),
      stop: "end",
    };
  },
};

/** A thread whose tools a test calls directly. It needs no test runner, so it works in a browser and on Deno too. */
export function openDesk(options: Options = {}, id = "desk", owner?: string) {
  const agent = createAgent({ model: relay, ...options });
  const thread = agent.thread(id, { owner });
  const turn = async (...calls: Call[]) => JSON.parse((await thread.run(JSON.stringify(calls))).text);
  return {
    agent,
    thread,
    files: thread.files,
    /** Several calls in one reply of the model. */
    turn,
    call: async (name: string, input: object = {}) => (await turn([name, input]))[0],
    async fill(files: Record<string, string | Uint8Array>) {
      for (const [path, content] of Object.entries(files)) await thread.files.write(path, content);
    },
  };
}

export type Desk = ReturnType<typeof openDesk>;

export const codeOf = (work: Promise<unknown>) =>
  work.then(
    () => "no error",
    (error) => error.code,
  );

export const edit = (
  file_path: string,
  old_string: string,
  new_string: string,
  replace_all = false,
): Call => ["edit_file", { file_path, old_string, new_string, replace_all }];
