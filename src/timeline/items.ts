// The items that a UI draws.

import type { Failure } from "../kernel/base/errors.ts";
import type { EventOf, PlanStep, Todo, TreeNode } from "../kernel/contracts/events.ts";
import type { FilePart } from "../kernel/contracts/model.ts";
import type { Outcome } from "../kernel/contracts/outcome.ts";
import type { Decision, Pending, Result, Wait } from "../kernel/contracts/result.ts";
import type { MessageMarks, Trial } from "../kernel/contracts/state.ts";
import type { Returning, Tool } from "../kernel/contracts/tool.ts";

interface ItemBase {
  /** Unique in the timeline, and the same while the item streams and once it is stored. */
  readonly key: string;
  /** `main`, or the name of a subagent. */
  readonly agent: string;
}

export interface MessageItem extends ItemBase, Readonly<MessageMarks> {
  readonly type: "message";
  readonly role: "user" | "assistant";
  readonly text: string;
  readonly files: readonly FilePart[];
  /** Absent while it streams. `rewind` takes that of a message at the top of the timeline. */
  readonly seq?: number;
  readonly streaming?: boolean;
  /** It was sent with `steer`, in the middle of a run. */
  readonly steer?: boolean;
  /** The same reply makes calls, so this is a remark on the way and not an answer. */
  readonly beforeCalls?: boolean;
}

export interface ReasoningItem extends ItemBase {
  readonly type: "reasoning";
  readonly text: string;
  readonly streaming?: boolean;
}

/** Later releases may add values. */
export type CallStatus = UncheckedStatus | CheckedStatus;
/** With these, the input may be incomplete, or may have failed the tool's schema. */
type UncheckedStatus = "streaming" | "queued" | "waiting" | "failed" | "stopped";
type CheckedStatus = "awaiting_approval" | "awaiting_answer" | "running" | "background" | "rejected" | "done";

export interface CallBase<Tools extends Tool = Tool> extends ItemBase {
  readonly type: "call";
  readonly id: string;
  /** What the model was shown of the result, or the error. */
  readonly text?: string;
  readonly files?: readonly FilePart[];
  /** How the call fell short, if it did. With `unknown`, it may have had its effect. */
  readonly outcome?: Outcome;
  /** The file that holds a result which was too long. The call then has no `result`, unless its tool has `toModel`. */
  readonly evicted?: string;
  /** What the tool last reported, while it runs. */
  readonly progress?: unknown;
  /** What a person is asked. Decide with its `id`, which for a job is not the call's. */
  readonly pending?: Pending;
  readonly decision?: Decision;
  /** Who decided. */
  readonly actor?: string;
  /** Nobody decided in time. */
  readonly expired?: boolean;
  /** The sleeps and signals that its steps wait for. */
  readonly waits?: readonly Wait[];
  /** The call is a background job, which `cancel(id)` ends. Its result is the job's, and not the model's receipt. */
  readonly job?: boolean;
  /** The subagent that does the work. */
  readonly subagent?: string;
  /** What its subagent, script or steps have done. */
  readonly items: readonly TimelineItem<Tools>[];
}

type SoFar<T> = T extends readonly (infer Each)[]
  ? SoFar<Each>[]
  : T extends object
    ? { [Key in keyof T]?: SoFar<T[Key]> }
    : T extends string
      ? string
      : T;

type Call<Name, Input, Value> = { readonly name: Name; readonly result?: Value } & (
  | { readonly status: UncheckedStatus; readonly input: SoFar<Input> }
  | { readonly status: CheckedStatus; readonly input: Input }
);

type CallOf<Each> =
  Each extends Tool<infer Input, infer Name>
    ? Call<Name, Input, Each extends Returning<infer Value> ? Value : unknown>
    : never;

/** `string` here would keep a check of `name` from narrowing a call to its tool. */
type ShippedName =
  | `${"read" | "write" | "edit" | "delete"}_file`
  | ("ls" | "glob" | "grep" | "write_todos" | "task" | "run_code" | "find_tools" | "call_tool");

/** A check of `name` gives the types of `input` and `result`. A plugin or a confused model may bring other names. */
export type CallItem<Tools extends Tool = Tool> = CallBase<Tools> &
  (CallOf<Tools> | Call<Exclude<ShippedName, Tools["name"]>, unknown, unknown>);

/** A scope that a strategy opened, with `branch`, `delegate`, `ask` or `map`. */
export interface BranchItem<Tools extends Tool = Tool> extends ItemBase {
  readonly type: "branch";
  /** The key that `branch` or `delegate` was given. */
  readonly name?: string;
  /** What it was asked, if it was given an input. */
  readonly input?: string;
  readonly status: "running" | "waiting" | "done" | "failed" | "stopped";
  readonly error?: Failure;
  /** The step of the plan that it carries out. */
  readonly step?: PlanStep;
  readonly items: readonly TimelineItem<Tools>[];
}

export interface TrialItem<Tools extends Tool = Tool> extends ItemBase, Readonly<Trial> {
  readonly type: "trial";
  readonly items: readonly TimelineItem<Tools>[];
}

export interface PlanItem extends ItemBase {
  readonly type: "plan";
  readonly steps: readonly PlanStep[];
  /** It takes the place of an earlier plan. */
  readonly revised: boolean;
}

export interface TreeItem extends ItemBase {
  readonly type: "tree";
  readonly nodes: readonly TreeNode[];
}

/** A strategy's own question to a person, such as whether a plan will do. */
export interface CheckpointItem extends ItemBase, Pick<CallBase, "pending" | "decision" | "actor"> {
  readonly type: "checkpoint";
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
}

/** Something to mention. `run_resume` is here only when the run had failed, or its process had died. */
export interface NoteItem extends ItemBase {
  readonly type: "note";
  readonly event: EventOf<"warning" | "compaction" | "custom" | "run_error" | "run_resume" | "copy">;
}

/** The end of a run. It goes away if the run goes on under a higher limit. */
export interface EndItem extends ItemBase {
  readonly type: "end";
  readonly seq: number;
  readonly result: Result;
  /** The models that replied in the run. */
  readonly models: readonly string[];
  /** The main agent's todos, if it wrote any in the run. */
  readonly todos: readonly Todo[];
  /** The tasks of its todos and plans that were not done, and that no later step took the place of. */
  readonly undone: readonly string[];
}

/** Later releases may add types. */
export type TimelineItem<Tools extends Tool = Tool> =
  | MessageItem
  | ReasoningItem
  | CallItem<Tools>
  | BranchItem<Tools>
  | TrialItem<Tools>
  | PlanItem
  | TreeItem
  | CheckpointItem
  | NoteItem
  | EndItem;
