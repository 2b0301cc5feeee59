import { tool } from "sele";
import { runTool, scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { never, simple } from "../support/kit.ts";

const saveNote = tool({
  name: "save_note",
  description: "Adds a note.",
  input: z.object({ text: z.string(), mark: z.string().default("-") }),
  background: true,
  async run({ text, mark }, { files, progress, emit, context, owner, idempotencyKey }) {
    progress("saving");
    await files.update("/notes.md", (old = "") => `${old}${mark} ${text}\n`);
    emit({ type: "custom", name: "saved" });
    return { context, owner, hasKey: idempotencyKey.length > 0 };
  },
  toModel: () => "Saved.",
});

test("a tool gets a real context", async () => {
  const options = { files: { "/notes.md": "- Old\n" }, owner: "ann", context: 7 };
  const { value, text, progress, thread } = await runTool(saveNote, { text: "New" }, options);
  expect(value).toEqual({ context: 7, owner: "ann", hasKey: true });
  expect([text, progress]).toEqual(["Saved.", ["saving"]]);
  expect(await thread.files.read("/notes.md")).toBe("- Old\n- New\n");
  expect(thread.state.events.filter(({ type }) => type === "custom")).toHaveLength(1);
});

test("it rejects with the tool's own error, and with the outcome of a call that did not run or end", async () => {
  const error = new TypeError("No order.");
  await expect(
    runTool(
      simple("find", () => Promise.reject(error)),
      {},
    ),
  ).rejects.toBe(error);
  await expect(runTool(saveNote, { text: 1 })).rejects.toMatchObject({
    outcome: "not_run",
    message: expect.stringContaining("Invalid arguments"),
  });
  await expect(runTool(simple("slow", never, { timeout: 1 }), {})).rejects.toThrow("timed out");
});

test("steps call other tools and a model, sleep in no time, and get their signals", async () => {
  const steps = async (_, scope) => [
    await scope.sleep(86_400_000),
    await scope.waitFor("paid"),
    await scope.waitFor("shipped", { timeout: 86_400_000 }),
    (await scope.call("price", {})).value,
    await scope.ask("Well?"),
  ];
  const chase = simple("chase", undefined, { steps });
  const options = {
    signals: { paid: 80 },
    tools: [simple("price", () => 12)],
    model: scriptedModel(["Fine."]),
  };
  expect((await runTool(chase, {}, options)).value).toEqual([null, 80, null, 12, "Fine."]);
  await expect(runTool(chase, {})).rejects.toThrow("waits for the signal paid");
  await expect(runTool(chase, {}, { ...options, model: undefined })).rejects.toThrow("Give runTool one");
});
