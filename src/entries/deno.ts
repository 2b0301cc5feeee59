export { type ResumeOptions, resumeInterrupted } from "../serving/deno.ts";
export { type DenoKvOptions, type DenoKvStore, denoKvStore } from "../stores/deno-kv/store.ts";
