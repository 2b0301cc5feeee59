export { type Script, type ScriptedModel, type ScriptedReply, scriptedModel } from "../models/scripted.ts";
export { type ExportSource, readExport } from "../testing/read-export.ts";
export { requestAt, type SentRequest } from "../testing/request-at.ts";
export { type StoreCheck, storeChecks } from "../testing/store-conformance.ts";
