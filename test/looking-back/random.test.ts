import { expect, test } from "vitest";
import { checkThread } from "./properties.ts";

const seen = new Set();

test.each([0, 1, 2, 3, 4, 5])(
  "random threads replay with no difference and no effect, and a change shows at its step (%i)",
  async (group) => {
    for (let seed = group * 11 + 1; seed <= group * 11 + 11; seed++)
      for (const kind of await checkThread(seed)) seen.add(kind);
  },
);

test("those threads had all that a thread can have", () => {
  expect([...seen]).toEqual(
    expect.arrayContaining([
      ..."pending decision steer rewind signal wait_end inbox cancel job_end compaction revision record file run_error copy claim".split(
        " ",
      ),
      ...["a changed rule", "a changed tool", "a changed strategy"],
    ]),
  );
});
