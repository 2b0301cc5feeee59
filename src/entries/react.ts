export { type UseThread, type UseThreadOptions, useThread } from "../page/react.ts";
