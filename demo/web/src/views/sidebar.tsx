import { useEffect, useRef, useState } from "preact/hooks";
import { latestRace } from "../compare/race.ts";
import { usePage } from "../page.ts";
import { go, linkTo, linkToNew, type Route } from "../route.ts";
import { newId, originOf } from "../thread-ids.ts";
import { deleteThread, importThread, type Listed } from "../threads.ts";
import { FileButton } from "../ui/file-button.tsx";
import { STATUS } from "../ui/format.ts";
import { Icon, IconButton } from "../ui/icon.tsx";
import { saved } from "../ui/saved.ts";
import { useThreadList } from "./use-thread-list.ts";

const ORIGINS = { fork: "Fork", import: "Imported" };

const when = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** Only what may need a look: a thread that is done says nothing. */
function statusOf({ status, pending, jobs }: Listed): { tone: string; text?: string } | undefined {
  if (pending) return { tone: "paused", text: STATUS.paused };
  if (status === "running" || status === "failed" || status === "interrupted")
    return { tone: status, text: STATUS[status] };
  return jobs || status === "paused" ? { tone: "", text: "Waiting" } : undefined;
}

export function Sidebar({ route, revision }: { route: Route; revision: number }) {
  const { connection, worker, report } = usePage();
  const drawer = useRef<HTMLElement>(null);
  // The comparison's threads have their own page.
  const racing = latestRace.get()?.entrants.map(({ id }) => id) ?? [];
  const threads = [...useThreadList(false, revision), ...useThreadList(true, revision)]
    .filter(({ id }) => !racing.includes(id))
    .sort((a, b) => b.updatedAt - a.updatedAt);
  const current = route.view === "thread" ? linkTo(route.thread) : undefined;
  useEffect(() => void drawer.current?.togglePopover(false), [route]);

  return (
    <nav ref={drawer} id="sidebar" class="sidebar" popover="auto" aria-label="Main">
      <a class="brand" href="#tours">
        <img src="icon.svg" alt="" width={28} height={28} /> Sele
      </a>
      <div class="places">
        <a href="#tours" aria-current={route.view === "home" ? "page" : undefined}>
          <Icon name="peak" /> Tours
        </a>
        <a href="#compare" aria-current={route.view === "compare" ? "page" : undefined}>
          <Icon name="columns" /> Compare strategies
        </a>
        <a href="#manual" aria-current={route.view === "manual" ? "page" : undefined}>
          <Icon name="file" /> Manual
        </a>
        <button
          type="button"
          id="new-thread"
          onClick={() => go(linkToNew({ id: newId(), remote: !!connection.remote }))}
        >
          <Icon name="plus" /> New thread
        </button>
        <FileButton
          accept=".json"
          onPick={([file]) =>
            file && importThread(connection, file).then((thread) => go(linkTo(thread)), report)
          }
        >
          <Icon name="upload" /> Import a thread
        </FileButton>
      </div>
      <h2>Threads</h2>
      <div class="threads">
        {worker === "down" && (
          <p class="empty outage" role="status">
            Your Worker does not answer. Its threads are listed as soon as it is back.
          </p>
        )}
        {threads.length === 0 && worker !== "down" && (
          <p class="empty">Threads are kept in this browser, and survive a reload.</p>
        )}
        <ul>
          {threads.map((thread) => (
            <ThreadLink key={linkTo(thread)} thread={thread} current={linkTo(thread) === current} />
          ))}
        </ul>
      </div>
      <ThemeSwitch />
    </nav>
  );
}

function ThreadLink({ thread, current }: { thread: Listed; current: boolean }) {
  const { connection, refreshThreads, report } = usePage();
  const title = thread.title || "Untitled";
  const status = statusOf(thread);
  const origin = originOf(thread.id);
  const notes = [thread.remote && "Worker", origin && ORIGINS[origin.kind], when.format(thread.updatedAt)];

  const row = useRef<HTMLLIElement>(null);

  async function remove() {
    if (!confirm(`Delete “${title}” and its files?`)) return;
    if (current) go("#tours");
    await deleteThread(connection, thread);
    // The button is about to go, and the focus would fall to the top of the page.
    const neighbour = row.current?.nextElementSibling ?? row.current?.previousElementSibling;
    if (row.current?.contains(document.activeElement))
      (neighbour?.querySelector("button") ?? document.getElementById("new-thread"))?.focus();
    refreshThreads();
  }

  return (
    <li ref={row}>
      <a class="thread-link" href={linkTo(thread)} aria-current={current ? "page" : undefined}>
        <span>{title}</span>{" "}
        <small>
          {status && <b class={status.tone}>{status.text} · </b>}
          {notes.filter(Boolean).join(" · ")}
        </small>
      </a>
      <IconButton icon="trash" label={`Delete ${title}`} onClick={() => remove().catch(report)} />
    </li>
  );
}

const savedTheme = saved<"light" | "dark">("theme");
document.documentElement.dataset.theme = savedTheme.get() ?? "";

function ThemeSwitch() {
  const [theme, setTheme] = useState(
    savedTheme.get() ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
  );
  const other = theme === "dark" ? "light" : "dark";
  function toggle() {
    document.documentElement.dataset.theme = other;
    savedTheme.set(other);
    setTheme(other);
  }
  return (
    <div class="places">
      <button type="button" onClick={toggle}>
        <Icon name={other === "dark" ? "moon" : "sun"} /> {other === "dark" ? "Dark theme" : "Light theme"}
      </button>
    </div>
  );
}
