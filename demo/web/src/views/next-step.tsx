import { useEffect, useState } from "preact/hooks";
import type { Decision, SeleError, Thread, ThreadState } from "sele";
import { Approval } from "../approvals/approval.tsx";
import { adviceFor } from "../models/advice.ts";
import { usePage } from "../page.ts";
import { TOURS } from "../tours/index.ts";
import type { Tour } from "../tours/tour.ts";
import { plural } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { useTourStarter } from "./home.tsx";

interface Props {
  thread: Thread;
  state: ThreadState;
  tour?: Tour;
  /** A real model began this run, and a script must not finish it. */
  lacksModel: boolean;
}

/** What the visitor can do now, below the timeline. */
export function NextStep({ thread, state, tour, lacksModel }: Props) {
  const { chooseModel, report } = usePage();
  const { status, pending, error, events } = state;

  const resume = (decisions?: Decision[]) =>
    thread.resume(decisions).catch((error: SeleError) => {
      if (error.code === "invalid_decision") throw error;
      if (error.message !== thread.state.error?.message) report(error);
    });
  const resumeButton = (label: string) => (
    <button type="button" class="button primary" onClick={() => resume()}>
      <Icon name="play" /> {label}
    </button>
  );
  const modelButton = (
    <button type="button" class="button" onClick={chooseModel}>
      Choose a model
    </button>
  );

  if (lacksModel && ["paused", "interrupted", "failed"].includes(status)) {
    return (
      <Notice title="Connect a model to go on" actions={modelButton}>
        A real model began this run. It is saved, and carries on once one is connected again.
      </Notice>
    );
  }
  if (status === "paused") {
    return (
      <>
        {pending.map((each) => (
          <Approval
            key={each.id}
            pending={each}
            files={thread.files}
            decide={(decision) => resume([decision])}
          />
        ))}
      </>
    );
  }
  if (status === "interrupted") {
    return (
      <Notice icon="reload" title="The page died in mid-run" actions={resumeButton("Resume")}>
        Nothing is lost: the journal holds {plural(events.length, "event")}, and the run goes on from the last
        one.
      </Notice>
    );
  }
  if (status === "failed" && error) {
    const actions = (
      <>
        {resumeButton("Try again")} {modelButton}
      </>
    );
    return (
      <Notice tone="error" title="The run failed, and can be resumed" actions={actions}>
        <Advice failure={error} />
      </Notice>
    );
  }
  return tour && (status === "done" || status === "stopped") ? <Onward tour={tour} state={state} /> : null;
}

function Advice({ failure }: { failure: { code: string; message: string } }) {
  const { settings } = usePage().connection;
  const [advice, setAdvice] = useState("");
  useEffect(() => void adviceFor(failure, settings).then(setAdvice), [failure]);
  return <>{advice}</>;
}

function Onward({ tour, state }: { tour: Tour; state: ThreadState }) {
  const start = useTourStarter();
  const next = TOURS[TOURS.indexOf(tour) + 1];
  const asked = state.messages[0]?.content[0];
  const sequel = asked?.type === "text" && asked.text === tour.prompt ? tour.sequel : undefined;
  return (
    <div class="actions onward">
      {sequel ? (
        <button type="button" class="button primary" onClick={() => start(tour, sequel)}>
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
      <button type="button" class="button" onClick={() => start(tour)}>
        <Icon name="reload" /> Run it again
      </button>
    </div>
  );
}
