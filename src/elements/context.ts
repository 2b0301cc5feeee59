import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Thread } from "../kernel/contracts/thread.ts";
import type { Commands } from "./commands.ts";
import type { SeleChat } from "./types.ts";
import type { wordsOf } from "./words.ts";

/** What every part of the chat may need. It seldom changes, since all the rows are drawn again when it does. */
export interface Chat extends ReturnType<typeof wordsOf> {
  element: SeleChat;
  thread: Thread;
  commands: Commands;
  locale?: string;
  detailed: boolean;
  readonly: boolean;
}

export const ChatContext = createContext<Chat | undefined>(undefined);

export const useChat = () => useContext(ChatContext) as Chat;
