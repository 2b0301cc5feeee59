// The element `<sele-chat>`: its properties and methods. `chat.tsx` draws it.

import { h } from "preact";
import { demand } from "../kernel/base/checks.ts";
import type { Thread } from "../kernel/contracts/thread.ts";
import { ChatView } from "./chat.tsx";
import { commandsFor } from "./commands.ts";
import { messageDraft } from "./drafts.ts";
import type { Problem } from "./problem.ts";
import { BASE } from "./styles/base.ts";
import { DOCK } from "./styles/dock.ts";
import { LOG } from "./styles/log.ts";
import { STRUCTURES } from "./styles/structures.ts";
import type { SeleChat } from "./types.ts";
import { defineElement, elementClass } from "./ui/element.ts";

type Chat = SeleChat & { redraw(): void };

/** An element's commands for its thread, and the latest thing that went wrong with one. */
interface Session {
  thread: Thread;
  commands: ReturnType<typeof commandsFor>;
  problem?: Problem;
}

const sessions = new WeakMap<SeleChat, Session>();

function sessionOf(element: Chat): Session {
  const { thread } = element;
  demand(thread, "Set the thread of <sele-chat> first.");
  const known = sessions.get(element);
  if (known?.thread === thread) return known;
  const commands = commandsFor(element, thread, (problem) => {
    session.problem = problem;
    element.redraw();
  });
  const session: Session = { thread, commands };
  sessions.set(element, session);
  return session;
}

function chatClass() {
  const Base = elementClass<Chat>({
    css: BASE + LOG + STRUCTURES + DOCK,
    properties: ["thread", "tools", "note", "renderers", "labels", "choices", "beforeSend"],
    flags: ["detailed", "readonly"],
    view: (element) =>
      element.thread && h(ChatView, { key: element.thread.id, element, ...sessionOf(element) }),
  });

  return class extends Base {
    get draft() {
      return this.thread ? messageDraft(this.thread.id).read().text : "";
    }

    set draft(text: string) {
      messageDraft(sessionOf(this).thread.id).keep({ text: text ?? "" });
      this.redraw();
    }

    send(text: string) {
      return sessionOf(this).commands.send({ text, files: [] });
    }

    focus(options?: FocusOptions) {
      // After the first drawing, which may still be to come.
      queueMicrotask(() => this.shadowRoot?.querySelector<HTMLElement>(".composer textarea")?.focus(options));
    }
  };
}

export const defineChat = (): void => defineElement("sele-chat", chatClass);
