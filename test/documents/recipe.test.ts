// The recipe for fields from many documents, run from its page's own code. The model is scripted.
import { join } from "node:path";
import { memoryStore, SeleError, textOf } from "sele";
import { expect, test, vi } from "vitest";
import { filesIn } from "../support/page-files.ts";
import { root, scratch, writeFile } from "../support/project.ts";
import { pdf } from "./made.ts";

// Inside the checkout, so that the recipe finds its packages.
const dir = scratch(join(root, "test/documents"));

const names = Array.from({ length: 200 }, (_, number) => `${number}.pdf`);
const read = async (name: string) => {
  const number = Number.parseInt(name, 10);
  return pdf(number === 7 ? [""] : [`Policy P-${number}\na\nb\nA long story.`, `Amount: ${number}.50`]);
};

/** Each call costs a dollar. `before` may throw, wait, or give another page for the amount. */
function clerk(before = (_name: string): unknown => undefined) {
  const model = {
    id: "scripted-clerk",
    price: { input: 1e6, output: 0 },
    asked: [],
    open: 0,
    most: 0,
    async generate({ messages, threadId }) {
      model.asked.push(threadId);
      model.most = Math.max(model.most, ++model.open);
      try {
        const page = (await before(threadId)) ?? 2;
        const sent = textOf(messages.flatMap(({ content }) => content));
        expect(sent).not.toContain("A long story");
        const field = (pattern, page) => ({
          quote: pattern.exec(sent)[0],
          page,
          value: pattern.exec(sent)[1],
        });
        const claim = { policyNumber: field(/Policy (\S+)/, 1), amountClaimed: field(/Amount: (\S+)/, page) };
        const usage = { inputTokens: 1, outputTokens: 0 };
        return { content: [{ type: "text", text: JSON.stringify(claim) }], stop: "end", usage };
      } finally {
        model.open--;
      }
    },
  };
  return model;
}

test("200 documents get through a cost cap, a kill and failures, and none that passed is asked about again", async () => {
  const [[path, text]] = filesIn("recipes/extract-fields");
  writeFile(join(dir, path), text);
  const { extract } = await import(join(dir, path));
  const store = memoryStore();
  const batch = { store, names, read, maxCost: 1000 };

  const capped = await extract({ ...batch, names: names.slice(0, 40), model: clerk(), maxCost: 20 });
  expect(capped.claims.size).toBeGreaterThanOrEqual(20);
  expect(capped.claims.size).toBeLessThan(28);
  expect(capped.failures.get("39.pdf")).toBe("The cost cap was reached.");

  // This process stops for good in mid-call, and the next one has only what it had stored.
  const dying = clerk(() => (dying.asked.length > 30 ? new Promise(() => {}) : undefined));
  await new Promise((resolve) => {
    const onProgress = ({ finished }) => finished === capped.claims.size + 1 + 30 && resolve();
    extract({ ...batch, model: dying, onProgress });
  });
  await vi.waitUntil(() => dying.open === 4, 30_000);
  const passed = ["7.pdf", ...capped.claims.keys(), ...dying.asked.slice(0, 30)];
  const copy = memoryStore();
  await copy.write({ put: await store.list("") });

  const flawed = clerk((name) => {
    if (name === "100.pdf") throw new SeleError("model_auth", "The key has expired.");
    return name === "101.pdf" ? 1 : undefined;
  });
  const progress = [];
  const second = await extract({
    ...batch,
    store: copy,
    model: flawed,
    onProgress: (each) => progress.push(each),
  });
  expect(flawed.asked.toSorted()).toEqual(names.filter((name) => !passed.includes(name)).toSorted());
  expect(flawed.most).toBeLessThanOrEqual(4);
  expect(progress.at(-1)).toEqual({ finished: 200, total: 200, spent: 198 });
  expect(Object.fromEntries(second.failures)).toEqual({
    "7.pdf": expect.stringContaining("has no text"),
    "100.pdf": expect.stringContaining("expired"),
    "101.pdf": "The quote for amountClaimed is not on page 1.",
  });

  const model = clerk();
  const { claims } = await extract({ ...batch, store: copy, model });
  expect(model.asked.toSorted()).toEqual(["100.pdf", "101.pdf"]);
  expect([claims.size, claims.get("101.pdf").amountClaimed.value]).toEqual([199, "101.50"]);
});
