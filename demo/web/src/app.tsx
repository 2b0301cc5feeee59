import { useEffect, useMemo, useState } from "preact/hooks";
import { isInUse, runs } from "./agent.ts";
import { explain } from "./models/advice.ts";
import { type Connection, connectTo, scripted } from "./models/connection.ts";
import { hasSecret, recall, remember } from "./models/saved-settings.ts";
import { useForgetting } from "./models/use-forgetting.ts";
import { type Page, PageContext, usePage } from "./page.ts";
import { linkTo, type Route, useRoute } from "./route.ts";
import type { ThreadRef } from "./thread-ids.ts";
import { COMPARISON } from "./tours/catalogue.ts";
import { loadTour, loadTourOf } from "./tours/index.ts";
import { lazy } from "./ui/lazy.tsx";
import { Notice } from "./ui/notice.tsx";
import { Toast } from "./ui/toast.tsx";
import { WorkerNeeded } from "./views/empty-states.tsx";
import { Home } from "./views/home.tsx";
import { Sidebar } from "./views/sidebar.tsx";
import { ThreadView } from "./views/thread-view.tsx";

const Compare = lazy(async () => {
  const [{ Compare }] = await Promise.all([import("./compare/compare.tsx"), loadTour(COMPARISON)]);
  return Compare;
});
const Manual = lazy(async () => (await import("./manual/manual.tsx")).Manual);
const ModelDialog = lazy(async () => (await import("./models/model-dialog.tsx")).ModelDialog);

const INSECURE =
  "Browsers give a page its locks and random ids only over HTTPS or on localhost. Open it there.";

/** A model in the tab is freed once the runs that stay on it are over. */
function retire(connection: Connection): void {
  if (isInUse(connection)) runs.addEventListener("change", () => retire(connection), { once: true });
  else connection.release?.();
}

export function App() {
  const route = useRoute();
  const [connection, setConnection] = useState<Connection>();
  const [choosing, setChoosing] = useState(false);
  const [revision, setRevision] = useState(0);
  const [worker, setWorker] = useState<Page["worker"]>();
  const [error, setError] = useState<{ text: string; time: number }>();

  useEffect(() => {
    const { settings, complete } = recall();
    if (complete) connectTo(settings).then(setConnection, () => setConnection(scripted()));
    else setConnection(scripted());
  }, []);

  useForgetting(() => connection && hasSecret(connection.settings) && setConnection(scripted()));

  const page = useMemo<Page | undefined>(
    () =>
      connection && {
        connection,
        worker,
        setWorker,
        chooseModel: () => setChoosing(true),
        refreshThreads: () => setRevision((revision) => revision + 1),
        report: (error) => setError({ text: explain(error), time: Date.now() }),
      },
    [connection, worker],
  );
  if (!isSecureContext)
    return (
      <Notice tone="error" title="This page needs HTTPS">
        {INSECURE}
      </Notice>
    );
  if (!page) return null;

  const use = (next: Connection) => {
    retire(page.connection);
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
      {error && <Toast key={error.time} text={error.text} onDismiss={() => setError(undefined)} />}
    </PageContext.Provider>
  );
}

function View({ route, connection }: { route: Route; connection: Connection }) {
  if (route.view === "manual") return <Manual path={route.path} heading={route.heading} />;
  if (route.view !== "thread") return route.view === "compare" ? <Compare /> : <Home />;
  if (route.thread.remote && !connection.remote) return <WorkerNeeded />;
  return <LoadedThread key={linkTo(route.thread)} address={route.thread} isNew={route.isNew} />;
}

function LoadedThread({ address, isNew }: { address: ThreadRef; isNew: boolean }) {
  const { report } = usePage();
  const [loaded, setLoaded] = useState(false);
  useEffect(() => void loadTourOf(address.id).then(() => setLoaded(true), report), []);
  return loaded ? <ThreadView address={address} isNew={isNew} /> : null;
}
