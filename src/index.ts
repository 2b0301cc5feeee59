export { readOnly } from "./backends/read-only.ts";
export { storeFiles } from "./backends/store-files.ts";
export type {
  Agent,
  Answer,
  ApprovalPolicy,
  ApprovalRule,
  Batch,
  CallContext,
  Channel,
  Decision,
  Delta,
  DurableEvent,
  ErrorCode,
  ErrorSource,
  EventOf,
  FileBackend,
  FileInfo,
  FilePart,
  Files,
  InboxMessage,
  Input,
  Job,
  JsonSchema,
  Limits,
  LiveEvent,
  Locks,
  MemorySource,
  Message,
  Model,
  ModelRequest,
  Observation,
  Outcome,
  Part,
  Pending,
  PlanStep,
  Plugin,
  Price,
  Reply,
  Result,
  Retry,
  RunOptions,
  Schema,
  Scope,
  StepContext,
  StopReason,
  Store,
  Strategy,
  StrategyEvent,
  Thread,
  ThreadEvent,
  ThreadExport,
  ThreadInfo,
  ThreadOptions,
  ThreadState,
  ThreadStatus,
  Todo,
  Tool,
  ToolCall,
  ToolContext,
  ToolResult,
  ToolSpec,
  TreeNode,
  Trial,
  Turn,
  Usage,
  UsageTotals,
  Wait,
  Workspace,
} from "./kernel/index.ts";
export { memoryStore, reAct, SeleError, ToolError, textOf, tool, Unfinished } from "./kernel/index.ts";
export { type FallbackOptions, fallback } from "./models/fallback.ts";
export { type ThrottleOptions, throttle } from "./models/throttle.ts";
export type { AgentOptions } from "./options.ts";
export { askUser } from "./plugins/ask-user.ts";
export type { CompactionOptions } from "./plugins/compaction/plugin.ts";
export type { Subagent } from "./plugins/subagents.ts";
export { createAgent } from "./preset.ts";
export { type AllThreadsOptions, allThreads } from "./stores/all-threads.ts";
export { type DirectOptions, direct } from "./strategies/direct.ts";
export { type PlanExecuteOptions, planExecute } from "./strategies/plan-execute.ts";
export { type ReflexionOptions, reflexion, type Verdict } from "./strategies/reflexion.ts";
export { type RewooOptions, rewoo } from "./strategies/rewoo.ts";
export type { CallbackContext } from "./strategies/shared.ts";
export { type TreeOfThoughtsOptions, treeOfThoughts } from "./strategies/tree-of-thoughts.ts";
