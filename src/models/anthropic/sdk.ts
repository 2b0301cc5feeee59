// `import()` of the SDK itself would keep all its exports. Through this file, bundlers keep only the base client.
export { BaseAnthropic } from "@anthropic-ai/sdk/client";
