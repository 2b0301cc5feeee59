import { defineInspector } from "../inspector/define.ts";

export type { SeleInspector } from "../inspector/types.ts";

defineInspector();
