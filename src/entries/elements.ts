import { defineChat } from "../elements/define.ts";

export type { ChatLabels } from "../elements/labels.ts";
export type { CallRenderer, ChatMessage, SeleChat } from "../elements/types.ts";

defineChat();
