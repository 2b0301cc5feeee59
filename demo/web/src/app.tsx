import { useEffect, useMemo, useState } from "preact/hooks";
import { type Connection, connectTo, recall, remember, scripted } from "./models/connection.ts";
import { ModelDialog } from "./models/model-dialog.tsx";
import { type Page, PageContext } from "./page.ts";
import { linkTo, type Route, useRoute } from "./route.ts";
import { messageOf } from "./ui/format.ts";
import { IconButton } from "./ui/icon.tsx";
import { Notice } from "./ui/notice.tsx";
import { Compare } from "./views/compare.tsx";
import { Home } from "./views/home.tsx";
import { Sidebar } from "./views/sidebar.tsx";
import { ThreadView, WorkerNeeded } from "./views/thread-view.tsx";

const INSECURE =
  "Browsers give a page its locks and random ids only over HTTPS or on localhost. Open it there.";

export function App() {
  const route = useRoute();
  const [connection, setConnection] = useState<Connection>();
  const [choosing, setChoosing] = useState(false);
  const [revision, setRevision] = useState(0);
  const [error, setError] = useState<string | undefined>(isSecureContext ? undefined : INSECURE);

  useEffect(() => {
    const { settings, complete } = recall();
    if (complete) connectTo(settings).then(setConnection, () => setConnection(scripted()));
    else setConnection(scripted());
  }, []);

  const page = useMemo<Page | undefined>(
    () =>
      connection && {
        connection,
        chooseModel: () => setChoosing(true),
        refreshThreads: () => setRevision((revision) => revision + 1),
        report: (error) => setError(messageOf(error)),
      },
    [connection],
  );
  if (!page) return null;

  const use = (next: Connection) => {
    page.connection.release?.();
    remember(next.settings);
    setConnection(next);
  };

  return (
    <PageContext.Provider value={page}>
      <Sidebar route={route} revision={revision} />
      <View route={route} connection={page.connection} />
      {choosing && (
        <ModelDialog current={page.connection} onConnect={use} onClose={() => setChoosing(false)} />
      )}
      {error && (
        <div class="toast">
          <Notice tone="error" title="Something went wrong">
            {error}
          </Notice>
          <IconButton icon="close" label="Dismiss" onClick={() => setError(undefined)} />
        </div>
      )}
    </PageContext.Provider>
  );
}

function View({ route, connection }: { route: Route; connection: Connection }) {
  if (route.view !== "thread") return route.view === "compare" ? <Compare /> : <Home />;
  if (route.thread.remote && !connection.remote) return <WorkerNeeded />;
  return <ThreadView key={linkTo(route.thread)} address={route.thread} />;
}
