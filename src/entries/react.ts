export { type UseThread, useThread } from "../integrations/react.ts";
