// What a person has typed and not yet sent. It outlasts the components, which come and go as a run goes on, and a reload.

import { useState } from "preact/hooks";
import { parseJson } from "./ui/format.ts";

/** In front of sessionStorage, which may be full or refused. */
const inMemory = new Map<string, unknown>();

const keyOf = (name: string) => `sele-chat:${name}`;

function readDraft<T>(name: string): T | undefined {
  try {
    return (inMemory.get(name) ?? parseJson(sessionStorage.getItem(keyOf(name)) ?? "")) as T | undefined;
  } catch {
    return undefined;
  }
}

/** `undefined` forgets it. */
function keepDraft(name: string, value: unknown): void {
  if (value === undefined) inMemory.delete(name);
  else inMemory.set(name, value);
  try {
    sessionStorage.removeItem(keyOf(name));
    if (value !== undefined) sessionStorage.setItem(keyOf(name), JSON.stringify(value));
  } catch {
    // It still lasts as long as the page.
  }
}

export function useDraft<T>(name: string): [T | undefined, (value: T | undefined) => void] {
  const [, render] = useState({});
  const set = (value: T | undefined) => {
    keepDraft(name, value);
    render({});
  };
  return [readDraft<T>(name), set];
}

export interface MessageDraft {
  text: string;
  /** The id under which it was last sent, while it is not known to have got in. */
  id?: string;
}

export function messageDraft(threadId: string) {
  const name = `message ${threadId}`;
  return {
    read: (): MessageDraft => readDraft(name) ?? { text: "" },
    keep: (draft: MessageDraft): void => keepDraft(name, draft.text || draft.id ? draft : undefined),
  };
}
