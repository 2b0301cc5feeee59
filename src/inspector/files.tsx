/** @jsxImportSource preact */
// The thread's files, mounts included: a list, and a view of one.

import { useEffect, useMemo, useState } from "preact/hooks";
import { Code, Picture } from "../elements/ui/blocks.tsx";
import { Button, download, FilePicker, IconButton } from "../elements/ui/controls.tsx";
import { fileSize } from "../elements/ui/format.ts";
import { useLoaded } from "../elements/ui/hooks.ts";
import { Icon } from "../elements/ui/icon.tsx";
import { messageOf } from "../kernel/base/errors.ts";
import type { Files } from "../kernel/contracts/files.ts";
import { Paged } from "./paged.tsx";
import type { Subject } from "./subject.ts";

const MAX_SIZE = 32 * 2 ** 20;
const ENCODINGS = "UTF-8 Windows-1252 Windows-1250 Windows-1251 UTF-16LE Shift_JIS GB18030".split(" ");

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** A file whose name is taken gets a number, so that nothing is overwritten. */
async function add(files: Files, picked: File[]): Promise<void> {
  const tooLarge = picked.find(({ size }) => size > MAX_SIZE);
  if (tooLarge)
    throw new Error(`${tooLarge.name} is over ${fileSize(MAX_SIZE)}, the most that one file may hold.`);
  const taken = new Set((await files.list()).map(({ path }) => path));
  for (const file of picked) {
    const name = file.name.normalize().replaceAll("\\", "_");
    let path = `/${name}`;
    for (let copy = 2; taken.has(path); copy++) path = `/${name.replace(/(\.[^.]*)?$/, ` (${copy})$1`)}`;
    taken.add(path);
    await files.write(path, new Uint8Array(await file.arrayBuffer())).catch((error) => {
      throw new Error(`${file.name} was not added. ${messageOf(error)}`);
    });
  }
}

export function FileBrowser({
  thread: { files },
  state,
  exported,
  report,
}: Subject & { report(error: unknown): void }) {
  const [openPath, setOpenPath] = useState<string>();
  const [changes, setChanges] = useState(0);
  // A mounted file changes with no `file` event, but never without a tool's result.
  const revision = state.events.findLast(
    ({ type }) => type === "file" || type === "tool_result" || type === "rewind",
  )?.seq;
  const { value: list, error } = useLoaded(() => files.list(), [files, revision, changes]);
  const change = (work: Promise<void>) => work.catch(report).then(() => setChanges((count) => count + 1));

  const buttonsFor = (path: string) => (
    <>
      <IconButton
        icon="download"
        label={`Download ${nameOf(path)}`}
        onClick={() => files.readBytes(path).then((bytes) => download(nameOf(path), bytes), report)}
      />
      {!exported && (
        <IconButton
          icon="trash"
          label={`Delete ${nameOf(path)}`}
          onClick={() => confirm(`Delete ${path}?`) && change(files.delete(path))}
        />
      )}
    </>
  );

  const open = list?.find(({ path }) => path === openPath);
  if (open) {
    const saveCopy = (text: string) =>
      change(add(files, [new File([text], nameOf(open.path).replace(/(\.[^.]*)?$/, " (UTF-8)$1"))])).then(
        () => setOpenPath(undefined),
      );
    return (
      <section key="one" class="viewer">
        <div class="view-head">
          <IconButton icon="back" label="All files" takesFocus onClick={() => setOpenPath(undefined)} />
          <h2>{open.path}</h2>
          {buttonsFor(open.path)}
        </div>
        <Viewer
          key={`${open.path} ${open.modified}`}
          files={files}
          path={open.path}
          onConvert={exported ? undefined : saveCopy}
        />
      </section>
    );
  }
  return (
    <section key="all">
      {error !== undefined && <p class="aside">{messageOf(error)}</p>}
      {list?.length === 0 && <p class="aside">This thread has no files yet.</p>}
      <Paged class="files" rows={list ?? []}>
        {({ path, size }) => (
          <li key={path}>
            <button type="button" class="line file" onClick={() => setOpenPath(path)}>
              <Icon name="file" />
              <span class="excerpt grow">{path}</span>
              <small class="amount">{fileSize(size)}</small>
            </button>
            {buttonsFor(path)}
          </li>
        )}
      </Paged>
      {!exported && (
        <div class="actions">
          <FilePicker multiple onPick={(picked) => change(add(files, picked))}>
            {(pick) => (
              <Button onClick={pick}>
                <Icon name="upload" /> Add files
              </Button>
            )}
          </FilePicker>
        </div>
      )}
    </section>
  );
}

interface ViewerProps {
  files: Files;
  path: string;
  /** Saves a copy of the file in UTF-8. */
  onConvert?(text: string): void;
}

function Viewer({ files, path, onConvert }: ViewerProps) {
  const { value: bytes, error } = useLoaded(() => files.readBytes(path), [files, path]);
  const blob = useMemo(() => bytes && new Blob([bytes as BlobPart]), [bytes]);
  if (!bytes || !blob) return error !== undefined && <p class="aside">{messageOf(error)}</p>;
  if (/\.(png|jpe?g|gif|webp)$/i.test(path)) return <Picture blob={blob} label={path} size={1600} />;
  return /\.pdf$/i.test(path) ? (
    <Pdf blob={blob} path={path} />
  ) : (
    <Text bytes={bytes} onConvert={onConvert} />
  );
}

/** A model may have written it, so the browser's viewer gets it only when asked. */
function Pdf({ blob, path }: { blob: Blob; path: string }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  if (url) return <iframe src={url} title={path} />;
  if (!navigator.pdfViewerEnabled)
    return <p class="aside">This browser cannot show a PDF in a page. Download it to open it.</p>;
  // The type is ours and not the file's, so a web page that is named like a PDF does not open as one.
  const show = () => setUrl(URL.createObjectURL(new Blob([blob], { type: "application/pdf" })));
  return (
    <div class="actions">
      <Button onClick={show}>Show the PDF</Button>
    </div>
  );
}

function Text({ bytes, onConvert }: { bytes: Uint8Array } & Pick<ViewerProps, "onConvert">) {
  const [encoding, setEncoding] = useState("UTF-8");
  const text = useMemo(() => {
    try {
      return new TextDecoder(encoding, { fatal: true }).decode(bytes);
    } catch {
      return undefined;
    }
  }, [bytes, encoding]);
  const isOther = encoding !== "UTF-8";
  return (
    <>
      {(text === undefined || isOther) && (
        <div class="actions">
          <select aria-label="Encoding" onChange={(event) => setEncoding(event.currentTarget.value)}>
            {ENCODINGS.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          {text !== undefined && onConvert && (
            <Button onClick={() => onConvert(text)}>Save a UTF-8 copy for the agent</Button>
          )}
        </div>
      )}
      {text === undefined ? (
        <p class="aside">This is not a text file in {encoding}. Choose another encoding, or download it.</p>
      ) : (
        <Code text={text} />
      )}
    </>
  );
}
