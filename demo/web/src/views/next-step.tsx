// What the page offers below a conversation.
import type { Thread, ThreadState } from "sele";
import { usePage } from "../page.ts";
import { TOURS } from "../tours/catalogue.ts";
import type { Tour } from "../tours/tour.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { useTourStarter } from "./home.tsx";

export function ModelNeeded({ thread }: { thread: Thread }) {
  const { connection, chooseModel, report } = usePage();
  const actions = (
    <>
      <button type="button" class="button primary" onClick={chooseModel}>
        Choose a model
      </button>
      <button type="button" class="button" onClick={() => thread.abort().catch(report)}>
        Stop
      </button>
    </>
  );
  return (
    <Notice title="Connect a model to go on" actions={actions}>
      A real model began this run. It is saved, and carries on once one is connected again.
      {connection.remote && " It cannot go on at your Worker, which has threads of its own."}
    </Notice>
  );
}

export function Onward({ tour, state }: { tour: Tour; state: ThreadState }) {
  const start = useTourStarter();
  const hasEnded = (state.status === "done" || state.status === "stopped") && !state.jobs.length;
  const card = TOURS.find(({ id }) => id === tour.id);
  if (!hasEnded || !card) return null;
  const next = TOURS[TOURS.indexOf(card) + 1];
  const asked = state.messages[0]?.content[0];
  const sequel = asked?.type === "text" && asked.text === tour.prompt ? tour.sequel : undefined;
  return (
    <div class="actions">
      {sequel ? (
        <button type="button" class="button primary" onClick={() => start(card, sequel)}>
          Ask in a new thread: {sequel} <Icon name="arrow" />
        </button>
      ) : next ? (
        <button type="button" class="button primary" onClick={() => start(next)}>
          Next tour: {next.title} <Icon name="arrow" />
        </button>
      ) : (
        <a class="button primary" href="#compare">
          Compare the strategies <Icon name="arrow" />
        </a>
      )}
      <button type="button" class="button" onClick={() => start(card)}>
        <Icon name="reload" /> Run it again
      </button>
    </div>
  );
}
