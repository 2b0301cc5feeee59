// Messages, signals and cancellations. Each is an event that needs no lock, so it can come at any time, from any process.

import { ignore } from "../base/async.ts";
import { checkLabel, demandInput } from "../base/checks.ts";
import { SeleError } from "../base/errors.ts";
import { randomId } from "../base/ids.ts";
import { givenJson } from "../base/json.ts";
import { type Input, inputParts } from "../contracts/parts.ts";
import type { SendOptions, ThreadOptions } from "../contracts/thread.ts";
import type { Entry } from "../fold/recorded.ts";
import { screen, screenSent } from "../thread/commands.ts";
import type { Writer } from "../thread/writer.ts";
import { updateDue } from "./due.ts";
import { cancelJob } from "./job.ts";
import { listIfNew } from "./launch.ts";

export async function send(
  writer: Writer,
  user: ThreadOptions,
  input: Input,
  { id = randomId(), at }: SendOptions = {},
): Promise<void> {
  const parts = inputParts(input);
  checkLabel("A message's id", id);
  demandInput(at === undefined || Number.isFinite(at), "at must be a time in milliseconds since 1970.");
  // A message that comes while a tool is running may be that tool's, so it counts as the agent waking itself.
  // A handle with roles is a person's.
  const busy = [...writer.live.values()].filter(({ stretch }) => stretch.running.size && !user.roles);
  const wakes = busy.length
    ? Math.max(...busy.map(({ stretch }) => stretch.record.start.wakes ?? 0)) + 1
    : undefined;
  if ((wakes ?? 0) > writer.setup.limits.maxWakes)
    throw new SeleError(
      "inbox_full",
      "The agent has woken itself too many times in a row (limits.maxWakes).",
    );
  writer.context = user.context ?? writer.context;
  await deliver(writer, async () => ({
    type: "inbox",
    id,
    content: await screen(writer, parts, user),
    at,
    wakes,
  }));
}

export async function signal(
  writer: Writer,
  user: ThreadOptions,
  name: string,
  given: unknown,
  { id = randomId() }: { id?: string } = {},
): Promise<void> {
  checkLabel("A signal's name", name);
  checkLabel("A signal's id", id);
  // `undefined` is what a timeout gives.
  const data = givenJson("A signal's data", given) ?? null;
  await deliver(writer, async () => ({
    type: "signal",
    id,
    name,
    data: await screenSent(writer, "signal", data, user),
  }));
}

function deliver(writer: Writer, make: () => Promise<Entry & { type: "inbox" | "signal" }>): Promise<void> {
  const { journal, setup, address } = writer;
  return writer.read(async () => {
    const entry = await make();
    await journal.append(async () => {
      const { history } = journal;
      if (history.has(entry.type, entry.id)) return [];
      const { size } = entry.type === "inbox" ? history.inbox : history.signals;
      if (size >= setup.limits.maxInbox)
        throw new SeleError("inbox_full", `${size} are waiting already, which is limits.maxInbox.`);
      await listIfNew(writer);
      return [entry];
    });
    // It is stored, and was marked as due before that, so a failure here is no reason to have it sent again.
    await updateDue(setup.store, address, journal).catch(ignore);
  });
}

export async function cancel(writer: Writer, id: string): Promise<void> {
  const { journal } = writer;
  checkLabel("The id to cancel", id);
  await writer.read(() =>
    journal.append(() => {
      const { inbox, jobs } = journal.history;
      const job = jobs.get(id);
      if (job) return cancelJob(job);
      return inbox.has(id) ? [{ type: "cancel", id }] : [];
    }),
  );
  await writer.live.get(id)?.result.catch(ignore);
}
