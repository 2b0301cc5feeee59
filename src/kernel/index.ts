// The kernel's public face: all that a plugin, a strategy or a user of `sele/core` can reach.

export { fromBase64, toBase64 } from "./base/bytes.ts";
export { checkOptions, checkStrategy, demand } from "./base/checks.ts";
export { type ErrorCode, messageOf, SeleError } from "./base/errors.ts";
export { hash } from "./base/ids.ts";
export { parseExactJson } from "./base/json.ts";
export { loaded } from "./base/on-demand.ts";
export type { Agent } from "./contracts/agent.ts";
export type {
  ContextSize,
  DurableEvent,
  EventOf,
  LiveEvent,
  PlanStep,
  Retry,
  StrategyEvent,
  ThreadEvent,
  Todo,
  TreeNode,
} from "./contracts/events.ts";
export type {
  FileBackend,
  FileChange,
  FileContent,
  FileInfo,
  FileSession,
  Files,
  FileUser,
  StoredFiles,
  Workspace,
} from "./contracts/files.ts";
export type {
  Delta,
  FilePart,
  JsonSchema,
  Message,
  Model,
  ModelRequest,
  OnDelta,
  Part,
  Price,
  Reply,
  TextPart,
  ToolCall,
  ToolResult,
  ToolSpec,
  Usage,
} from "./contracts/model.ts";
export type { ApprovalPolicy, ApprovalRule, CoreOptions, ErrorSource, Limits } from "./contracts/options.ts";
export { type Outcome, ToolError } from "./contracts/outcome.ts";
export { type Input, textOf } from "./contracts/parts.ts";
export type {
  AgentDefinition,
  DataKind,
  Eviction,
  MemorySource,
  ModelCall,
  ModelHistory,
  Plugin,
  PluginEvent,
  ToolOutput,
} from "./contracts/plugin.ts";
export type { Decision, Pending, Result, StopReason, UsageTotals, Wait } from "./contracts/result.ts";
export { jsonOf as jsonSchemaOf, type Schema } from "./contracts/schema.ts";
export type { InboxMessage, Job, ThreadState, ThreadStatus, Trial } from "./contracts/state.ts";
export type { Batch, Channel, Locks, Store } from "./contracts/store.ts";
export type {
  Answer,
  BranchOptions,
  Observation,
  Scope,
  StepContext,
  Strategy,
  Turn,
} from "./contracts/strategy.ts";
export type {
  RunOptions,
  Thread,
  ThreadExport,
  ThreadInfo,
  ThreadOptions,
} from "./contracts/thread.ts";
export { type CallContext, type Tool, type ToolContext, tool, Unfinished } from "./contracts/tool.ts";
export { fileChange, readVersion } from "./journal/file-versions.ts";
export { memoryStore } from "./journal/memory-store.ts";
export { reAct } from "./run/react.ts";
