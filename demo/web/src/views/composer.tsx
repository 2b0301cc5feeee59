import { useState } from "preact/hooks";
import type { Thread, ThreadState } from "sele";
import { usePage } from "../page.ts";
import { STRATEGIES, strategyNamed } from "../strategies.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { isRunning } from "../use-thread.ts";

interface Props {
  thread: Thread;
  state: ThreadState;
  /** No real model would read what is typed. */
  scripted: boolean;
  /** Guidance that the tour's script can follow. */
  suggestion?: string;
  strategy?: { name?: string; choose(name: string): void };
}

export function Composer({ thread, state, scripted, suggestion, strategy }: Props) {
  const { chooseModel, report } = usePage();
  const [text, setText] = useState("");
  const [invited, setInvited] = useState(false);
  const running = isRunning(state);
  const open = running || state.status === "paused" || state.status === "interrupted";

  async function send(event: Event) {
    event.preventDefault();
    if (!text.trim()) return;
    if (scripted) return setInvited(true);
    setText("");
    const before = thread.state.events.length;
    try {
      await (running ? thread.steer(text) : thread.run(text));
    } catch (error) {
      // A run that began and failed shows in the state. A message that never got in is given back.
      if (thread.state.events.length > before && thread.state.error) return;
      if (thread.state.events.length === before) setText((typed) => typed || text);
      report(error);
    }
  }

  return (
    <div class="dock">
      {invited && scripted && (
        <Notice
          title="A script cannot answer that"
          actions={
            <button type="button" class="button primary" onClick={chooseModel}>
              Pick a real model
            </button>
          }
        >
          It knows only its tours, and will not pretend. One of the real models runs in this tab, with no key.
        </Notice>
      )}
      {running && suggestion && (
        <button
          type="button"
          class="button suggestion"
          onClick={() => thread.steer(suggestion).catch(report)}
        >
          <Icon name="arrow" /> Steer: {suggestion}
        </button>
      )}
      <form class="composer" onSubmit={send}>
        <textarea
          rows={1}
          aria-label="Message"
          placeholder={running ? "Steer the run…" : "Send a message…"}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && send(event)}
        />
        {strategy && (
          <select
            aria-label="Strategy"
            disabled={open}
            value={strategyNamed(strategy.name).strategy.name}
            onChange={(event) => strategy.choose(event.currentTarget.value)}
          >
            {STRATEGIES.map(({ title, strategy: { name } }) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
        )}
        {open && (
          <button type="button" class="button" onClick={() => thread.abort().catch(report)}>
            <Icon name="stop" /> Stop
          </button>
        )}
        <button type="submit" class="button primary send" aria-label={running ? "Steer" : "Send"}>
          <Icon name="send" />
        </button>
      </form>
    </div>
  );
}
