// What a thread's page shows when there is no conversation to show.
import { usePage } from "../page.ts";
import { Notice } from "../ui/notice.tsx";
import { Topo } from "./art.tsx";
import { TopBar } from "./top-bar.tsx";

export function Welcome({ scripted, remote }: { scripted: boolean; remote?: boolean }) {
  const { connection, chooseModel } = usePage();
  const reach =
    connection.settings.kind === "tab"
      ? ""
      : ", or ask about the orders of ingrid@example.com in the sample shop";
  return (
    <div class="welcome" slot="empty">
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
          The thread is safe there. This page needs the Worker's address and token to reach it.
        </Notice>
      </div>
    </main>
  );
}

/** To Sele a thread that is gone is like one that never was, and only this browser's own deletions are known. */
export function Gone({ deleted, remote }: { deleted: boolean; remote?: boolean }) {
  const title = deleted ? "Deleted thread" : "Missing thread";
  const back = (
    <a class="button primary" href="#tours">
      Back to the tours
    </a>
  );
  return (
    <main class="view">
      <TopBar title={title}>
        <h1>{title}</h1>
      </TopBar>
      <div class="column">
        {deleted ? (
          <Notice icon="trash" title="This thread was deleted" actions={back}>
            Its messages and files are gone.
          </Notice>
        ) : (
          <Notice
            title={`There is no such thread ${remote ? "on this Worker" : "in this browser"}`}
            actions={back}
          >
            A link does not carry its thread. Export it where it was made, and import it here.
          </Notice>
        )}
      </div>
    </main>
  );
}
