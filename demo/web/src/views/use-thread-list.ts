// The sidebar's threads, kept up to date.
import { useEffect, useState } from "preact/hooks";
import { openThread, runs } from "../agent.ts";
import { usePage } from "../page.ts";
import { type Listed, listThreads } from "../threads.ts";
import { loadTourOf } from "../tours/index.ts";

/** Nothing tells of a run that ends in another tab or on the Worker, or that an outage is over, so the list is read this often meanwhile. */
const POLL_INTERVAL = 2000;

/** The threads in this browser, or those on the Worker. */
export function useThreadList(remote: boolean, revision: number): Listed[] {
  const { connection, worker, setWorker, report } = usePage();
  const [threads, setThreads] = useState<Listed[]>([]);
  const busy =
    (remote && worker === "down") ||
    threads.some(({ status, jobs }) => status === "running" || (jobs && !remote));

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const refresh = () =>
      listThreads(connection, remote).then(
        (listed) => {
          if (signal.aborted) return;
          setThreads(listed);
          if (remote) setWorker(connection.remote && "up");
        },
        (error) => {
          if (signal.aborted) return;
          // In an outage the last list stays.
          const isOutage = error.code === "server_unreachable";
          if (remote) setWorker(isOutage ? "down" : undefined);
          if (!isOutage) report(error);
        },
      );
    refresh();
    // Another tab may have made or deleted some.
    addEventListener("focus", refresh, { signal });
    if (!remote) runs.addEventListener("change", refresh, { signal });
    const timer = busy ? setInterval(refresh, POLL_INTERVAL) : undefined;
    return () => {
      listening.abort();
      clearInterval(timer);
    };
  }, [connection, revision, busy]);

  // A browser that is short of room may otherwise clear the threads without asking.
  const hasOwn = !remote && threads.length > 0;
  useEffect(() => void (hasOwn && navigator.storage?.persist?.()), [hasOwn]);

  // Only an open thread wakes by itself. `agent.wake()` will not do here, since the threads belong to different agents.
  const sleeping = remote ? [] : threads.filter(({ jobs }) => jobs);
  useEffect(() => {
    const stops = sleeping.map((thread) =>
      loadTourOf(thread.id).then(() => openThread(connection, thread).subscribe(() => {}), report),
    );
    return () => {
      for (const each of stops) each.then((stop) => stop?.());
    };
  }, [connection, sleeping.map(({ id }) => id).join()]);

  return threads;
}
