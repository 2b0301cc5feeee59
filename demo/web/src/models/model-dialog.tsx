import { useEffect, useRef, useState } from "preact/hooks";
import styles from "../styles/model-dialog.css?inline";
import { adopt } from "../ui/adopt.ts";
import { bytes } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { explain } from "./advice.ts";
import { type Connection, connectTo, type Settings } from "./connection.ts";
import type { Progress } from "./in-tab.ts";
import { DEFAULTS, KINDS, ModelFields } from "./model-fields.tsx";
import {
  type Forms,
  forgetKeys,
  hasSecret,
  recall,
  recallForms,
  rememberForm,
  withoutSecrets,
} from "./saved-settings.ts";
import { useForgetting } from "./use-forgetting.ts";
import { verify } from "./verify.ts";

adopt(styles);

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
  const [kind, setKind] = useState(last.kind);
  const [forms, setForms] = useState<Forms>(() => {
    // A model's file cannot be kept, and what was typed but not used comes before settings that hold no secret.
    const usable = last.kind !== "tab" || last.url || last.file;
    const base = usable ? { [last.kind]: last } : {};
    return hasSecret(last) || last.file ? { ...recallForms(), ...base } : { ...base, ...recallForms() };
  });
  const settings = forms[kind] ?? DEFAULTS[kind];
  const [progress, setProgress] = useState<Progress>();
  const [error, setError] = useState<string>();

  useEffect(() => {
    dialog.current?.showModal();
    return () => attempt.current?.abort();
  }, []);

  function choose(kind: Settings["kind"]) {
    setKind(kind);
    setError(undefined);
  }

  function change(change: Partial<Settings>) {
    const next = { ...settings, ...change };
    // A key that was given for one server must not go to another unasked.
    if (next.url !== settings.url) next.key = undefined;
    rememberForm(next);
    setForms({ ...forms, [kind]: next });
  }

  useForgetting(() => {
    attempt.current?.abort();
    setProgress(undefined);
    setForms(
      Object.fromEntries(
        Object.entries(forms).map(([name, form]) => [name, form.file ? form : withoutSecrets(form)]),
      ),
    );
  });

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
      setError(explain(error));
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
              <ModelFields settings={settings} change={change} />
            </fieldset>
          </div>
        </div>
        {/* The footer is always on screen, so progress and errors go there. */}
        <footer class="actions">
          {progress && <ProgressBar {...progress} />}
          {error && (
            <Notice tone="error" title="That did not work">
              {error}
            </Notice>
          )}
          {hasSecret(current.settings) && (
            <button type="button" class="button" onClick={forgetKeys}>
              Forget the key
            </button>
          )}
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
