import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { standIn, text } from "./wire.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

test("Deno sends the same request with full, partial or no access to the environment", async () => {
  const { api } = await standIn([{ text: "Fine" }]);
  for (const env of [["--allow-env"], ["--allow-env=ANTHROPIC_API_KEY"], []]) {
    const flags = ["--no-lock", "--no-prompt", "--allow-net=127.0.0.1", ...env];
    const args = [here("../../node_modules/deno/bin.cjs"), "run", ...flags, here("deno-request.ts"), api.url];
    const { stdout } = await promisify(execFile)(process.execPath, args);
    expect(JSON.parse(stdout)).toEqual([text("Fine")]);
  }
  const [bySdk, ...direct] = api.headers.map((headers, index) => ({
    body: api.requests[index],
    key: headers.authorization,
    version: headers["anthropic-version"],
  }));
  expect(api.headers[0]["user-agent"]).toMatch(/^Anthropic/);
  expect(direct).toEqual([bySdk, bySdk]);
});
