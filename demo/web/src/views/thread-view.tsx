// One thread's page: its chat, and the inspector beside it.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type ThreadState, textOf } from "sele";
import { standingEvents, timeline } from "sele/timeline";
import { openThread, optionsOf, runningOn } from "../agent.ts";
import type { Connection } from "../models/connection.ts";
import { usePage } from "../page.ts";
import { go, linkTo, linkToNew } from "../route.ts";
import type { ThreadRef } from "../thread-ids.ts";
import { forkThread, moveToWorker, wasDeleted } from "../threads.ts";
import { tourOf } from "../tours/index.ts";
import { SCRIPTED } from "../tours/script.ts";
import { STATUS } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { useThread } from "../use-thread.ts";
import { Details } from "./details.tsx";
import { Gone } from "./empty-states.tsx";
import { ThreadChat } from "./thread-chat.tsx";
import { TopBar } from "./top-bar.tsx";

export function ThreadView({ address, isNew }: { address: ThreadRef; isNew: boolean }) {
  const { connection: chosen, refreshThreads, report } = usePage();
  const connection = (!address.remote && runningOn(address.id)) || chosen;
  const [strategy, setStrategy] = useState<string>();
  const thread = useMemo(() => openThread(connection, address, strategy), [connection, strategy]);
  const state = useThread(thread);
  const { status } = state;
  const events = useMemo(() => standingEvents(state.events), [state.events]);

  const tour = address.remote ? undefined : tourOf(address.id);
  const run = useMemo(() => events.findLast((event) => event.type === "run_start"), [events]);
  const scripted = !address.remote && !connection.model;

  const hasRun = useRef(false);
  hasRun.current ||= !!run;
  const isStored = state.events.length > 0;
  const deleted = hasRun.current || wasDeleted(address.id);
  const gone = status === "idle" && !isStored && (deleted || !isNew);
  useEffect(() => void (isNew && isStored && history.replaceState(null, "", linkTo(address))), [isStored]);

  // A run resumes only under the strategy that began it.
  useEffect(() => run && setStrategy(run.strategy), [run?.strategy]);
  useEffect(refreshThreads, [
    status,
    events.length > 0,
    state.title,
    state.jobs.length,
    state.connection?.reachable,
  ]);
  // New threads run on the Worker once it is connected, and so does one that has not begun.
  const belongsOnWorker = status === "idle" && !gone && !tour && !address.remote && !!connection.remote;
  useEffect(() => {
    if (belongsOnWorker)
      moveToWorker(connection, thread).then((moved) => location.replace(linkToNew(moved)), report);
  }, [belongsOnWorker]);

  if (gone) return <Gone deleted={deleted} remote={address.remote} />;

  const fork = () => forkThread(thread).then((id) => go(linkTo({ ...address, id })), report);
  const prompt = textOf(state.messages[0]?.content ?? []) || (tour?.prompt ?? "Hello!");
  const subject = { settings: connection.settings, remote: address.remote, tour, strategy, prompt };
  const title =
    state.title ?? tour?.title ?? (textOf(state.messages[0]?.content ?? []).slice(0, 80) || "New thread");

  return (
    <>
      <main class="view">
        <TopBar
          title={title}
          actions={
            <>
              {run && <IconButton icon="branch" label="Fork this thread" onClick={fork} />}
              <button
                type="button"
                class="icon-button when-inspector-hides"
                popovertarget="inspector"
                aria-label="Details"
              >
                <Icon name="panel" />
              </button>
            </>
          }
        >
          <h1>{title}</h1>
          <Status state={state} />
        </TopBar>
        {connection !== chosen && (connection.model || chosen.model || chosen.remote) && (
          <div class="tour-note" role="status">
            <p>
              <b>This run stays on {connection.label}.</b> {afterTheRun(chosen)}
            </p>
          </div>
        )}
        {tour && (
          <div class="tour-note">
            <p>
              <b>{scripted ? "Scripted model, real everything else." : `${tour.label}.`}</b> {tour.hint}
            </p>
            {tour.invitesReload && (status === "running" || state.jobs.length > 0) && (
              <button type="button" class="button primary" onClick={() => location.reload()}>
                <Icon name="reload" /> Reload now
              </button>
            )}
          </div>
        )}
        <ThreadChat
          address={address}
          thread={thread}
          state={state}
          events={events}
          tour={tour}
          tools={address.remote ? undefined : optionsOf(connection, tour).tools}
          scripted={scripted}
          strategy={tour || address.remote ? undefined : { name: strategy, choose: setStrategy }}
        />
      </main>
      <Details
        thread={thread}
        title={events.length ? title : undefined}
        subject={subject}
        estimated={events.findLast((event) => event.type === "reply")?.model === SCRIPTED}
      />
    </>
  );
}

function afterTheRun({ label, model, remote }: Connection): string {
  if (model) return `${label} takes over when it pauses or ends.`;
  return remote
    ? "This thread cannot go on at your Worker, which has threads of its own. Start a new one there."
    : "This thread cannot go on under a script, which knows only its own runs.";
}

function Status({ state }: { state: ThreadState }) {
  const { status, pending, jobs } = state;
  const last = timeline(state).at(-1);
  const undone = status === "done" && last?.type === "end" && last.undone.length > 0;
  const waits = status === "paused" || (status === "done" && jobs.length > 0);
  let [tone, text]: [string, string?] = [status, STATUS[status]];
  if (state.connection?.reachable === false) [tone, text] = ["", "Offline"];
  else if (state.asleep && !pending.length) [tone, text] = ["paused", "Held"];
  else if (waits) [tone, text] = pending.length ? ["paused", STATUS.paused] : ["", "Waiting"];
  else if (undone) [tone, text] = ["", "Ended with work undone"];
  return (
    <span class={`status ${tone}`} role="status">
      {text}
    </span>
  );
}
