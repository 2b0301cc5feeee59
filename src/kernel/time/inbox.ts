// Messages, signals and cancellations. Each is an event that needs no lock, so it can come at any time, from any process.

import { ignore } from "../base/async.ts";
import { checkLabel, demandInput } from "../base/checks.ts";
import { SeleError, threadBusy } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import { givenJson } from "../base/json.ts";
import { checkNote, type Input, inputParts } from "../contracts/parts.ts";
import type { SendOptions } from "../contracts/thread.ts";
import type { History } from "../fold/history.ts";
import type { Entry } from "../fold/recorded.ts";
import type { Setup } from "../run/setup.ts";
import { type Driver, screen, screenAppNote, screenSent, type User } from "./driver.ts";
import { updateDue } from "./due.ts";
import { cancelJob } from "./job.ts";
import { listIfNew } from "./launch.ts";

/** When the signals that wait fill the inbox, one that nobody has wanted for this long makes room. */
const STALE_AFTER = 86_400_000;

type Delivery = Entry & { type: "inbox" | "signal" };

export async function send(
  thread: Driver,
  user: User,
  input: Input,
  { id = randomId(), at, note }: SendOptions = {},
): Promise<void> {
  const parts = inputParts(input);
  checkLabel("A message's id", id);
  checkNote(note);
  demandInput(at === undefined || Number.isFinite(at), "at must be a time in milliseconds since 1970.");
  // A message from a tool is the agent waking itself.
  const wakes = user.by && (user.by.record.start.wakes ?? 0) + 1;
  if ((wakes ?? 0) > thread.setup.limits.maxWakes)
    throw new SeleError(
      "inbox_full",
      "The agent has woken itself too many times in a row (limits.maxWakes).",
    );
  await deliver(thread, user, async () => ({
    type: "inbox",
    id,
    content: await screen(thread, parts, user),
    note: await screenAppNote(thread, note, user),
    at,
    wakes,
    giver: user.by ? user.by.giver : thread.contexts.give(user, thread.journal.history),
  }));
}

export async function signal(
  thread: Driver,
  user: User,
  name: string,
  given: unknown,
  { id = randomId() }: { id?: string } = {},
): Promise<void> {
  checkLabel("A signal's name", name);
  checkLabel("A signal's id", id);
  // `undefined` is what a timeout gives.
  const data = givenJson("A signal's data", given) ?? null;
  await deliver(thread, user, async () => ({
    type: "signal",
    id,
    name,
    data: await screenSent(thread, "signal", data, user),
  }));
}

function deliver(thread: Driver, user: User, make: () => Promise<Delivery>): Promise<void> {
  const { journal, setup, address } = thread;
  const { by } = user;
  thread.visit(user);
  return thread.read(async () => {
    const entry = await make();
    await journal.append(async () => {
      const { history } = journal;
      if (by) journal.demandEpoch(by.epoch);
      if (by?.lost) throw threadBusy();
      // Also for an id that is known: whoever sends a moved thread's message again wants it to run.
      const waking: Entry[] = history.asleepBefore && !by ? [{ type: "wake" }] : [];
      if (history.has(entry.type, entry.id)) return waking;
      const room = makeRoom(history, entry, setup);
      await listIfNew(thread);
      return [...waking, ...room, entry];
    });
    // It is stored, and was marked as due before that, so a failure here is no reason to have it sent again.
    await updateDue(setup.store, address, journal).catch(ignore);
  });
}

function makeRoom({ inbox, signals, open }: History, entry: Delivery, setup: Setup): Entry[] {
  const { size } = entry.type === "inbox" ? inbox : signals;
  if (size < setup.limits.maxInbox) return [];
  if (entry.type === "signal") {
    const held = [...signals.values()];
    const wanted = open.flatMap(({ waiting }) => Array.from(waiting.values(), ({ signal }) => signal));
    const count = (names: (string | undefined)[]) => names.filter((name) => name === entry.name).length;
    if (count(wanted) > count(held.map(({ name }) => name))) return [];
    const stale = held.find(({ name, time }) => time <= setup.now() - STALE_AFTER && !wanted.includes(name));
    if (stale) return [{ type: "cancel", id: stale.id, ofSignal: true }];
  }
  throw new SeleError("inbox_full", `${size} are waiting already, which is limits.maxInbox.`);
}

export async function cancel(thread: Driver, { roles }: User, id: string): Promise<void> {
  const { journal } = thread;
  checkLabel("The id to cancel", id);
  await thread.read(() =>
    journal.append(() => {
      const { inbox, jobs, signals } = journal.history;
      const job = jobs.get(id);
      if (job) return cancelJob(job);
      if (inbox.has(id)) return [{ type: "cancel", id }];
      // Signals are the server's, and a handle with roles is a person's.
      return signals.has(id) && !roles ? [{ type: "cancel", id, ofSignal: true }] : [];
    }),
  );
  await thread.live.get(id)?.result.catch(ignore);
}
