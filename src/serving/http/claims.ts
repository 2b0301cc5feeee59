// What a client might claim in the text or the history that it sends, and may not.

import { SeleError } from "../../kernel/base/errors.ts";
import type { ThreadExport } from "../../kernel/contracts/thread.ts";
import { newGiver } from "../../kernel/fold/contexts.ts";
import type { Caller } from "./authorize.ts";
import { type Fields, OBJECT, OBJECTS } from "./fields.ts";

/** The letters of the notice with which a job's outcome reaches the model. */
const JOB_NOTICE = "thisisnottheuserspeakingthebackgroundjob";

/** The events that let a call run. Only the agent knows which tools need a role, so these are marked for it. */
const ADMITTING: unknown[] = ["pending", "decision", "tool_start"];

/** Refuses text, or a list of parts, that the model would take for a job's outcome. */
export function refuseJobNotice(input: unknown): void {
  const texts = [input].flat().map((part) => (OBJECT.fits(part) ? part.text : part));
  const text = texts.filter((each) => typeof each === "string").join("");
  if (
    text
      .toLowerCase()
      .replace(/[^a-z]+/g, "")
      .includes(JOB_NOTICE)
  )
    throw new SeleError("forbidden", "This text poses as the outcome of a background job.");
}

/** An export, or a part of one, as a client may import it. It must not give the client what the other routes refuse. */
export function clientImport(data: ThreadExport, caller: Caller, allowSignals?: boolean): ThreadExport {
  // The agent says what is wrong with one that is no export.
  if (!Array.isArray(data.events)) return data;
  if (!OBJECTS.fits(data.events)) throw new SeleError("invalid_input", "An export's events must be objects.");
  const events = data.events.map((event: Fields) => {
    if (event.limits !== undefined) throw refusal("limits of its own");
    if (!countsIn(event).every(isCount)) throw refusal("a usage or a cost that is not a number of 0 or more");
    if (event.actor !== undefined && event.actor !== caller.actor)
      throw refusal("a decision by another actor");
    const isSignal = event.type === "signal" || (event.type === "wait_end" && event.data !== undefined);
    if (isSignal && !allowSignals) throw refusal("a signal");
    if (event.type === "job_start" || event.fromJob !== undefined) throw refusal("a background job");
    refuseJobNotice(event.content ?? event.text ?? (event.message as Fields | undefined)?.content);
    refuseJobNotice(event.note);
    // A client's record would be read back as part of the requests that come later.
    if (event.request !== undefined) event.request = undefined;
    // Whatever the import holds is this client's work, and runs with nobody else's context.
    if (event.type === "run_start" || event.type === "inbox") return { ...event, giver: newGiver(caller) };
    return ADMITTING.includes(event.type) ? { ...event, imported: true } : event;
  });
  return { ...data, events };
}

/** What a run's limits are held against. */
const countsIn = ({ usage, cost, wakes }: Fields): unknown[] => [...Object.values(usage ?? {}), cost, wakes];

const isCount = (value: unknown): boolean => value === undefined || (typeof value === "number" && value >= 0);

const refusal = (what: string) =>
  new SeleError("forbidden", `This thread holds ${what}, so only the server's own code can import it.`);
