export { type Agent, createAgent } from "./agent.ts";
export type { CompactionOptions } from "./context/compaction.ts";
export { readOnly } from "./files/read-only.ts";
export { storeFiles } from "./files/store-files.ts";
export { type ErrorCode, SeleError } from "./kernel/errors.ts";
export type {
  DurableEvent,
  EventOf,
  LiveEvent,
  PlanStep,
  StrategyEvent,
  ThreadEvent,
  Todo,
  TreeNode,
} from "./kernel/events.ts";
export type { FileBackend, FileInfo, Files, Workspace } from "./kernel/files.ts";
export type {
  Delta,
  FilePart,
  JsonSchema,
  Message,
  Model,
  ModelRequest,
  Part,
  Reply,
  ToolCall,
  ToolResult,
  ToolSpec,
  Usage,
} from "./kernel/model.ts";
export { type Input, textOf } from "./kernel/parts.ts";
export type { Decision, Pending, Result, StopReason, UsageTotals } from "./kernel/result.ts";
export type { Schema } from "./kernel/schema.ts";
export type { ApprovalRule, Limits, MemorySource } from "./kernel/setup.ts";
export type { ThreadState, ThreadStatus, Trial } from "./kernel/state.ts";
export type { Batch, Channel, Locks, Store } from "./kernel/store.ts";
export type { Answer, Observation, Scope, StepContext, Strategy, Turn } from "./kernel/strategy.ts";
export type { RunOptions, Thread, ThreadExport, ThreadInfo, ThreadOptions } from "./kernel/thread.ts";
export { type CallContext, type Tool, type ToolContext, tool } from "./kernel/tool.ts";
export { fallback } from "./models/fallback.ts";
export type { AgentOptions, Subagent } from "./options.ts";
export { memoryStore } from "./stores/memory.ts";
export { type DirectOptions, direct } from "./strategies/direct.ts";
export { type PlanExecuteOptions, planExecute } from "./strategies/plan-execute.ts";
export { reAct } from "./strategies/react.ts";
export { type ReflexionOptions, reflexion, type Verdict } from "./strategies/reflexion.ts";
export { type RewooOptions, rewoo } from "./strategies/rewoo.ts";
export type { CallbackContext } from "./strategies/shared.ts";
export { type TreeOfThoughtsOptions, treeOfThoughts } from "./strategies/tree-of-thoughts.ts";
export { askUser } from "./tools/ask-user.ts";
