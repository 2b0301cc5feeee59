// Says that the Worker cannot be reached, and what is waiting to be sent to it.
import type { Decision, ThreadState } from "sele";
import { Notice } from "../ui/notice.tsx";

const DECISIONS = {
  approve: "approval",
  edit: "edit",
  reject: "rejection",
  answer: "answer",
  fail: "answer",
};

const OTHERS: Record<string, string> = {
  run: "your message",
  steer: "your message",
  resume: "Resume",
  abort: "Stop",
  write_file: "an upload",
};

export const nameOfDecision = ({ action }: Decision): string => `your ${DECISIONS[action]}`;

export function Outage({ connection }: Pick<ThreadState, "connection">) {
  if (!connection || connection.reachable) return null;
  const unsent = connection.unsent.flatMap((call) =>
    call.type === "resume" && call.decisions.length
      ? call.decisions.map(nameOfDecision)
      : (OTHERS[call.type] ?? "a change"),
  );
  return (
    <Notice tone="error" title="The Worker cannot be reached">
      {unsent.length > 0 &&
        `Not sent yet: ${unsent.join(", ")}. This goes out if the Worker is back within a minute, unless you reload first. `}
      The page keeps trying. What you type stays in the box, to be sent once the Worker is back.
    </Notice>
  );
}
