/** @jsxImportSource preact */
// The box to write in. What is in it stays there until the thread has stored it, so a message is never lost.

import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { randomId } from "../../kernel/base/ids.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import { openQuestion } from "../commands.ts";
import { useChat } from "../context.ts";
import { type MessageDraft, messageDraft } from "../drafts.ts";
import { FilePicker, IconButton, submitOnEnter, submitting } from "../ui/controls.tsx";
import { fileSize } from "../ui/format.ts";
import { isRunning, useOnce } from "../ui/hooks.ts";
import { Icon } from "../ui/icon.tsx";

interface Props {
  state: ThreadState;
  files: File[];
  onAttach(added: File[]): void;
  onFiles(change: (files: File[]) => File[]): void;
}

const hasArrived = ({ events }: ThreadState, id: string): boolean =>
  events.some(
    (event) =>
      (event.type === "run_start" && event.runId === id) || (event.type === "inbox" && event.id === id),
  );

export function Composer({ state, files, onAttach, onFiles }: Props) {
  const { t, thread, commands, locale } = useChat();
  const box = useRef<HTMLTextAreaElement>(null);
  const [, render] = useState({});
  const draft = messageDraft(thread.id);
  const { text, id } = draft.read();
  const running = isRunning(state);
  const isOpen = running || state.status === "paused" || state.status === "interrupted";
  const canSend = Boolean(text.trim() || files.length) && state.connection?.reachable !== false;

  function change(next: MessageDraft) {
    draft.keep(next);
    render({});
  }

  const [send, sending] = useOnce(async () => {
    const sent = { text: draft.read().text, id: draft.read().id ?? randomId() };
    change(sent);
    if (!(await commands.send({ text: sent.text.trim(), files }, sent.id))) return;
    const typed = draft.read().text;
    change({ text: typed.startsWith(sent.text) ? typed.slice(sent.text.length).trimStart() : typed });
    onFiles((now) => now.filter((file) => !files.includes(file)));
  });
  const submit = () =>
    (draft.read().text.trim() || files.length) && state.connection?.reachable !== false && send();

  // The page was reloaded, or the line broke, before it was known that the message had got in.
  useEffect(() => {
    if (!id || sending || !hasArrived(state, id)) return;
    change({ text: "" });
    onFiles(() => []);
    commands.report(undefined);
  }, [state.status, sending]);
  // With other files it is another message.
  const attached = useRef(files);
  if (attached.current !== files && id) draft.keep({ text });
  attached.current = files;

  useLayoutEffect(() => {
    if (!box.current || CSS.supports("field-sizing", "content")) return;
    box.current.style.height = "auto";
    box.current.style.height = `${box.current.scrollHeight}px`;
  }, [text]);

  function onPaste(event: ClipboardEvent) {
    const { files: pasted = [], types = [] } = event.clipboardData ?? {};
    // An office program puts a picture of the text beside the text.
    if (!pasted.length || (types.includes("text/html" as never) && types.includes("text/plain" as never)))
      return;
    event.preventDefault();
    onAttach([...pasted]);
  }

  return (
    <form class="composer" part="composer" onSubmit={submitting(submit)}>
      {files.length > 0 && (
        <ul class="chips">
          {files.map((file, index) => (
            <li key={`${file.name} ${file.lastModified}`} class="chip">
              <Icon name="file" />
              <span class="excerpt">{file.name}</span>
              <small>{fileSize(file.size, locale)}</small>
              <IconButton
                icon="close"
                label={t("remove", { name: file.name })}
                onClick={() => onFiles((now) => now.toSpliced(index, 1))}
              />
            </li>
          ))}
        </ul>
      )}
      <FilePicker multiple onPick={onAttach}>
        {(open) => <IconButton class="attach" icon="clip" label={t("attach")} onClick={open} />}
      </FilePicker>
      <textarea
        ref={box}
        part="input"
        rows={1}
        dir="auto"
        data-takes-focus
        enterkeyhint="send"
        aria-label={t("message")}
        placeholder={t(
          running ? "placeholderRunning" : openQuestion(state) ? "placeholderAnswer" : "placeholder",
        )}
        value={text}
        onInput={({ currentTarget }) => change({ text: currentTarget.value })}
        onKeyDown={submitOnEnter}
        onPaste={onPaste}
      />
      <slot name="composer" />
      {isOpen && (
        <button
          type="button"
          class="round stop"
          part="stop"
          aria-label={t("stop")}
          title={t("stop")}
          onClick={commands.stop}
        >
          <Icon name="stop" />
        </button>
      )}
      <button
        type="submit"
        class="round send"
        part="send"
        aria-label={t("send")}
        title={t("send")}
        aria-disabled={!canSend}
      >
        <Icon name={sending ? "spinner" : "up"} />
      </button>
    </form>
  );
}
