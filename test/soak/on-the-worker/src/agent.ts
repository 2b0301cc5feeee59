import { connect } from "sele/http";
import type { Tools } from "./copilot.ts";

localStorage.token ||= prompt("Token") ?? "";
const headers = { authorization: `Bearer ${localStorage.token}` };

export const agent = connect<unknown, Tools>("http://localhost:8787", { headers });
