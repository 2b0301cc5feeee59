import { useEffect, useMemo, useState } from "preact/hooks";
import { type ThreadStatus, textOf } from "sele";
import { newId, openThread, setupOf, type ThreadRef } from "../agent.ts";
import { upload } from "../inspector/files.tsx";
import { Inspector, type Place } from "../inspector/inspector.tsx";
import { remoteSnippet, snippet } from "../inspector/snippet.ts";
import { usePage } from "../page.ts";
import { go, linkTo } from "../route.ts";
import { LaneView } from "../timeline/lane.tsx";
import { ActionsContext, LiveContext, type ThreadActions } from "../timeline/row.tsx";
import { Timeline } from "../timeline/timeline.ts";
import { tourOf } from "../tours/index.ts";
import { SCRIPTED } from "../tours/script.ts";
import { Follow } from "../ui/follow.tsx";
import { Icon, IconButton } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { useFileDrop } from "../ui/use-file-drop.ts";
import { useThread } from "../use-thread.ts";
import { Topo } from "./art.tsx";
import { Composer } from "./composer.tsx";
import { NextStep } from "./next-step.tsx";
import { TopBar } from "./top-bar.tsx";

const STATUS: Partial<Record<ThreadStatus, string>> = {
  running: "Running",
  running_elsewhere: "Running elsewhere",
  interrupted: "Interrupted",
  paused: "Needs you",
  done: "Done",
  stopped: "Stopped",
  failed: "Failed",
};

export function ThreadView({ address }: { address: ThreadRef }) {
  const { connection, refreshThreads, report } = usePage();
  const [strategy, setStrategy] = useState<string>();
  const [place, setPlace] = useState<Place>({ tab: "Run" });
  const thread = useMemo(() => openThread(connection, address, strategy), [connection, strategy]);
  const state = useThread(thread);
  const { events, status } = state;

  // If another tab deletes the thread, its journal starts again from nothing.
  const timeline = useMemo(() => new Timeline(), [events[0]?.time]);
  timeline.catchUp(events);

  const tour = address.remote ? undefined : tourOf(address.id);
  const run = useMemo(() => events.findLast((event) => event.type === "run_start"), [events]);
  const prompt = run && textOf(run.content);
  const scripted = !address.remote && !connection.model;
  const lastModel = events.findLast((event) => event.type === "reply")?.model ?? SCRIPTED;

  // A run resumes only under the strategy that began it.
  useEffect(() => setStrategy(run?.strategy), [run?.strategy]);
  useEffect(refreshThreads, [run?.seq, events.length > 0]);

  const actions = useMemo(
    (): ThreadActions => ({
      async fork(at) {
        const fork = await thread.fork({ at, id: newId(`${tour?.id ?? "chat"}-fork`) }).catch(report);
        if (fork) go(linkTo({ ...address, id: fork.id }));
      },
      openFile(path) {
        setPlace({ tab: "Files", path });
        const inspector = document.getElementById("inspector");
        if (!inspector?.checkVisibility()) inspector?.showPopover();
      },
    }),
    [thread],
  );
  const dragging = useFileDrop((files) => upload(thread, files).then(() => actions.openFile(), report));

  const example = prompt ?? "Hello!";
  const code = () =>
    address.remote
      ? remoteSnippet(connection.settings, example)
      : snippet(connection.settings, setupOf(connection, tour, strategy), example);
  const title = tour?.title ?? (textOf(state.messages[0]?.content ?? []).slice(0, 80) || "New thread");

  return (
    <>
      <main class={dragging ? "view dragging" : "view"}>
        <TopBar
          title={title}
          actions={
            <>
              {run && <IconButton icon="branch" label="Fork this thread" onClick={() => actions.fork()} />}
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
          <span class={`status ${status}`} role="status">
            {STATUS[status]}
          </span>
        </TopBar>
        {tour && (
          <div class="tour-note">
            <p>
              <b>{scripted ? "Scripted model, real everything else." : `${tour.label}.`}</b> {tour.hint}
            </p>
            {tour.invitesReload && status === "running" && (
              <button type="button" class="button primary" onClick={() => location.reload()}>
                <Icon name="reload" /> Reload now
              </button>
            )}
          </div>
        )}
        <Follow label="Timeline">
          {status === "idle" && <Welcome scripted={scripted} remote={address.remote} />}
          <ActionsContext.Provider value={actions}>
            <LiveContext.Provider value={{ state, timeline }}>
              <LaneView lane={timeline.root} />
            </LiveContext.Provider>
          </ActionsContext.Provider>
          <NextStep
            thread={thread}
            state={state}
            tour={tour}
            lacksModel={scripted && (!tour || lastModel !== SCRIPTED)}
          />
        </Follow>
        <Composer
          thread={thread}
          state={state}
          scripted={scripted}
          suggestion={tour?.steer && !events.some(({ type }) => type === "steer") ? tour.steer : undefined}
          strategy={tour || address.remote ? undefined : { name: strategy, choose: setStrategy }}
        />
      </main>
      <Inspector thread={thread} state={state} code={code} place={place} onMove={setPlace} />
    </>
  );
}

function Welcome({ scripted, remote }: { scripted: boolean; remote?: boolean }) {
  const { connection, chooseModel } = usePage();
  const reach =
    connection.settings.kind === "tab"
      ? ""
      : ", or ask about the orders of ingrid@example.com in the sample shop";
  return (
    <div class="welcome">
      <Topo tour="support" />
      <h2>{scripted ? "Your own questions need a real model" : "What should the agent do?"}</h2>
      <p>
        {scripted && "Run one inside this tab with no key, or bring Claude or a server of your own."}
        {remote && "This thread runs on your Worker, with the tools that you gave it there."}
        {!scripted && !remote && `It has files of its own. Drop some here and ask about them${reach}.`}
      </p>
      {scripted && (
        <button type="button" class="button primary large" onClick={chooseModel}>
          Choose a model
        </button>
      )}
    </div>
  );
}

export function WorkerNeeded() {
  const { chooseModel } = usePage();
  const connect = (
    <button type="button" class="button primary" onClick={chooseModel}>
      Connect
    </button>
  );
  return (
    <main class="view">
      <TopBar title="Thread on a Worker">
        <h1>Thread on a Worker</h1>
      </TopBar>
      <div class="column">
        <Notice title="Connect to your Worker to see this thread" actions={connect}>
          The thread is safe there. This page forgot the token when it was reloaded.
        </Notice>
      </div>
    </main>
  );
}
