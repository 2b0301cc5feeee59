export { type AiSdkOptions, aiSdk } from "../models/ai-sdk/model.ts";
export type { AiSdkModel } from "../models/ai-sdk/spec.ts";
