// The chat's wording for one language and one set of labels.

import type { Failure } from "../kernel/base/errors.ts";
import type { StopReason } from "../kernel/contracts/result.ts";
import { type ChatLabels, ENDINGS, ERRORS, LABELS, TOOLS } from "./labels.ts";
import { inWords } from "./ui/format.ts";

export type Label = keyof typeof LABELS;

/** Names come from a model, so `constructor` must find nothing. */
export const own = <T>(table: Record<string, T> | undefined, name: string): T | undefined =>
  table && Object.hasOwn(table, name) ? table[name] : undefined;

/** With `exact`, a name that has no label is shown as it is. */
export function wordsOf(labels: ChatLabels = {}, exact = false) {
  const t = (label: Label, values: Record<string, string | number> = {}): string =>
    (labels[label] ?? LABELS[label]).replace(/\{(\w+)\}/g, (whole, name) => String(values[name] ?? whole));
  return {
    t,
    toolName: (name: string): string =>
      own(labels.tools, name) ?? (exact ? name : (own(TOOLS, name) ?? inWords(name))),
    fieldName: (name: string): string => own(labels.fields, name) ?? (exact ? name : inWords(name)),
    ending: (reason: StopReason): string => labels.endings?.[reason] ?? ENDINGS[reason] ?? t("stopped"),
    headline: ({ code }: Partial<Failure>): string =>
      (code && (labels.errors?.[code] ?? ERRORS[code])) ?? t("error"),
  };
}

/** The language of the page around an element, through any shadow roots, if `Intl` knows it. */
export function localeOf(element: Element): string | undefined {
  const lang = element.closest("[lang]")?.getAttribute("lang");
  const { host } = element.getRootNode() as ShadowRoot;
  if (!lang) return host instanceof Element ? localeOf(host) : undefined;
  try {
    return Intl.getCanonicalLocales(lang)[0];
  } catch {
    return undefined;
  }
}
