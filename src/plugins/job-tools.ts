// Tools with which a model sets itself a reminder, and looks after its background jobs.

import type { Tool } from "../kernel/index.ts";
import { readTime, zoneNamed } from "./local-time.ts";
import { object, simpleSchema, string } from "./simple-schema.ts";

type SetReminder = Tool<{ minutes?: number; at?: string; note: string }, "set_reminder">;
type ListJobs = Tool<Record<string, never>, "list_jobs">;
type CancelJob = Tool<{ id: string }, "cancel_job">;

const MINUTE = 60_000;

/**
 * `set_reminder`, `list_jobs` and `cancel_job`. A reminder is a job that sleeps, so the other two serve for it too.
 *
 * @example
 * createAgent({ model, tools: [refund, ...jobTools()] });
 */
export function jobTools(): [SetReminder, ListJobs, CancelJob] {
  const setReminder: SetReminder = {
    name: "set_reminder",
    description:
      'Be woken with a note, after some minutes or at a local time such as "2027-03-01 09:00". The conversation goes on meanwhile.',
    input: simpleSchema(object({ note: string }, { minutes: { type: "number", minimum: 0 }, at: string })),
    normalize(input) {
      const { minutes, at } = input;
      if (at ? minutes : minutes === undefined) throw new Error("Give either minutes or at.");
      if (at && Number.isNaN(readTime(at, zoneNamed("UTC"), 0)))
        throw new Error(
          'at must be a date and time such as "2027-03-01 09:00", or a time of day such as "21:30".',
        );
      return input;
    },
    background: true,
    undoable: true,
    async steps({ minutes = 0, at, note }, scope, { timeZone }) {
      if (at) {
        const zone = zoneNamed(timeZone);
        const now = await scope.step("now", () => Date.now());
        const due = readTime(at, zone, now);
        if (due < now - MINUTE) throw new Error(`${at} has passed. It is now ${zone.show(now)}.`);
        await scope.sleep(Math.max(0, due - Date.now()));
      } else await scope.sleep(minutes * MINUTE);
      return `Your reminder: ${note}`;
    },
  };

  const listJobs: ListJobs = {
    name: "list_jobs",
    description: "List your background jobs and reminders that have not ended.",
    input: simpleSchema(object({})),
    idempotent: true,
    readOnly: true,
    run(_, { thread: { state } }) {
      const jobs = state.jobs.map((job) => {
        const until = state.waits.find((wait) => wait.job === job.id)?.until;
        // A wait may be longer than a date can say.
        return { ...job, until: until && new Date(until).toJSON() };
      });
      return jobs.length ? jobs : "There are no jobs.";
    },
  };

  const cancelJob: CancelJob = {
    name: "cancel_job",
    description: "End a background job or a reminder. Nothing more will come of it.",
    input: simpleSchema(object({ id: string })),
    idempotent: true,
    async run({ id }, { thread }) {
      // `cancel` also takes back messages, which are not the model's to take.
      if (!thread.state.jobs.some((job) => job.id === id))
        throw new Error(`No open job has the id "${id}". Call list_jobs.`);
      await thread.cancel(id);
      return `Cancelled ${id}.`;
    },
  };
  return [setReminder, listJobs, cancelJob];
}
