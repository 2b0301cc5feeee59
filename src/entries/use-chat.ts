export { hasDecisions } from "../page/use-chat/decisions.ts";
export { uiMessages } from "../page/use-chat/messages.ts";
export { type ChatTransport, type ChatTransportOptions, chatTransport } from "../page/use-chat/transport.ts";
