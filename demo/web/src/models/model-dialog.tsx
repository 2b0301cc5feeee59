import { useEffect, useRef, useState } from "preact/hooks";
import { bytes, messageOf } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { type Connection, connectTo, type Progress, recall, type Settings, verify } from "./connection.ts";
import { DEFAULTS, KINDS, ModelFields } from "./model-fields.tsx";

interface Props {
  current: Connection;
  onConnect(connection: Connection): void;
  onClose(): void;
}

export function ModelDialog({ current, onConnect, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const attempt = useRef<AbortController | undefined>(undefined);
  const [last] = useState(() =>
    current.settings.kind === "scripted" ? recall().settings : current.settings,
  );
  const [settings, setSettings] = useState(
    last.kind === "tab" && !last.url && !last.file ? DEFAULTS.tab : last,
  );
  const [progress, setProgress] = useState<Progress>();
  const [error, setError] = useState<string>();

  useEffect(() => {
    dialog.current?.showModal();
    return () => attempt.current?.abort();
  }, []);

  function choose(kind: Settings["kind"]) {
    setSettings(kind === last.kind && kind !== "tab" ? last : DEFAULTS[kind]);
    setError(undefined);
  }

  async function submit(event: Event) {
    event.preventDefault();
    attempt.current = new AbortController();
    const { signal } = attempt.current;
    setError(undefined);
    setProgress({ stage: "Connecting" });
    try {
      const onProgress = (progress: Progress) => signal.aborted || setProgress(progress);
      const connection = await connectTo(settings, { signal, onProgress });
      await verify(connection, signal);
      if (signal.aborted) return;
      onConnect(connection);
      dialog.current?.close();
    } catch (error) {
      if (signal.aborted) return;
      setError(messageOf(error));
      setProgress(undefined);
    }
  }

  function cancel() {
    attempt.current?.abort();
    if (progress) setProgress(undefined);
    else dialog.current?.close();
  }

  return (
    <dialog ref={dialog} class="model-dialog" aria-labelledby="model-title" onClose={onClose}>
      <form onSubmit={submit}>
        <header>
          <h2 id="model-title">Choose a model</h2>
          <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
        </header>
        <div class="model-body">
          <fieldset class="kinds" aria-label="Where the model runs" disabled={!!progress}>
            {KINDS.map(({ kind, title, note, icon }) => (
              <label key={kind} class="choice">
                <input
                  type="radio"
                  name="kind"
                  checked={kind === settings.kind}
                  onChange={() => choose(kind)}
                />
                <Icon name={icon} />
                <span>
                  <strong>{title}</strong> <small>{note}</small>
                </span>
              </label>
            ))}
          </fieldset>
          <div class="model-settings">
            <fieldset key={settings.kind} class="fields" aria-label="Settings" disabled={!!progress}>
              <ModelFields settings={settings} change={(change) => setSettings({ ...settings, ...change })} />
            </fieldset>
            {progress && <ProgressBar {...progress} />}
            {error && (
              <Notice tone="error" title="That did not work">
                {error}
              </Notice>
            )}
          </div>
        </div>
        <footer class="actions">
          <button type="button" class="button" onClick={cancel}>
            Cancel
          </button>
          <button type="submit" class="button primary" disabled={!!progress}>
            {settings.kind === "tab" && !settings.file ? "Download and use" : "Use this model"}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

const ProgressBar = ({ stage, loaded = 0, total }: Progress) => (
  <div class="progress">
    <span role="status">{stage}…</span>
    {total ? <span>{`${bytes(loaded)} of ${bytes(total)}`}</span> : null}
    {total ? (
      <progress aria-label={stage} value={loaded} max={total} />
    ) : (
      <progress key="busy" aria-label={stage} />
    )}
  </div>
);
