/** @jsxImportSource preact */
// A JSON value as labelled text, for someone who does not read JSON.

import { useChat } from "../context.ts";
import { Code } from "../ui/blocks.tsx";
import { Fold } from "../ui/controls.tsx";
import { asText } from "../ui/format.ts";

const MAX_DEPTH = 6;
const MAX_ENTRIES = 50;
/** Longer text gets a box that scrolls. */
const MAX_TEXT = 600;

/** Nothing is left out, since a person may be about to approve it. */
export function Fields({ value, depth = 0 }: { value: unknown; depth?: number }) {
  const { t, fieldName } = useChat();
  if (typeof value === "boolean") return t(value ? "yes" : "no");
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) {
    const text = asText(value ?? "", 2);
    return text.length > MAX_TEXT ? <Code text={text} /> : <span class="plain">{text || "–"}</span>;
  }

  const entries = Object.entries(value);
  if (!entries.length) return "–";
  const [shown, rest] = [entries.slice(0, MAX_ENTRIES), entries.slice(MAX_ENTRIES)];
  const isList = Array.isArray(value);
  const List = isList ? "ul" : "dl";
  return (
    <>
      <List class="fields">
        {shown.map(([name, each]) =>
          isList ? (
            <li key={name}>
              <Fields value={each} depth={depth + 1} />
            </li>
          ) : (
            <div key={name}>
              <dt>{fieldName(name)}</dt>
              <dd dir="auto">
                <Fields value={each} depth={depth + 1} />
              </dd>
            </div>
          ),
        )}
      </List>
      {rest.length > 0 && (
        <Fold summary={t("more", { count: rest.length })}>
          {() => (
            <Fields value={isList ? value.slice(MAX_ENTRIES) : Object.fromEntries(rest)} depth={depth} />
          )}
        </Fold>
      )}
    </>
  );
}
