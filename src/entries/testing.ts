export { type StoreCheck, storeChecks } from "../integrations/store-conformance.ts";
export { type Script, type ScriptedModel, type ScriptedReply, scriptedModel } from "../models/scripted.ts";
