// A front end that knows only the AI SDK.
import { isToolUIPart } from "ai";
import { useState } from "react";
import { Board } from "./Board.tsx";
import { useCopilot } from "./chat.ts";

export default function App() {
  const { messages, status, error, sendMessage, stop, addToolApprovalResponse } = useCopilot();
  const [editing, setEditing] = useState<string>();
  const send = (messageId?: string) => (form: FormData) => {
    setEditing(undefined);
    sendMessage({ text: String(form.get("text")), messageId });
  };
  return (
    <>
      <Board />
      {messages.map(({ id, role, parts }) => (
        <div key={id}>
          {parts.map((part, index) => {
            const key = `${id} ${index}`;
            if (part.type === "text") return <p key={key}>{part.text}</p>;
            if (!isToolUIPart(part) || part.state !== "approval-requested") return null;
            return (
              <button
                key={key}
                type="button"
                onClick={() => addToolApprovalResponse({ id: part.approval.id, approved: true })}
              >
                Approve
              </button>
            );
          })}
          {role === "user" && (
            <button type="button" onClick={() => setEditing(id)}>
              Edit
            </button>
          )}
        </div>
      ))}
      {error && <p>{error.message}</p>}
      {status === "streaming" && (
        <button type="button" onClick={stop}>
          Stop
        </button>
      )}
      <form action={send(editing)}>
        <input name="text" aria-label={editing ? "Edited" : "Message"} />
      </form>
      <output>{status === "ready" ? "ready" : "busy"}</output>
    </>
  );
}
