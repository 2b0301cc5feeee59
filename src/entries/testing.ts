export { type Script, type ScriptedModel, type ScriptedReply, scriptedModel } from "../models/scripted.ts";
export { type StoreCheck, storeChecks } from "../testing/store-conformance.ts";
