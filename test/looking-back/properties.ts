// What must hold for any recorded thread.
import { textOf } from "sele";
import { replay, requestAt } from "sele/testing";
import { expect } from "vitest";
import { recordThread } from "./random-threads.ts";

const jsonOf = ({ system, tools, messages, output }) => JSON.stringify({ system, tools, messages, output });
const namesIn = (events) =>
  new Map(
    events
      .flatMap(({ call, content = [] }) => [call ?? [], ...content].flat())
      .map(({ id, name }) => [id, name]),
  );

/** Gives the kinds of event that the thread had, and of change that was tried on it. */
export async function checkThread(seed) {
  const { exported, options, world, answers } = await recordThread(seed);
  const events = exported.events.map((event, index) => ({ ...event, seq: index + 1 }));
  const seen = new Set(events.map(({ type }) => type));
  const { effects } = world;

  const same = await replay(exported, options);
  expect(same.differences, `seed ${seed}`).toEqual([]);

  for (const { seq, type, request, content, text } of events) {
    if (!request) continue;
    const got = jsonOf(await requestAt(exported, seq));
    // Each answer in words has a number of its own. For any other reply, some request must be the same.
    const answer = /Answer \d+\./.exec(
      type === "compaction" ? text.split("<summary>")[1] : textOf(content ?? []),
    )?.[0];
    const sent = answers
      .filter(({ reply }) => !answer || reply === answer)
      .map((each) => jsonOf(each.request));
    expect(sent.includes(got), `seed ${seed}, event ${seq}`).toBe(true);
  }

  const names = namesIn(events);
  const isOf = (name) => (event) => names.get(event.id) === name && event.type === "tool_start";
  const changes = {
    rule: [events.find(isOf("pay")), "approval", { interruptOn: { ...options.interruptOn, pay: true } }],
    tool: [
      events.find(isOf("order")),
      "call",
      {
        tools: options.tools.map((tool) =>
          tool.name === "order" ? { ...tool, input: { type: "object", required: ["new"] } } : tool,
        ),
      },
    ],
    strategy: [
      events.find(({ step, type }) => step !== undefined || type === "reply"),
      expect.any(String),
      {
        strategy: {
          ...options.strategy,
          run: (scope) => scope.step("new", () => world.effects++).then(() => options.strategy.run(scope)),
        },
      },
    ],
  };
  for (const [name, [event, kind, change]] of Object.entries(changes)) {
    // A run that is stopped or fails in its first step has nothing on record to differ from.
    if (
      !event ||
      (name === "strategy" &&
        events.some(({ seq, type }) => seq < event.seq && /^run_(end|error)/.test(type)))
    )
      continue;
    const { differences } = await replay(exported, { ...options, ...change });
    expect(differences, `seed ${seed}, ${name}`).toContainEqual(
      expect.objectContaining({ seq: event.seq, kind }),
    );
    seen.add(`a changed ${name}`);
  }
  expect(world.effects, `seed ${seed}`).toBe(effects);
  return seen;
}
