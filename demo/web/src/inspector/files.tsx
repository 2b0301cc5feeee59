import { useEffect, useRef, useState } from "preact/hooks";
import type { FileInfo, Thread, ThreadState } from "sele";
import { usePage } from "../page.ts";
import { Code } from "../ui/code.tsx";
import { bytes, messageOf } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Markdown } from "../ui/markdown.tsx";

const MAX_UPLOAD = 32 * 2 ** 20;
// Never SVG, which can hold a script.
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

const urlOf = (content: Uint8Array) =>
  URL.createObjectURL(new Blob([content as BufferSource], { type: "application/octet-stream" }));

/** Adds files to the thread. One whose name is taken gets a number, so that nothing is overwritten. */
export async function upload(thread: Thread, files: File[]): Promise<void> {
  const tooLarge = files.find(({ size }) => size > MAX_UPLOAD);
  if (tooLarge) throw new Error(`${tooLarge.name} is over 32 MB, the most that one file may hold.`);
  if (thread.state.status.startsWith("running"))
    throw new Error("Wait until the run ends or pauses, then add the files.");
  for (const file of files) {
    const taken = new Set((await thread.files.list()).map(({ path }) => path));
    const name = file.name.normalize().replaceAll("\\", "_");
    let path = `/${name}`;
    for (let copy = 2; taken.has(path); copy++) path = `/${name.replace(/(\.[^.]*)?$/, ` (${copy})$1`)}`;
    await thread.files.write(path, new Uint8Array(await file.arrayBuffer()));
  }
}

interface Props {
  thread: Thread;
  state: ThreadState;
  path?: string;
  onOpen(path?: string): void;
}

export function FileBrowser({ thread, state, path, onOpen }: Props) {
  const { report } = usePage();
  const picker = useRef<HTMLInputElement>(null);
  const [files, setFiles] = useState<FileInfo[]>();
  // A mounted file changes with no `file` event, but never without a tool's result.
  const revision = state.events.findLast(({ type }) => type === "file" || type === "tool_result")?.seq;
  useEffect(() => void thread.files.list().then(setFiles, report), [thread, revision]);

  async function download(path: string) {
    const href = urlOf(await thread.files.readBytes(path));
    Object.assign(document.createElement("a"), { href, download: nameOf(path) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  }
  const downloadButton = (path: string) => (
    <IconButton
      icon="download"
      label={`Download ${nameOf(path)}`}
      onClick={() => download(path).catch(report)}
    />
  );

  const open = files?.find((file) => file.path === path);
  if (open) {
    return (
      <section class="viewer">
        <div class="viewer-head">
          <IconButton icon="back" label="All files" onClick={() => onOpen()} />
          <h2>{open.path}</h2>
          {downloadButton(open.path)}
        </div>
        <Viewer key={`${open.path} ${open.modified}`} thread={thread} path={open.path} />
      </section>
    );
  }

  const folders = Map.groupBy(files ?? [], ({ path }) => path.slice(0, path.lastIndexOf("/") + 1));
  return (
    <section>
      {files?.length === 0 && <p class="empty">This thread has no files yet.</p>}
      {[...folders]
        .sort(([a], [b]) => a.localeCompare(b))
        .map(([folder, inside]) => (
          <div key={folder} class="folder">
            <h2>{folder}</h2>
            <ul>
              {inside.map(({ path, size }) => (
                <li key={path}>
                  <button type="button" class="file" onClick={() => onOpen(path)}>
                    <Icon name="file" />
                    <span>{nameOf(path)}</span>
                    <small>{bytes(size)}</small>
                  </button>
                  {downloadButton(path)}
                </li>
              ))}
            </ul>
          </div>
        ))}
      <button type="button" class="dropzone" onClick={() => picker.current?.click()}>
        <Icon name="upload" /> Drop files anywhere, or browse
      </button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          upload(thread, [...(currentTarget.files ?? [])]).catch(report);
          currentTarget.value = "";
        }}
      />
    </section>
  );
}

function Viewer({ thread, path }: { thread: Thread; path: string }) {
  const [content, setContent] = useState<{ text?: string; image?: string; problem?: string }>({});
  useEffect(() => {
    const read = IMAGE.test(path)
      ? thread.files.readBytes(path).then((content) => ({ image: urlOf(content) }))
      : thread.files.read(path).then((text) => ({ text }));
    read.then(setContent, (error) =>
      setContent({
        problem:
          error.code === "invalid_input"
            ? "This is not a text file. Download it to open it."
            : messageOf(error),
      }),
    );
  }, [thread, path]);
  const { text, image, problem } = content;
  useEffect(() => () => image && URL.revokeObjectURL(image), [image]);

  if (image) return <img src={image} alt={nameOf(path)} />;
  if (text === undefined) return <p class="empty">{problem}</p>;
  return path.endsWith(".md") && text.length < 30_000 ? (
    <Markdown text={text} />
  ) : (
    <Code text={text} colour={path.endsWith(".json")} />
  );
}
