// Telling the failures that a change to the history may cure from all others.

import type { ModelCall, SeleError } from "../../kernel/index.ts";
import { bytesOf, isFile, partsOf } from "../uploads.ts";

/** An outage or a rate limit says nothing about the request. */
export const isRefusal = (error: unknown): boolean => {
  const { code, rejected } = Object(error) as SeleError;
  return Boolean(rejected) || code === "context_overflow" || code === "model_refused";
};

/** Besides a server's refusal, an adapter throws by itself on a file that it cannot decode. */
export const mayBeRepaired = (error: SeleError, { history }: ModelCall): boolean =>
  isRefusal(error) ||
  (error.code === "model_error" && partsOf(history.messages).some((part) => isFile(part) && !bytesOf(part)));
