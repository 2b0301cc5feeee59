import { treeOfThoughts } from "sele";
import { expect, test, vi } from "vitest";
import { tick } from "../support/kit.ts";
import { json, start } from "./kit.ts";

const answer = ({ prompt }) => prompt.match(/(?<=^\d\. ).*/gm).join(" ");
const kept = (thread) => thread.state.tree.filter((node) => node.kept).map(({ id }) => id);

test("keeps the best of each level, and answers from the best path", async () => {
  const scores = { a: 1, b: 3, c: 2, ba: 1, bb: 1, bc: 4, ca: 9, cb: 0, cc: 0 };
  const strategy = treeOfThoughts({
    depth: 2,
    propose: () => ["a", "b", "c"],
    score: (path) => scores[path.join("")],
  });
  const { thread } = start(strategy, { answer });
  expect(await thread.run("Go.")).toMatchObject({ text: "c a", usage: { modelCalls: 1 } });
  expect(kept(thread)).toEqual(["2", "3", "2.3", "3.1"]);
  expect(thread.state.tree.at(-3)).toEqual({
    id: "3.1",
    parent: "3",
    depth: 2,
    thought: "a",
    score: 9,
    kept: true,
  });
});

test("ties keep the order of proposal, whichever score arrives first, and concurrency is bounded", async () => {
  let active = 0;
  let most = 0;
  async function score([thought]) {
    most = Math.max(most, ++active);
    for (let wait = Number(thought); wait > 0; wait--) await tick();
    active--;
    return 1;
  }
  const { thread } = start(
    treeOfThoughts({ depth: 1, concurrency: 3, propose: () => [..."654321"], score }),
    { answer },
  );
  expect(await thread.run("Go.")).toMatchObject({ text: "6" });
  expect(kept(thread)).toEqual(["1", "2"]);
  expect(most).toBe(3);
});

test.each([1, -1])(
  "a repeated thought is not scored, and ranks last among scores of sign %i",
  async (sign) => {
    const score = vi.fn(([thought]) => sign + (thought === "a" ? 0.5 : 0));
    const { thread } = start(treeOfThoughts({ depth: 1, propose: () => ["a", "a", "b"], score }), { answer });
    await thread.run("Go.");
    expect(score).toHaveBeenCalledTimes(2);
    expect(kept(thread)).toEqual(["1", "3"]);
  },
);

test("stops early at stopAt, or where no thought follows", async () => {
  const options = { depth: 9, score: (path) => path.length };
  const reached = start(treeOfThoughts({ ...options, propose: () => ["a"], stopAt: 2 }), { answer });
  expect(await reached.thread.run("Go.")).toMatchObject({ text: "a a" });
  const ended = start(treeOfThoughts({ ...options, propose: (path) => (path.length < 3 ? ["a"] : []) }), {
    answer,
  });
  expect(await ended.thread.run("Go.")).toMatchObject({ text: "a a a" });
});

test.each([
  [9, 21],
  [10, 5],
])("at its defaults, with a model that scores %i, it makes %i calls", async (score, modelCalls) => {
  const { thread } = start(treeOfThoughts(), {
    propose: `Here you go: ${json({ thoughts: [..."abcde"] })}`,
    score: `\`\`\`json\n${json({ reason: "Fine.", score })}\n\`\`\``,
    answer,
  });
  expect(await thread.run("Go.")).toMatchObject({ status: "done", usage: { modelCalls } });
  expect(thread.state.tree[0].score).toBe(score / 10);
});

test.each([
  [{ propose: () => [] }, "strategy_failed", /no first thought/],
  [{ propose: () => "a" }, "strategy_failed", /list of strings/],
  [{ score: () => Number.NaN }, "strategy_failed", /finite number/],
  [{ score: undefined }, "invalid_output", /score/],
])("a useless proposal or score is a coded error (%#)", async (options, code, message) => {
  const strategy = treeOfThoughts({ propose: () => ["a"], score: () => 1, ...options });
  const { thread } = start(strategy, { score: json({ reason: "Superb.", score: 11 }) });
  await expect(thread.run("Go.")).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test("after a failure, a resume repeats only the call that failed", async () => {
  const propose = vi.fn(() => ["a", "b"]);
  const score = vi
    .fn(() => 1)
    .mockReturnValueOnce(0)
    .mockRejectedValueOnce(new Error("Offline."));
  const { thread } = start(treeOfThoughts({ depth: 1, propose, score }), { answer });
  await expect(thread.run("Go.")).rejects.toThrow("Offline.");
  expect(await thread.resume()).toMatchObject({ text: "b" });
  expect([propose.mock.calls.length, score.mock.calls.length]).toEqual([1, 3]);
});
