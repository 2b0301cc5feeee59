import { useMemo, useState } from "preact/hooks";
import type { DurableEvent } from "sele";
import { Fold } from "../timeline/row.tsx";
import { Code } from "../ui/code.tsx";

const PAGE = 100;

function subjectOf(event: DurableEvent): string {
  if ("name" in event) return event.name;
  if (event.type === "tool_call") return event.call.name;
  if ("path" in event) return event.path;
  return event.agent === "main" ? "" : event.agent;
}

/** The events as they are stored, newest first. */
export function Journal({ events }: { events: readonly DurableEvent[] }) {
  const [limit, setLimit] = useState(PAGE);
  return useMemo(
    () => (
      <section>
        <p class="footnote">
          A thread is only this list of events. The timeline, a resume and a fork are all made from it.
        </p>
        <ol class="journal">
          {events
            .slice(-limit)
            .toReversed()
            .map((event) => (
              <li key={event.seq}>
                <Fold
                  summary={
                    <>
                      <small>{event.seq}</small> <b>{event.type}</b>{" "}
                      <span class="excerpt">{subjectOf(event)}</span>
                    </>
                  }
                >
                  {() => <Code text={JSON.stringify(event, null, 2)} colour />}
                </Fold>
              </li>
            ))}
        </ol>
        {events.length > limit && (
          <button type="button" class="button" onClick={() => setLimit(limit + PAGE)}>
            Show earlier events
          </button>
        )}
      </section>
    ),
    [events, limit],
  );
}
