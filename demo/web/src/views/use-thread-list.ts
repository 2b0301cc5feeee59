// The sidebar's threads, kept up to date.
import { useEffect, useState } from "preact/hooks";
import { openThread, runs } from "../agent.ts";
import { usePage } from "../page.ts";
import { type Listed, listThreads } from "../threads.ts";
import { loadTourOf } from "../tours/index.ts";

/** Nothing tells of a run that ends in another tab or on the Worker, so the list is read this often while one goes on. */
const POLL_INTERVAL = 2000;

/** The threads in this browser, or those on the Worker. */
export function useThreadList(remote: boolean, revision: number): Listed[] {
  const { connection, report } = usePage();
  const [threads, setThreads] = useState<Listed[]>([]);
  const busy = threads.some(({ status, jobs }) => status === "running" || (jobs && !remote));

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const refresh = () =>
      listThreads(connection, remote).then(
        (listed) => signal.aborted || setThreads(listed),
        // In an outage the last list stays, and the open thread says what is wrong.
        (error) => error.code === "server_unreachable" || report(error),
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
