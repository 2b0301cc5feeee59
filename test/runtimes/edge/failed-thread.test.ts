// The recipe, from its own code blocks, on workerd. Claude is the strict stand-in, with scripted replies.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { connect } from "sele/http";
import { expect, onTestFinished, test, vi } from "vitest";
import { call, calls } from "../../support/kit.ts";
import { startMessagesApi } from "../../support/messages-stand-in.ts";
import { filesIn } from "../../support/page-files.ts";
import { blockOf } from "../../support/pages.ts";
import { root, scratch, writeFile } from "../../support/project.ts";
import { startWorkerd } from "../../support/workerd.ts";

const PAGE = "recipes/failed-thread";
// Inside the checkout, so that the samples find its packages.
const [dir, mended] = [0, 1].map(() => scratch(join(root, "test/package")));
const files = Object.fromEntries(filesIn(PAGE));

function script({ messages }) {
  if (messages.length === 1) return calls(call("track_order", { order: "1042" }));
  return messages.length === 3 ? calls(call("refund", { order: "1042" })) : { text: "I have refunded it." };
}

/** Whether each of the recipe's tests passes with these options. */
async function outcomesWith(folder: string, options: string) {
  writeFile(join(folder, "options.ts"), options);
  const collecting = "export const tests = []; const test = (_, body) => tests.push(body);";
  writeFile(join(folder, "tests.ts"), collecting + files["help.test.ts"].replace("expect, test", "expect"));
  const { tests } = await import(join(folder, "tests.ts"));
  return (await Promise.allSettled(tests.map((body) => body()))).map(({ status }) => status);
}

test("a failed thread on the Worker leads to its cause, and to tests that fail until it is mended", async () => {
  const claude = await startMessagesApi(script);
  onTestFinished(() => claude.close());
  for (const name of ["options.ts", "worker.ts"]) writeFile(join(dir, name), files[name]);
  const vars = {
    CUSTOMER_TOKEN: "c",
    DEVELOPER_TOKEN: "d",
    ANTHROPIC_API_KEY: "test",
    ANTHROPIC_BASE_URL: claude.url,
  };
  const server = await startWorkerd(
    pathToFileURL(join(dir, "worker.ts")),
    dir,
    { AGENT: "AgentObject" },
    vars,
  );
  onTestFinished(server.kill);

  const thread = connect(server.url, { headers: { authorization: "Bearer c" } }).thread("help");
  const heard = [];
  const stop = thread.on("*", (event) => heard.push(event));
  onTestFinished(stop);
  expect((await thread.run("Where is order 1042?")).text).toBe("I have refunded it.");
  // These events came live, on the stream.
  expect(JSON.stringify(heard)).toMatch(/"type":"reply"/);
  expect(JSON.stringify([heard, await thread.load(), await thread.export()])).not.toContain("bike shop");
  await vi.waitFor(() =>
    expect(server.log).toMatch(/ada help track_order TypeError: .*'place'[\s\S]*at Object.run/),
  );

  const printed = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => printed.mockRestore());
  vi.stubEnv("DEVELOPER_TOKEN", "d");
  onTestFinished(() => void vi.unstubAllEnvs());
  writeFile(join(dir, "look.ts"), files["look.ts"].replace("http://localhost:8787", server.url));
  await import(join(dir, "look.ts"));
  expect(printed.mock.calls).toEqual([
    [expect.stringContaining("refund the order"), expect.stringContaining("reading 'place'")],
  ]);

  let options = files["options.ts"];
  for (const [, old, lines] of blockOf(PAGE, "```diff").matchAll(/^-(.*\n)((?:\+.*\n)+)/gm))
    options = options.replace(old, () => lines.replace(/^\+/gm, ""));
  cpSync(join(dir, "help.json"), join(mended, "help.json"));
  expect(await outcomesWith(dir, files["options.ts"])).toEqual(["rejected", "rejected"]);
  expect(await outcomesWith(mended, options)).toEqual(["fulfilled", "fulfilled"]);
  // No replay refunded anything.
  expect(printed).toHaveBeenCalledOnce();
});
