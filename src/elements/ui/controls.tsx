/** @jsxImportSource preact */
// The small pieces that both elements are made of.

import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  children: ComponentChildren;
  kind?: "primary" | "quiet" | "pill";
  /** Without it, the button submits its form. */
  onClick?(): unknown;
}

export const Button = ({ children, kind, onClick }: ButtonProps) => (
  <button
    type={onClick ? "button" : "submit"}
    class={`button ${kind ?? ""}`}
    part={kind === "primary" ? "button primary" : "button"}
    onClick={onClick && (() => onClick())}
  >
    {children}
  </button>
);

interface IconButtonProps {
  icon: IconName;
  label: string;
  class?: string;
  /** It gets the focus when a control beside it goes away. */
  takesFocus?: boolean;
  onClick(): unknown;
}

export const IconButton = ({ icon, label, onClick, takesFocus, class: extra = "" }: IconButtonProps) => (
  <button
    type="button"
    data-takes-focus={takesFocus}
    class={`icon-button ${extra}`}
    aria-label={label}
    title={label}
    onClick={() => onClick()}
  >
    <Icon name={icon} />
  </button>
);

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return <IconButton class="copy" icon={copied ? "check" : "copy"} label={label} onClick={copy} />;
}

interface FilePickerProps {
  multiple?: boolean;
  children(open: () => void): ComponentChildren;
  onPick(files: File[]): unknown;
}

export function FilePicker({ multiple, children, onPick }: FilePickerProps) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      {children(() => picker.current?.click())}
      <input
        ref={picker}
        type="file"
        multiple={multiple}
        hidden
        onChange={({ currentTarget }) => {
          onPick([...(currentTarget.files ?? [])]);
          // So that the same file can be picked again.
          currentTarget.value = "";
        }}
      />
    </>
  );
}

interface FoldProps {
  summary: ComponentChildren;
  /** Holds until the reader opens or closes it. */
  open?: boolean;
  /** Without it there is nothing to open. */
  children?: false | (() => ComponentChildren);
}

/** A disclosure whose content is not built until it is open. */
export function Fold({ summary, open = false, children }: FoldProps) {
  const [chosen, setChosen] = useState<boolean>();
  const shown = chosen ?? open;
  if (!children) return <div class="line">{summary}</div>;
  return (
    <>
      <button type="button" class="line" aria-expanded={shown} onClick={() => setChosen(!shown)}>
        {summary}
        <Icon name="chevron" />
      </button>
      {shown && <div class="inside">{children()}</div>}
    </>
  );
}

export type Tone = "good" | "bad" | "active" | "";

export const Tag = ({ tone = "", children }: { tone?: Tone; children: ComponentChildren }) => (
  <span class={`tag ${tone}`}>{children}</span>
);

interface NoticeProps {
  title: string;
  error?: boolean;
  icon?: IconName;
  children?: ComponentChildren;
  /** A button in the corner. */
  corner?: ComponentChildren;
}

export const Notice = ({ title, error, icon, children, corner }: NoticeProps) => (
  <div class={error ? "notice bad" : "notice"} part="notice" role={error ? "alert" : "status"}>
    <Icon name={icon ?? (error ? "warning" : "info")} />
    <div>
      <strong>{title}</strong>
      {children}
    </div>
    {corner}
  </div>
);

/** Has the browser save `content`. Its type says nothing, so that it can never open as a page. */
export function download(name: string, content: Uint8Array | string): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/** Enter submits the field's form. Shift+Enter, and the Enter that ends an input method's word, do not. */
export function submitOnEnter(event: KeyboardEvent): void {
  // Safari has ended the composition by now, and tells of it only by this code.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  (event.target as HTMLTextAreaElement).form?.requestSubmit();
}

export const submitting = (action: () => unknown) => (event: Event) => {
  event.preventDefault();
  action();
};
