import { join } from "node:path";
import { build } from "esbuild";
import { Window } from "happy-dom";
import { createAgent } from "sele";
import { scriptedModel } from "sele/testing";
import { compile } from "svelte/compiler";
import { expect, onTestFinished, test, vi } from "vitest";
import { approve, call, calls, simple } from "../support/kit.ts";
import { root, scratch, writeFile } from "../support/project.ts";
import { sample } from "./samples.ts";

const dir = scratch();

/** Bundles `code`, which may import the docs' `./sample.ts`, and runs it in a page that has `thread`. */
async function page(source, code) {
  writeFile(join(dir, "sample.ts"), source);
  const { outputFiles } = await build({
    stdin: { contents: code, resolveDir: dir },
    nodePaths: [join(root, "node_modules")],
    bundle: true,
    minify: true,
    write: false,
  });
  const model = scriptedModel([calls(call("send")), "Sent."]);
  const thread = createAgent({
    model,
    tools: [simple("send", () => "OK")],
    interruptOn: { send: true },
  }).thread("t");
  const window = Object.assign(new Window(), { thread });
  onTestFinished(() => window.happyDOM.close());
  window.eval(outputFiles[0].text);
  const shows = (text) => vi.waitFor(() => expect(window.document.body.textContent.trim()).toBe(text));
  return { thread, shows, document: window.document };
}

test("the Vue sample follows a run", async () => {
  const { thread, shows } = await page(
    sample("ui", "ts"),
    `import { createApp } from "vue";
     import { useThreadState } from "./sample.ts";
     createApp({ setup() { const state = useThreadState(thread); return () => state.value.status; } }).mount(document.body);`,
  );
  await shows("idle");
  const { pending } = await thread.run("Go.");
  await shows("paused");
  await thread.resume(pending.map(approve));
  await shows("done");
});

test("the Svelte sample approves a call", async () => {
  const { thread, shows, document } = await page(
    compile(sample("ui", "svelte"), {}).js.code,
    `import { mount } from "svelte";
     import App from "./sample.ts";
     mount(App, { target: document.body, props: { thread } });`,
  );
  await thread.run("Go.");
  await shows("paused Approve send");
  document.querySelector("button").click();
  await shows("done");
});
