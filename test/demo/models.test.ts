// No real model is called here: every server is a scripted stand-in on loopback, and Hugging Face is intercepted.
import type { Page } from "playwright-core";
import { describe, expect, onTestFinished, test } from "vitest";
import { noChromium } from "../support/chromium.ts";
import { startMessagesApi } from "../support/messages-stand-in.ts";
import { calls, listen, serveModel } from "./site.mjs";
import { choose, connected, FAILED_REQUEST, file, useDemo } from "./visit.ts";

const alert = (page: Page) => page.getByRole("alert").innerText();

describe.skipIf(noChromium)("the models", () => {
  const visit = useDemo();

  test("a server's model can be given the help for small ones, here and in the Code tab", async () => {
    const server = await serveModel(({ response_format = {} }) => {
      const wants = ["neither", "answer a question"].find((choice) =>
        JSON.stringify(response_format).includes(choice),
      );
      return [{ content: wants ? JSON.stringify({ wants }) : "It is on Friday." }];
    });
    onTestFinished(server.close);
    const { page, click, send, answer, tab, texts } = await visit("#thread=small&new");
    await choose(page, "OpenAI-compatible", { "Base URL": server.url, Model: "stand-in" });
    await page.getByRole("checkbox", { name: "Help a small one" }).check();
    await click("Use this model");
    await connected(page);
    await tab("Files");
    await page
      .locator("sele-inspector input[multiple]")
      .setInputFiles(file("trip.txt", "We leave on Friday."));
    await page.locator(".file", { hasText: "trip.txt" }).waitFor();
    await send("When is the trip in trip.txt?");
    expect(await answer()).toBe("It is on Friday.");
    // The plugin has read the file without the model asking for it.
    expect(await texts(".call > .line > .name")).toEqual(["read_file"]);
    expect(JSON.stringify(server.requests.at(-1).messages)).toContain("We leave on Friday.");
    await tab("Code");
    await page.locator(".code-panel", { hasText: "plugins: [smallModel()]" }).waitFor();
  });

  test("Claude: a wrong key says what to do, and a right one is kept only on request", async () => {
    const api = await startMessagesApi(({ messages }) => {
      if (api.headers.at(-1)?.authorization !== "Bearer sk-ant-right")
        return { status: 401, message: "invalid key" };
      if (JSON.stringify(messages).includes("tool_result")) return { text: "You chose **blue**." };
      return {
        thinking: "I should ask.",
        calls: [{ name: "ask_user", input: { question: "Which?", options: ["Red", "Blue"] } }],
      };
    });
    onTestFinished(api.close);
    const { page, context, click, see, send, answer, tab } = await visit("#thread=claude&new", {
      expected: FAILED_REQUEST,
    });
    await context.route("https://api.anthropic.com/**", async (route) =>
      route.fulfill({
        response: await route.fetch({ url: api.url + new URL(route.request().url()).pathname }),
      }),
    );
    const stored = async () => JSON.stringify(await context.storageState({ indexedDB: true }));

    await choose(page, "Claude", { "API key": "sk-ant-wrong" });
    await click("Use this model");
    expect(await alert(page)).toContain(
      "“invalid key”. If the key is at fault, copy it again from the Claude Console",
    );
    await choose(page, "Claude", { "API key": "sk-ant-right" });
    await click("Use this model");
    await connected(page);
    await send("Pick a rope");
    await see("Which?");
    await tab("Code");
    expect(await page.locator(".code-panel").innerText()).toContain(
      'anthropic({ model: "claude-sonnet-5-6", apiKey,',
    );
    expect(await page.content()).not.toContain("sk-ant-right");
    expect(await stored()).not.toContain("sk-ant-right");

    await page.reload();
    await see("Connect a model to go on");
    await choose(page, "Claude", { "API key": "sk-ant-right" });
    await page.getByLabel("Keep the key").check();
    await see("It will be stored unencrypted");
    await click("Use this model");
    await connected(page);
    await page.reload();
    await click("Blue");
    expect(await answer()).toBe("You chose blue.");
    expect(api.rejections).toEqual([]);

    await choose(page, "Scripted");
    await click("Use this model");
    await connected(page);
    expect(await stored()).not.toContain("sk-ant-right");
  });

  test("OpenAI-compatible: a dead server and a CORS refusal are told apart", async () => {
    const [dead, closed] = [
      await listen((request) => request.socket.destroy()),
      await serveModel(() => [], { cors: false }),
    ];
    onTestFinished(dead.close);
    onTestFinished(closed.close);
    const { page, click, site } = await visit("", { expected: FAILED_REQUEST });
    await choose(page, "OpenAI-compatible", { "Base URL": dead.origin, Model: "stand-in" });
    await click("Use this model");
    expect(await alert(page)).toContain(`Nothing answers at ${dead.origin}. Start the server`);
    await choose(page, "OpenAI-compatible", { "Base URL": closed.url });
    await click("Use this model");
    expect(await alert(page)).toContain(`(CORS). Allow the origin ${site.origin} there`);
  });

  test("a failed run is tried again, steered and stopped", async () => {
    const replies = [
      401,
      [calls(["find_customer", { email: "tomas@example.com" }])],
      (async function* () {
        yield { content: "Thinking at length" };
        await new Promise(() => {});
      })(),
    ];
    const server = await serveModel(() => replies.shift());
    onTestFinished(server.close);
    const model = { kind: "openai", model: "stand-in", url: server.url };
    const { page, send, see, click } = await visit("#thread=own&new", { model, expected: FAILED_REQUEST });
    await send("Who is Tomas?");
    await see("refused access. Check the key");
    await click("Try again");
    await see("Thinking at length");
    await send("Be brief");
    await page.locator(".bubble p", { hasText: "Be brief" }).waitFor();
    await click("Stop");
    await see(/^Stopped ·/);
    expect(server.requests.at(-1).messages.at(-1).content).toContain("Tomas Vik");
  });

  test("with a model connected, a tour runs on it and not on its script", async () => {
    const server = await serveModel(() => [{ content: "RECALL: lot L-207." }]);
    onTestFinished(server.close);
    const { page, tour, answer } = await visit("", {
      model: { kind: "openai", model: "stand-in", url: server.url },
    });
    await tour("Learn from failure");
    expect(await answer()).toBe("RECALL: lot L-207.");
    expect(
      await page
        .locator("main")
        .getByText(/scripted/i)
        .count(),
    ).toBe(0);
  });

  test("a thread keeps the strategy that was picked for it", async () => {
    const server = await serveModel(() => [{ content: "Hei." }]);
    onTestFinished(server.close);
    const { page, send, answer } = await visit("#thread=own&new", {
      model: { kind: "openai", model: "stand-in", url: server.url },
    });
    await page.getByLabel("Strategy").selectOption("Direct");
    await send("Hello");
    await answer();
    await page.reload();
    await expect.poll(() => page.getByLabel("Strategy").inputValue(), { timeout: 10_000 }).toBe("direct");
    await send("Again");
    await answer(2);
    expect(server.requests.map(({ tools }) => tools)).toEqual([undefined, undefined]);
  });

  test("in the tab: a download shows its size and progress, and the engine comes from the page's own files", async () => {
    let finish = () => {};
    const hub = await listen((request, response) => {
      response.writeHead(200, { "access-control-allow-origin": "*", "content-length": 3e6, etag: "1" });
      if (request.method === "HEAD") return response.end();
      // It starts like a model, so that it reaches the engine.
      response.write(Buffer.alloc(1e6, "GGUF"));
      finish = () => response.end(Buffer.alloc(2e6));
    });
    onTestFinished(hub.close);
    const { page, context, click, see, requests, site } = await visit("", { expected: FAILED_REQUEST });
    await context.route("https://huggingface.co/**", (route) => {
      const headers = { "access-control-allow-origin": "*", location: `${hub.origin}/model.gguf` };
      return route.fulfill({ status: route.request().url().includes("/resolve/") ? 302 : 404, headers });
    });
    await choose(page, "In this tab");
    await see("1.28 GB from Hugging Face");
    expect(requests.filter((url) => /in-tab|wasm/.test(url))).toEqual([]);

    await click("Download and use");
    await see(/ of 3 MB/);
    finish();
    expect(await alert(page)).toContain("The model did not start");
    const downloads = () =>
      page.evaluate(async () => {
        const cache = await (await navigator.storage.getDirectory()).getDirectoryHandle("cache");
        return (await Array.fromAsync(cache.keys())).length;
      });
    expect(await downloads()).toBeGreaterThan(0);
    await click("Clear the downloads");
    await see("The downloads are cleared.");
    expect(await downloads()).toBe(0);
    expect(requests.filter((url) => url.endsWith(".wasm") && url.startsWith(site.url))).not.toEqual([]);

    await page
      .getByLabel("GGUF file")
      .setInputFiles({ name: "notes.gguf", mimeType: "text/plain", buffer: Buffer.from("notes") });
    await click("Use this model");
    await see("That is not a GGUF model");
  });
});
