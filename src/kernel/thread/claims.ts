// A page's claim on a call that waits for an answer. It is stored before the page runs the call, so only one page does.

import { checkLabel, demandInput } from "../base/checks.ts";
import { jsonForm } from "../base/json.ts";
import type { Claim } from "../contracts/result.ts";
import type { ClaimOptions, ThreadOptions } from "../contracts/thread.ts";
import type { CallRecord } from "../fold/call-record.ts";
import type { Entry } from "../fold/recorded.ts";
import { checkRole } from "./decisions.ts";
import type { Writer } from "./writer.ts";

/** How long after a tool's timeout a page that is alive has to report it, in milliseconds. */
const GRACE = 2000;

export async function claim(
  writer: Writer,
  user: ThreadOptions,
  id: string,
  { by, lease: asked = Infinity }: ClaimOptions,
): Promise<Claim | undefined> {
  checkLabel("A claim's by", by);
  demandInput(by && asked >= 0, "A claim needs by, and a lease of 0 or more milliseconds.");
  let granted: Claim | undefined;
  function entries(): Entry[] {
    granted = undefined;
    const now = writer.setup.now();
    const { history } = writer.journal;
    const record = history.open.find(({ asking }) => asking.has(id));
    const pending = record?.asking.get(id);
    // A copy sleeps until someone asks for it, or its calls would run as soon as it is shown.
    if (!record || record.dormant || pending?.needs !== "answer" || pending.schema) return [];
    const { agent, scope, job, claimedBy, expiresAt = Infinity, handout } = pending;
    if (claimedBy ? claimedBy !== by : expiresAt <= now) return [];
    checkRole(user, pending);

    const { harmless, ...given } = handout ?? { input: pending.input };
    const lease = Math.min(asked, (given.timeout ?? Infinity) + GRACE);
    const call = record.calls.get(id) as CallRecord;
    const key = call.key ?? history.keyFor(call.name, call.input) ?? record.defaultKey(id);
    // JSON has no `Infinity`.
    granted = { ...jsonForm(given), idempotencyKey: key, lease: Math.min(lease, Number.MAX_VALUE) };
    const until = lease < Infinity ? now + lease : pending.expiresAt;
    const claimed: Entry = { type: "claim", id, by, until, agent, scope, job };
    if (call.started) return [claimed];
    return [claimed, { type: "tool_start", id, key, harmless, claimed: true, agent, scope, job }];
  }
  await writer.read(() => writer.journal.append(entries));
  return granted;
}
