export type { DocumentLimits } from "../documents/limits.ts";
export { type DocumentsOptions, documents, readDocument } from "../documents/plugin.ts";
export type { Section } from "../plugins/files/places.ts";
