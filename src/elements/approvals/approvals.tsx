/** @jsxImportSource preact */
// A card for each thing that waits for a person.

import type { ThreadState } from "../../kernel/contracts/state.ts";
import { useChat } from "../context.ts";
import { isForPage } from "../page-tools.ts";
import { Approval } from "./approval.tsx";
import { Question } from "./question.tsx";

export function Approvals({ state }: { state: ThreadState }) {
  const { thread, element } = useChat();
  const { pending, status, connection, plan } = state;
  const unsent = connection?.unsent.flatMap((call) => (call.type === "resume" ? call.decisions : []));
  // Such a run has to be resumed first.
  const isHalted = status === "interrupted" || status === "failed";
  return pending
    .filter((each) => !isForPage(each, element) && (each.job || !isHalted))
    .map((each) => {
      // A call's id may come again in a later run.
      const asked = state.events.findLast((event) => event.type === "pending" && event.id === each.id);
      const draftName = `decision ${thread.id} ${asked?.seq}`;
      const props = { pending: each, draftName, isUnsent: unsent?.some(({ id }) => id === each.id) };
      return each.needs === "answer" ? (
        <Question key={draftName} {...props} />
      ) : (
        <Approval key={draftName} {...props} stepIds={plan.map(({ id }) => id)} />
      );
    });
}
