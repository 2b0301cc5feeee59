// Page calls, with the process that stores the thread killed at every write. The model is scripted.
import { createAgent, memoryStore } from "sele";
import { connect, createHandler } from "sele/http";
import { serveTools } from "sele/page";
import { scriptedModel } from "sele/testing";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { faultyStore } from "../support/faulty-store.ts";
import { approve, gate } from "../support/kit.ts";
import { boardScript, moveCard } from "./kit.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** With `local` the page dies with its agent, and is opened again. With `remote` it outlives its server. */
async function tell(place, input, extra, fault) {
  const store = memoryStore();
  const faulty = faultyStore(store, fault);
  const model = scriptedModel(boardScript);
  const open = (store) =>
    createAgent({ model, store, tools: [moveCard(extra)], interruptOn: { move: ({ id }) => id === "a" } });
  const moves = [];
  const move = ({ id }, { idempotencyKey }) => moves.push({ id, idempotencyKey }) && `Moved ${id}.`;

  const handlers = [faulty, store].map((each) =>
    createHandler(open(each), { authorize: () => "ann", onError() {} }),
  );
  const died = gate();
  async function fetch(url, init) {
    if (faulty.dead) return handlers[1](new Request(url, init));
    const lost = died.opened.then(() => Promise.reject(new TypeError("The connection was lost.")));
    lost.catch(() => {});
    const response = await Promise.race([handlers[0](new Request(url, init)), lost]);
    if (faulty.dead) throw new TypeError("The connection was lost.");
    const cut = new TransformStream({ start: (stream) => void lost.catch((error) => stream.error(error)) });
    return new Response(response.body?.pipeThrough(cut), response);
  }

  let thread = (place === "local" ? open(faulty) : connect("http://127.0.0.1", { fetch })).thread("t");
  let stop = serveTools(thread, { move });
  let isReopened = false;
  for (let round = 0; round < 60 && thread.state.status !== "done"; round++) {
    if (faulty.dead) died.open();
    if (faulty.dead && place === "local" && !isReopened) {
      isReopened = true;
      stop();
      thread = open(store).thread("t");
      stop = serveTools(thread, { move });
    }
    const { status, pending } = thread.state;
    const approvals = pending.filter(({ needs }) => needs === "approval").map(approve);
    if (status === "idle") thread.run(input, { id: "r" }).catch(() => {});
    else if (approvals.length || status === "interrupted" || status === "failed")
      thread.resume(approvals).catch(() => {});
    await vi.advanceTimersByTimeAsync(2000);
  }
  const { status, events } = thread.state;
  stop();
  vi.clearAllTimers();
  const started = new Map(
    events.flatMap((event) => (event.type === "tool_start" ? [[event.id, event.input.id]] : [])),
  );
  const results = events.filter(({ type, name }) => type === "tool_result" && name === "move");
  const outcomes = Object.fromEntries(results.map(({ id, outcome }) => [started.get(id), outcome ?? "ok"]));
  return { status, moves, outcomes, writes: faulty.writes };
}

test.each([
  ["local", "move a b", {}],
  ["local", "delegate a", {}],
  ["local", "move a b", { idempotent: true }],
  ["remote", "move a b", {}],
])("%s, %s, %o: a crash at any write repeats no effect, and hides none", async (place, input, extra) => {
  const clean = await tell(place, input, extra, { at: Infinity, commit: false });
  const cards = input.split(" ").slice(1);
  expect([clean.status, clean.moves.length, clean.writes > 15]).toEqual(["done", cards.length, true]);
  for (let at = 1; at <= clean.writes; at++) {
    for (const commit of [false, true]) {
      const { status, moves, outcomes } = await tell(place, input, extra, { at, commit });
      expect(status, `write ${at}, ${commit}`).toBe("done");
      for (const card of cards) {
        const keys = moves.flatMap(({ id, idempotencyKey }) => (id === card ? idempotencyKey : []));
        const effects = extra.idempotent ? new Set(keys).size : keys.length;
        // Only a page that died can leave an outcome unknown.
        const allowed =
          place === "local" && !extra.idempotent ? ["ok 1", "unknown 1", "unknown 0"] : ["ok 1"];
        expect(allowed, `write ${at}, ${commit}`).toContain(`${outcomes[card]} ${effects}`);
      }
    }
  }
});
