/** @jsxImportSource preact */
// Draws a list of the timeline's items: a thread's, or those inside a call, a step or a trial.

import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Decision } from "../../kernel/contracts/result.ts";
import type { MessageItem, TimelineItem } from "../../timeline/items.ts";
import { useChat } from "../context.ts";
import { Call, Checkpoint } from "./call.tsx";
import { End, Note } from "./ending.tsx";
import { Data, JobOutcome, Reply, Thought } from "./reply.tsx";
import { type Row, rowsOf } from "./rows.ts";
import { Plan, PlanStepRow, SearchTree, Trial } from "./structures.tsx";
import { UserMessage } from "./user-message.tsx";

/** Rows come in groups of this many, so that Preact and the browser can both skip whole groups. */
const GROUP = 25;

export function Lane({ items, nested = false }: { items: readonly TimelineItem[]; nested?: boolean }) {
  const { detailed } = useChat();
  const rows = useMemo(() => rowsOf(items, { detailed, nested }), [items, detailed]);
  return Array.from({ length: Math.ceil(rows.length / GROUP) }, (_, index) => (
    <Group key={index} rows={rows.slice(index * GROUP, (index + 1) * GROUP)} nested={nested} />
  ));
}

/** The timeline keeps each item until it changes, and Preact skips an element that it has seen before. */
const identityOf = ({ item, as, extra, isLast }: Row) => [item, as, extra, isLast];

function Group({ rows, nested }: { rows: Row[]; nested: boolean }) {
  const views = () => rows.map((row) => <RowView key={row.item.key} row={row} nested={nested} />);
  return useMemo(() => <div class="group">{views()}</div>, rows.flatMap(identityOf));
}

const RowView = ({ row, nested }: { row: Row; nested: boolean }) =>
  useMemo(() => draw(row, nested), identityOf(row));

const inside = (items: readonly TimelineItem[]) => items.length > 0 && <Lane items={items} nested />;

function draw({ item, as, extra, isLast }: Row, nested: boolean): ComponentChildren {
  switch (item.type) {
    case "message":
      if (as) return as === "data" ? <Data text={extra as string} /> : <Thought item={item} />;
      if (item.role === "assistant") return <Reply item={item} nested={nested} />;
      return item.fromJob ? <JobOutcome item={item} /> : <UserMessage item={item} />;
    case "reasoning":
      return <Thought item={item} />;
    case "call":
      return <Call item={item}>{inside(item.items)}</Call>;
    case "checkpoint":
      return <Checkpoint item={item} />;
    case "plan":
      return <Plan item={item} decision={extra as Decision} />;
    case "tree":
      return <SearchTree nodes={item.nodes} />;
    case "branch":
      return item.step && <PlanStepRow step={item.step}>{inside(item.items)}</PlanStepRow>;
    case "trial": {
      // The reflection has a place of its own.
      const isReflection = (each: TimelineItem) =>
        each.type === "branch" &&
        each.items.some((said) => said.type === "message" && said.text === item.reflection);
      return <Trial item={item}>{inside(item.items.filter((each) => !isReflection(each)))}</Trial>;
    }
    case "note":
      return <Note event={item.event} />;
    case "end":
      return <End item={item} asked={isLast ? (extra as MessageItem) : undefined} />;
  }
}
