// Chooses which of a timeline's items are shown, and as what. Branches are flattened into the list that holds them.

import type { Decision } from "../../kernel/contracts/result.ts";
import type { BranchItem, MessageItem, TimelineItem } from "../../timeline/items.ts";
import { parseJson } from "../ui/format.ts";

export interface Row {
  item: TimelineItem;
  /** How a reply that is not for the reader is shown. */
  as?: "thought" | "data";
  /** For `data`, the replies that came before this one. For a plan, what a person decided. For an end, what was asked. */
  extra?: string | Decision | MessageItem;
  /** It ends the latest run. */
  isLast?: boolean;
}

interface Place {
  detailed: boolean;
  /** The items are inside a call, a step or a trial. */
  nested: boolean;
}

/** The object or list that a whole reply spells in JSON, fenced or not. */
export function dataIn(text: string): object | undefined {
  const value = /^\s*(```\w*\s*)?[[{]/.test(text) && parseJson(text.trim().replace(/^```\w*|```$/g, ""));
  return typeof value === "object" && value ? value : undefined;
}

const isData = ({ text, streaming }: MessageItem): boolean =>
  streaming ? /^\s*(```json\s*)?[[{]\s*["{]/.test(text) : dataIn(text) !== undefined;

export function rowsOf(items: readonly TimelineItem[], { detailed, nested }: Place): Row[] {
  const rows: Row[] = [];
  let asked: MessageItem | undefined;
  const latest = items.findLast((item) => item.type !== "note" || item.event.type !== "copy");
  const last = (back = 1) => rows.at(-back) as Row | undefined;

  /** `within` is the branch that made it, if the conversation's own agent did not. */
  function addReply(item: MessageItem, within?: BranchItem): void {
    const previous = last()?.item;
    if ((within || nested) && isData(item)) {
      if (detailed) addData(item);
    } else if (within?.input !== undefined && !nested) {
      // The strategy asked something of its own, so this is no answer to the reader.
      rows.push({ item, as: "thought" });
    } else if (
      !within &&
      previous?.type === "message" &&
      previous.role === "assistant" &&
      previous.text === item.text
    ) {
      // A strategy gave a branch's reply as its answer.
      rows.splice(-1, 1, { item });
    } else rows.push({ item });
  }

  /** A strategy's own questions, for a plan or a score, come back as JSON and often by the dozen. */
  function addData(item: MessageItem): void {
    // A tree stays last, where it can be watched, and the replies that feed it gather above.
    const above = last(last()?.item.type === "tree" ? 2 : 1);
    if (above?.as === "data") above.extra = `${above.extra}\n${item.text}`;
    else rows.push({ item, as: "data", extra: item.text });
  }

  function add(item: TimelineItem, within?: BranchItem): void {
    const previous = last();
    if (item.type === "branch" && !(detailed && item.step)) {
      const inQuietStep = !detailed && item.step;
      for (const each of inQuietStep ? callsIn(item) : item.items) add(each, within?.input ? within : item);
    } else if (item.type === "message" && item.role === "assistant") addReply(item, within);
    else if (item.type === "checkpoint") {
      if (previous?.item.type === "plan") previous.extra = item.decision;
      else if (item.decision) rows.push({ item });
    } else if (item.type === "plan") {
      // A drawing takes the place of the text that it came from, or of the plan that was edited into it.
      const isEdit = previous?.item.type === "plan" && (previous.extra as Decision)?.action === "edit";
      if (isEdit || previous?.as === (detailed ? "data" : "thought")) rows.pop();
      rows.push(
        isEdit
          ? { item: { ...previous.item, steps: item.steps } as TimelineItem, extra: previous.extra }
          : { item },
      );
    } else if (item.type === "end") rows.push({ item, extra: asked, isLast: item === latest });
    else if (item.type === "note") {
      // A failure that was got past is of no more interest to an end user.
      const wasFailure = previous?.item.type === "note" && previous.item.event.type === "run_error";
      if (!detailed && wasFailure && item.event.type === "run_resume") rows.pop();
      if (isWorthNoting(item, detailed, item === latest)) rows.push({ item });
    } else if (item.type !== "call" || item.name !== "write_todos") {
      if (item.type === "message" && !item.steer) asked = item.fromJob ? undefined : item;
      rows.push({ item });
    }
  }

  for (const item of items) add(item);
  return rows;
}

const callsIn = ({ items }: BranchItem): TimelineItem[] =>
  items.flatMap((item) => (item.type === "branch" ? callsIn(item) : item.type === "call" ? [item] : []));

function isWorthNoting(
  { event: { type } }: TimelineItem & { type: "note" },
  detailed: boolean,
  isLast: boolean,
) {
  // The latest failure has a notice, with what to do about it.
  if (type === "run_error") return !isLast;
  return type === "copy" || (detailed && type !== "custom");
}
