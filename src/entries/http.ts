export type { ThreadConnection, UnsentCall } from "../kernel/contracts/state.ts";
export type { Deadline } from "../kernel/contracts/thread.ts";
export type { Authorize, Caller } from "../serving/http/authorize.ts";
export { connect } from "../serving/http/connect.ts";
export { createHandler, type HandlerOptions } from "../serving/http/handler.ts";
export { deadlineIn } from "../serving/http/time-limit.ts";
export type { ConnectOptions } from "../serving/http/transport.ts";
