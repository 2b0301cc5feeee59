/** @jsxImportSource preact */
// A person's own message, which can be edited and asked again.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { MessageItem } from "../../timeline/items.ts";
import { useChat } from "../context.ts";
import { useDraft } from "../drafts.ts";
import { IconButton, submitOnEnter } from "../ui/controls.tsx";
import { AskAgain } from "./ask-again.tsx";
import { Attachments } from "./reply.tsx";

export function UserMessage({ item }: { item: MessageItem }) {
  const { t, thread, readonly } = useChat();
  const [wording, setWording] = useDraft<string>(`wording ${thread.id} ${item.seq}`);
  const field = useRef<HTMLTextAreaElement>(null);
  const isEditing = wording !== undefined && !readonly;
  const wasAsked = useRef(false);
  useLayoutEffect(() => {
    if (!wasAsked.current) return;
    field.current?.focus();
    field.current?.setSelectionRange(item.text.length, item.text.length);
  }, [isEditing]);

  function edit() {
    wasAsked.current = true;
    setWording(item.text);
  }

  return (
    <div class="asked" part="user">
      {isEditing ? (
        <AskAgain message={item} wording={wording} onClose={() => setWording(undefined)}>
          <textarea
            ref={field}
            dir="auto"
            aria-label={t("newWording")}
            required={!item.files.length}
            value={wording}
            onInput={({ currentTarget }) => setWording(currentTarget.value)}
            onKeyDown={submitOnEnter}
          />
        </AskAgain>
      ) : (
        <>
          <div class="bubble" part="bubble">
            <span class="unseen">{t("you")}:</span>
            <Attachments files={item.files} />
            {item.text && (
              <p class="plain" dir="auto">
                {item.text}
              </p>
            )}
          </div>
          {!readonly && !item.steer && (
            <span class="on-hover">
              <IconButton icon="edit" label={t("editMessage")} takesFocus onClick={edit} />
            </span>
          )}
        </>
      )}
    </div>
  );
}
