/** @jsxImportSource preact */
// The events as they are stored.

import { useMemo, useState } from "preact/hooks";
import { Code } from "../elements/ui/blocks.tsx";
import { Fold } from "../elements/ui/controls.tsx";
import type { DurableEvent } from "../kernel/contracts/events.ts";
import { Paged } from "./paged.tsx";
import { eventsOf, type Subject } from "./subject.ts";

function subjectOf(event: DurableEvent): string {
  if ("name" in event) return event.name;
  if (event.type === "tool_call") return event.call.name;
  if ("path" in event) return event.path;
  if ("error" in event) return event.error?.code ?? "";
  return event.agent === "main" ? "" : event.agent;
}

/** A recorded request is only references, and the Steps tab shows it whole. */
const asJson = (event: DurableEvent, indent?: number) =>
  JSON.stringify({ ...event, request: undefined }, null, indent);

export function Journal(subject: Subject) {
  const [query, setQuery] = useState("");
  const list = useMemo(() => {
    const wanted = query.trim().toLowerCase();
    const events = eventsOf(subject);
    const rows = wanted ? events.filter((event) => asJson(event).toLowerCase().includes(wanted)) : events;
    if (!rows.length)
      return <p class="aside">{wanted ? "No event has that text." : "This thread has no events yet."}</p>;
    return (
      <Paged class="journal" rows={rows}>
        {(event) => (
          <li key={event.seq}>
            <Fold
              summary={
                <>
                  <small class="seq">{event.seq}</small> <b>{event.type}</b>{" "}
                  <span class="excerpt grow">{subjectOf(event)}</span>
                </>
              }
            >
              {() => <Code text={asJson(event, 2)} />}
            </Fold>
          </li>
        )}
      </Paged>
    );
  }, [subject.state.events, query]);
  return (
    <section>
      <input
        type="search"
        aria-label="Search the events"
        placeholder="Search the events"
        value={query}
        onInput={(event) => setQuery(event.currentTarget.value)}
      />
      {list}
    </section>
  );
}
