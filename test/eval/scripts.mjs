// The parts of scripted solutions.

export const call = (name, input = {}) => ({ calls: [{ name, input }] });
export const edit = (file_path, old_string, new_string) =>
  call("edit_file", { file_path, old_string, new_string });
export const grep = (pattern) => call("grep", { pattern });
export const read = (file_path) => call("read_file", { file_path });
export const write = (file_path, content) => call("write_file", { file_path, content });
export const sum = (path, term, target) =>
  call("run_code", {
    code: `const sum = parseCsv(await files.read("${path}")).reduce((sum, row) => sum + Number(${term}), 0);
      ${target ? `await files.write("${target}", String(sum))` : "return sum"};`,
  });
export const echo = ({ messages }) =>
  messages
    .flatMap(({ content }) => content.flatMap((part) => (part.type === "tool-result" ? part.content : [])))
    .map((part) => part.text)
    .join(" ");
