// The manual's samples for React, Vue and Svelte, in Chromium, and the elements on a server. The model is scripted.
import { join } from "node:path";
import { compile } from "svelte/compiler";
import { describe, expect, onTestFinished, test } from "vitest";
import { launchChromium, noChromium, serveEntry } from "../support/chromium.ts";
import { blockOf } from "../support/pages.ts";
import { root, scratch, writeFile } from "../support/project.ts";

// Inside the checkout, so that the samples find its packages.
const dir = scratch(join(root, "test/package"));

test("on a server, importing the elements does nothing", async () => {
  const before = Object.keys(globalThis);
  expect([{ ...(await import("sele/elements")) }, { ...(await import("sele/inspector")) }]).toEqual([{}, {}]);
  expect(Object.keys(globalThis)).toEqual(before);
});

describe.skipIf(noChromium)("in Chromium", () => {
  test("the chat works in React, Vue and Svelte, and when it is set up before its module has loaded", async () => {
    writeFile(join(dir, "react.tsx"), blockOf("elements", "IntrinsicElements"));
    writeFile(join(dir, "svelte.js"), compile(blockOf("elements", "$props"), {}).js.code);
    const template = /<template>(.*)<\/template>/s.exec(blockOf("elements", "<template>"))[1];
    writeFile(
      join(dir, "main.js"),
      `import { createAgent } from "sele";
      import { scriptedModel } from "sele/testing";
      const agent = createAgent({ model: scriptedModel(({ threadId }) => "Hello, " + threadId) });
      const place = (id) => document.body.appendChild(Object.assign(document.createElement("div"), { id }));

      Object.assign(place("early").appendChild(document.createElement("sele-chat")), { thread: agent.thread("early"), draft: "Hi" });

      const [{ createElement, StrictMode }, { createRoot }] = [(await import("react")).default, (await import("react-dom/client")).default];
      const { Support } = await import("./react.tsx");
      createRoot(place("react")).render(createElement(StrictMode, {}, createElement(Support, { thread: agent.thread("react") })));

      // A deep ref, which hands the element a proxy of the thread.
      const { createApp, ref } = await import("vue/dist/vue.esm-browser.prod.js");
      const compilerOptions = { isCustomElement: (tag) => tag.startsWith("sele-") };
      createApp({ template: ${JSON.stringify(template)}, compilerOptions, setup: () => ({ thread: ref(agent.thread("vue")) }) }).mount(place("vue"));

      const { mount } = await import("svelte");
      mount((await import("./svelte.js")).default, { target: place("svelte"), props: { thread: agent.thread("svelte") } });`,
    );
    const [site, browser] = await Promise.all([serveEntry(join(dir, "main.js")), launchChromium()]);
    onTestFinished(async () => void (await Promise.all([browser.close(), site.close()])));
    const page = await browser.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(site.url);

    for (const id of ["early", "react", "vue", "svelte"]) {
      const chat = page.locator(`#${id}`);
      if (id !== "early") await chat.getByLabel("Message").fill("Hi");
      await chat.getByRole("button", { name: "Send" }).click();
      await chat.getByText(`Hello, ${id}`).waitFor();
    }
    expect(errors).toEqual([]);
  });
});
