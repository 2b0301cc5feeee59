// Runs in every runtime, from the packed package: reads, searches and adds up the files that it is given.
import { createAgent, textOf } from "sele";
import { codeTool } from "sele/code";
import { documents } from "sele/documents";
import { scriptedModel } from "sele/testing";

/** `files` has each file's base64 by its name. Gives what a scripted model is told by each of its calls. */
export async function work({ files, calls }) {
  const model = scriptedModel([{ calls: calls.map(([name, input]) => ({ name, input })) }, "Done."]);
  model.accepts = (type) => type.startsWith("text/");
  const thread = createAgent({ model, tools: [codeTool()], plugins: [documents()] }).thread("t");
  for (const [name, data] of Object.entries(files))
    await thread.files.write(
      name,
      Uint8Array.from(atob(data), (character) => character.charCodeAt(0)),
    );
  await thread.run("Go.");
  return model.requests[1].messages.at(-1).content.map(({ content }) => textOf(content));
}
