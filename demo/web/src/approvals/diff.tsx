import { structuredPatch } from "diff";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Files } from "sele";
import { Code } from "../ui/code.tsx";

const MAX_LINES = 400;

export interface FileChange {
  file_path: string;
  content?: string;
  old_string?: string;
  new_string?: string;
  replace_all?: boolean;
}

/** The text before and after a `write_file`, `edit_file` or `delete_file` call. */
function versions(
  current: string,
  { content, old_string, new_string = "", replace_all }: FileChange,
): [string, string] {
  if (old_string === undefined) return [current, content ?? ""];
  if (!current.includes(old_string)) return [old_string, new_string];
  return [current, current[replace_all ? "replaceAll" : "replace"](old_string, () => new_string)];
}

/** What a call would do to a file, against the file as it is now. */
export function Diff({ files, name, input }: { files: Files; name: string; input: FileChange }) {
  const [current, setCurrent] = useState<string>();
  useEffect(() => {
    files.read(input.file_path).then(
      (text) => setCurrent(text.replaceAll("\r\n", "\n")),
      () => setCurrent(""),
    );
  }, [files, input.file_path]);

  const lines = useMemo(() => {
    if (current === undefined) return [];
    // Only the fields that the tool reads, so that a stray one cannot make the diff lie.
    const { file_path, content } = input;
    const change =
      name === "edit_file" ? input : { file_path, content: name === "write_file" ? content : "" };
    const patch = structuredPatch("", "", ...versions(current, change), "", "", {
      context: 2,
      maxEditLength: MAX_LINES,
    });
    return patch?.hunks.flatMap(({ lines }, index) => [
      ...(index ? [" ⋯"] : []),
      ...lines.filter((line) => line[0] !== "\\"),
    ]);
  }, [current, name, input]);

  return (
    <div class="diff">
      <p class="diff-path">{input.file_path}</p>
      {lines ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
        <pre tabIndex={0}>
          {lines.map((line, index) => {
            const Line = line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span";
            return <Line key={index}>{`${line[0]} ${line.slice(1)}`}</Line>;
          })}
        </pre>
      ) : (
        <Code text={JSON.stringify(input, null, 2)} />
      )}
    </div>
  );
}
