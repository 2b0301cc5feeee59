/** @jsxImportSource preact */
// What a model said or thought.

import { useMemo } from "preact/hooks";
import { fromBase64 } from "../../kernel/base/bytes.ts";
import type { FilePart } from "../../kernel/contracts/model.ts";
import type { MessageItem, ReasoningItem } from "../../timeline/items.ts";
import { useChat } from "../context.ts";
import { Code, Picture } from "../ui/blocks.tsx";
import { download } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Fields } from "./fields.tsx";
import { dataIn } from "./rows.ts";
import { Step } from "./step.tsx";

export function Reply({ item: { text, files, streaming }, nested }: { item: MessageItem; nested: boolean }) {
  const { t } = useChat();
  // An answer in a fenced block was asked for as code. A bare one is structured output.
  const isBare = /^\s*[[{]\s*["{]/.test(text);
  const data = isBare && !streaming && dataIn(text);
  return (
    // A screen reader waits with a reply until it is no longer busy.
    <div class={nested ? "remark" : "reply"} part={nested ? "remark" : "assistant"} aria-busy={streaming}>
      {!nested && <span class="unseen">{t("assistant")}:</span>}
      {data ? (
        <Fields value={data} />
      ) : isBare && streaming ? (
        <Icon name="spinner" />
      ) : (
        <Markdown text={text} copy={t("copy")} />
      )}
      <Attachments files={files} />
    </div>
  );
}

export function Thought({ item: { text, streaming } }: { item: ReasoningItem | MessageItem }) {
  const { t, detailed } = useChat();
  const words = () => <Markdown text={text} copy={t("copy")} />;
  if (!detailed) {
    return (
      <Step
        kind="reasoning"
        icon={streaming ? "spinner" : "thought"}
        name={t(streaming ? "thinking" : "thought")}
      >
        {words}
      </Step>
    );
  }
  return (
    <div class="step reasoning" part="step reasoning" aria-busy={streaming}>
      <div class="line">
        <span class="mark">
          <Icon name="thought" />
        </span>
        <span class="unseen">{t("thought")}:</span>
        {words()}
      </div>
    </div>
  );
}

export const Data = ({ text }: { text: string }) => (
  <Step kind="data" icon="thought" name={useChat().t("structured")}>
    {() => <Code text={text} />}
  </Step>
);

/** Its text is for the model, which tells the reader in its own words. */
export function JobOutcome({ item }: { item: MessageItem }) {
  const { t, detailed } = useChat();
  return (
    <Step
      kind="outcome"
      icon="clock"
      name={t("jobReported")}
      below={detailed && <p class="plain">{item.text}</p>}
    />
  );
}

export const Attachments = ({ files }: { files: readonly FilePart[] }) =>
  files.length > 0 && (
    <div class="chips">
      {files.map((file, index) => (
        <Attachment key={index} file={file} />
      ))}
    </div>
  );

function Attachment({ file: { name: given, mediaType, data } }: { file: FilePart }) {
  const { t } = useChat();
  const name = given || t("file");
  const image = useMemo(() => {
    try {
      return mediaType.startsWith("image/") && new Blob([fromBase64(data) as BlobPart]);
    } catch {
      // Older threads may hold data that is not base64.
      return false;
    }
  }, [data]);
  return (
    <button
      type="button"
      class="chip attachment"
      part="attachment"
      onClick={() => download(name, fromBase64(data))}
    >
      {image && <Picture blob={image} label={name} size={480} />}
      <Icon name="file" />
      <span class="excerpt">{name}</span>
    </button>
  );
}
