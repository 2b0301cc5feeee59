export { type UseThread, useThread } from "../page/react.ts";
