// A front end that knows only assistant-ui.
import {
  ActionBarPrimitive,
  AssistantRuntimeProvider,
  ComposerPrimitive,
  MessagePrimitive,
  ThreadPrimitive,
  type ToolCallMessagePartProps,
} from "@assistant-ui/react";
import { useAISDKRuntime } from "@assistant-ui/react-ai-sdk";
import { Board } from "./Board.tsx";
import { useCopilot } from "./chat.ts";

const Fallback = ({ approval, respondToApproval }: ToolCallMessagePartProps) =>
  approval && approval.approved === undefined ? (
    <button type="button" onClick={() => respondToApproval({ approved: true })}>
      Approve
    </button>
  ) : null;

const Text = ({ text }: { text: string }) => (text ? <p>{text}</p> : null);

const components = {
  UserMessage: () => (
    <MessagePrimitive.Root>
      <MessagePrimitive.Parts components={{ Text }} />
      <ActionBarPrimitive.Edit>Edit</ActionBarPrimitive.Edit>
    </MessagePrimitive.Root>
  ),
  AssistantMessage: () => (
    <MessagePrimitive.Root>
      <MessagePrimitive.Parts components={{ Text, tools: { Fallback } }} />
    </MessagePrimitive.Root>
  ),
  EditComposer: () => (
    <ComposerPrimitive.Root>
      <ComposerPrimitive.Input aria-label="Edited" />
    </ComposerPrimitive.Root>
  ),
};

export default function App() {
  const chat = useCopilot();
  return (
    <AssistantRuntimeProvider runtime={useAISDKRuntime(chat)}>
      <Board />
      <ThreadPrimitive.Messages components={components} />
      {chat.error && <p>{chat.error.message}</p>}
      <ComposerPrimitive.Root>
        <ComposerPrimitive.Input aria-label="Message" />
        <ComposerPrimitive.Cancel>Stop</ComposerPrimitive.Cancel>
      </ComposerPrimitive.Root>
      <output>{chat.status === "ready" ? "ready" : "busy"}</output>
    </AssistantRuntimeProvider>
  );
}
