export { type Script, type ScriptedModel, type ScriptedReply, scriptedModel } from "../models/scripted.ts";
export { type ExportSource, readExport } from "../testing/read-export.ts";
export type { Difference } from "../testing/replay/describe.ts";
export { type ReplayOptions, type ReplayResult, replay } from "../testing/replay/replay.ts";
export { requestAt, type SentRequest } from "../testing/request-at.ts";
export { type RunToolOptions, runTool, type ToolRun } from "../testing/run-tool.ts";
export { type StoreCheck, storeChecks } from "../testing/store-conformance.ts";
