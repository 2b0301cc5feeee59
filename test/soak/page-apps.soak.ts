// The copilot recipe, useChat, assistant-ui and WebMCP: from the packed package, in Chromium and on workerd.
// Claude is a strict stand-in, whose replies are scripted.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { fetch as fetchLocally, Miniflare } from "miniflare";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { listen } from "../integrations/loopback.ts";
import { launchChromium, noChromium } from "../support/chromium.ts";
import { startMessagesApi } from "../support/messages-stand-in.ts";
import { installPacked } from "../support/packed.ts";
import { filesIn } from "../support/page-files.ts";
import { APP_OPTIONS, scratch, tsc, writeFile } from "../support/project.ts";

const dir = scratch();
const KEY = "sk-test-0123456789";
const eventually = (read) => expect.poll(read, { timeout: 20_000 });
const front = (name) => readFileSync(join(import.meta.dirname, "fronts", name), "utf8");

const recipe = filesIn("recipes/copilot");
const onTheWorker = ["src/agent.ts", "worker.ts", "wrangler.jsonc"].map((path) => [
  path,
  readFileSync(join(import.meta.dirname, "on-the-worker", path), "utf8"),
]);
const PLACES = { "in the tab": recipe, "on the Worker": [...recipe, ...onTheWorker] };
const main = (app) => `import { StrictMode } from "react";
  import { createRoot } from "react-dom/client";
  import App from "./${app}.tsx";
  createRoot(document.getElementById("root")!).render(<StrictMode><App /></StrictMode>);`;

function project(place: string, edit = (text: string) => text) {
  const files = [
    ["tsconfig.json", JSON.stringify({ compilerOptions: APP_OPTIONS, include: ["src", "worker.ts"] })],
    ...PLACES[place],
    ...filesIn("integrations/use-chat"),
    ...["use-chat", "assistant-ui"].map((name) => [`src/${name}.tsx`, front(`${name}.tsx`)]),
    ...["App", "use-chat", "assistant-ui"].map((name) => [`src/main-${name}.tsx`, main(name)]),
  ];
  for (const [path, text] of files) writeFile(join(dir, place, path), edit(text));
  return join(dir, place);
}

async function bundled(path: string, conditions = ["browser"]): Promise<string> {
  const options = { bundle: true, format: "esm", jsx: "automatic", write: false, logLevel: "error" } as const;
  return (await build({ entryPoints: [path], conditions, ...options })).outputFiles[0].text;
}

async function serveScript(script: () => string) {
  const page = `<!doctype html><link rel="icon" href="data:,"><div id="root"></div>
    <script type="module">import * as app from "/app.js"; window.app = app;</script>`;
  return listen(async ({ url }) => {
    const [body, type] = url.endsWith(".js") ? [script(), "text/javascript"] : [page, "text/html"];
    return new Response(body, { headers: { "content-type": `${type}; charset=utf-8` } });
  });
}

beforeAll(() =>
  installPacked(dir, [
    "zod",
    "react",
    "react-dom",
    "@types/react",
    "@types/react-dom",
    "@cloudflare/workers-types",
    "ai",
    "ai-6",
    "@ai-sdk/react",
    "@assistant-ui/react",
    "@assistant-ui/react-ai-sdk",
  ]),
);

test("the apps type-check, a handler by its tool, and the transport for ai 6 too", () => {
  const app = project("on the Worker");
  writeFile(
    join(app, "src/types.ts"),
    `import type { ChatTransport, UIMessage } from "ai-6";
    import { serveTools } from "sele/page";
    import { chatTransport, uiMessages } from "sele/use-chat";
    import { agent } from "./agent.ts";
    export const transport: ChatTransport<UIMessage> = chatTransport(agent);
    const plain = uiMessages(agent.thread("t").state);
    export const messages: UIMessage[] = plain;
    // @ts-expect-error
    serveTools(agent.thread("t"), { move_crad() {} });
    // @ts-expect-error
    serveTools(agent.thread("t"), { move_card: ({ colunm }) => colunm });`,
  );
  expect(tsc(["-p", app])).toBe("");
});

describe.skipIf(noChromium)("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium("--enable-features=WebMCP");
  });
  afterAll(() => browser?.close());

  describe.each(Object.keys(PLACES))("with the agent %s", (place) => {
    let [script, token] = ["", 0];
    let [api, site, worker, app] = [];
    /** Set to have the next reply hang after its first piece. */
    let hangs = false;

    function reply({ messages }) {
      const cut = hangs ? "silence" : undefined;
      hangs = false;
      const blocks = messages
        .flatMap(({ content }) => content)
        .filter(({ text }) => !text?.includes("Local time"));
      const { type, text, content } = blocks.at(-1);
      if (type === "tool_result") return { text: content[0].text, cut };
      const id = /Selected: (\w+)/.exec(blocks.findLast(({ text }) => text?.includes("Selected: ")).text)[1];
      const column = /^Move it to (.*)\.$/.exec(text)?.[1];
      return column
        ? { calls: [{ name: "move_card", input: { id, column } }], cut }
        : { text: `Heard ${text}`, cut };
    }

    beforeAll(async () => {
      [api, site] = [await startMessagesApi(reply), await serveScript(() => script)];
      const withSite = (text) => text.replace("http://localhost:5173", new URL(site.url).origin);
      app = project(place, withSite);
      const { compatibility_date, durable_objects } = JSON.parse(
        readFileSync(join(app, "wrangler.jsonc"), "utf8"),
      );
      worker = new Miniflare({
        cf: false,
        host: "127.0.0.1",
        compatibilityDate: compatibility_date,
        modules: true,
        script: await bundled(join(app, "worker.ts"), ["workerd"]),
        durableObjects: durable_objects && { AGENT: { className: "AgentObject", useSQLite: true } },
        bindings: { TOKEN: "secret", API_KEY: KEY },
        // Whatever the Worker fetches goes to the stand-in.
        outboundService: async (request) =>
          fetchLocally(api.url + new URL(request.url).pathname, {
            method: "POST",
            headers: [...request.headers].filter(([name]) => /^(auth|anthropic|content-type)/.test(name)),
            body: await request.text(),
          }),
      });
    });
    afterAll(async () => {
      await api?.close();
      site?.close();
      await worker?.dispose();
    });

    /** Builds a front end on a thread of its own, and gives a function that opens a tab on it. */
    async function visit(name: string) {
      const { origin } = await worker.ready;
      const edit = (text) =>
        text
          .replace("http://localhost:8787", origin)
          .replace('thread("board")', `thread("board ${token}")`)
          .replace(
            "  move_card({ id, column }) {",
            "  async move_card({ id, column }) { await globalThis.onMove(id);",
          );
      token++;
      script = await bundled(join(project(place, edit), `src/main-${name}.tsx`));
      expect(script).not.toContain(KEY);
      const context = await browser.newContext();
      const moves = { seen: [], hang: false };
      const problems = [];
      await context.exposeFunction(
        "onMove",
        (id) => moves.seen.push(id) && moves.hang && new Promise(() => {}),
      );
      context.on("weberror", (error) => problems.push(error.error().message));
      context.on("dialog", (dialog) => dialog.accept("secret"));
      onTestFinished(async () => {
        await context.close();
        expect([problems, api.rejections]).toEqual([[], []]);
        expect(new Set(api.headers.map(({ authorization }) => authorization))).toEqual(
          new Set([`Bearer ${KEY}`]),
        );
      });
      async function open() {
        const page = await context.newPage();
        await page.goto(site.url);
        return page;
      }
      return { open, moves };
    }

    const click = (page: Page, name: string) =>
      page.getByRole("button", { name, exact: true }).last().click();
    const said = (page: Page) => eventually(() => page.locator("p").allInnerTexts());
    async function type(page: Page, text: string, label = "Message") {
      await page.getByLabel(label).fill(text);
      await page.getByLabel(label).press("Enter");
    }
    /** A run in the tab stops with it, and one on the Worker does not. */
    async function reload(page: Page) {
      await page.reload();
      if (place === "in the tab") await click(page, "Resume");
    }

    test("the copilot moves the selected card once, with two tabs open and reloads at each point", async () => {
      const { open, moves } = await visit("App");
      const [other, page] = [await open(), await open()];
      await page.getByLabel("Logo").check();
      await type(page, "Move it to Doing.");
      await other.getByText("Move Logo to Doing?").waitFor();
      await page.reload();
      await click(page, "Approve");
      const first = ["Move it to Doing.", "Logo is in Doing."];
      for (const tab of [page, other]) {
        await said(tab).toEqual(first);
        await tab.getByLabel("Logo: Doing").waitFor();
      }
      await Promise.all([page.reload(), other.reload()]);
      await said(other).toEqual(first);
      expect(moves.seen).toEqual(["Logo"]);

      // In the middle of the move.
      moves.hang = true;
      await page.getByLabel("Launch").check();
      await type(page, "Move it to Done.");
      await other.close();
      await click(page, "Approve");
      await eventually(() => moves.seen).toHaveLength(2);
      moves.hang = false;
      await page.reload();
      const second = [...first, "Move it to Done.", expect.stringContaining("outcome is unknown")];
      await said(page).toEqual(second);

      // After the move, in the middle of the reply.
      await page.getByLabel("Logo").check();
      await type(page, "Move it to Done.");
      await page.getByText("Move Logo to Done?").waitFor();
      hangs = place === "in the tab";
      await click(page, "Approve");
      await said(page).toHaveLength(6);
      await reload(page);
      await said(page).toEqual([...second, "Move it to Done.", "Logo is in Done."]);
      expect(moves.seen).toEqual(["Logo", "Launch", "Logo"]);
    });

    test.each(["use-chat", "assistant-ui"])(
      "%s: a call, an approval, reloads, edits and Stop",
      async (name) => {
        const { open, moves } = await visit(name);
        const page = await open();
        const shows = async (...texts) => {
          await said(page).toEqual(texts);
          await eventually(() => page.locator("output").innerText()).toBe("ready");
        };
        await page.getByLabel("Logo").check();
        await type(page, "Move it to Done.");
        await page.getByRole("button", { name: "Approve" }).waitFor();
        await page.reload();
        await click(page, "Approve");
        const first = ["Move it to Done.", "Logo is in Done."];
        await shows(...first);

        hangs = true;
        await type(page, "one two");
        await said(page).toEqual([...first, "one two", "Heard"]);
        // In the tab the model is asked again, and on the Worker the same reply is joined.
        hangs = place === "in the tab";
        await page.reload();
        await said(page).toEqual([...first, "one two", "Heard"]);
        await click(page, "Stop");
        await shows(...first, "one two", "Heard");

        await click(page, "Edit");
        await type(page, "three", "Edited");
        await shows(...first, "three", "Heard three");
        await page.reload();
        await shows(...first, "three", "Heard three");
        await page.getByRole("button", { name: "Edit" }).first().click();
        await type(page, "four", "Edited");
        await shows("four", "Heard four");
        await page.reload();
        await shows("four", "Heard four");
        expect(moves.seen).toEqual(["Logo"]);
      },
    );
  });

  describe("WebMCP", () => {
    let site: Awaited<ReturnType<typeof listen>>;
    beforeAll(async () => {
      writeFile(join(dir, "web-mcp.ts"), front("web-mcp.ts"));
      const script = await bundled(join(dir, "web-mcp.ts"));
      site = await serveScript(() => script);
    });
    afterAll(() => site?.close());

    async function inPage(work) {
      const page = await browser.newPage();
      onTestFinished(() => page.close());
      await page.goto(site.url);
      await page.waitForFunction("window.app");
      return page.evaluate(work);
    }

    test("an agent calls the page's tools, and bad input never reaches them", async () => {
      const outcome = await inPage(async () => {
        const { createAgent, scriptedModel, webMcpTools } = app;
        const ran = [];
        const inputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
        const tools = {
          "cart.add": ({ n }) => ran.push(n) && { total: n },
          nothing() {},
          shaped: () => ({ isError: true, content: [{ type: "text", text: "Sold out." }] }),
          throws: () => Promise.reject(new Error("Lost.")),
        };
        for (const [name, execute] of Object.entries(tools)) {
          const annotations = { readOnlyHint: name === "nothing" };
          await document.modelContext.registerTool({
            name,
            description: name,
            inputSchema,
            annotations,
            execute,
          });
        }
        const found = await webMcpTools();
        const calls = [
          ...found.map(({ name }) => ({ name, input: { n: 2 } })),
          { name: found[0].name, input: { n: "many" } },
        ];
        const model = scriptedModel([{ calls }, "Done."]);
        await createAgent({ model, tools: () => webMcpTools() }).run("Go.");
        const results = model.requests[1].messages
          .flatMap(({ content }) => content)
          .filter(({ type }) => type === "tool-result");
        return {
          ran,
          found: found.map(({ name, readOnly }) => [name, readOnly]),
          results: results.map(({ content, outcome }) => [outcome ?? "ok", content[0].text]),
        };
      });
      expect(outcome).toEqual({
        ran: [2],
        found: [
          [expect.stringMatching(/^cart_add_\w+$/), false],
          ["nothing", true],
          ["shaped", false],
          ["throws", false],
        ],
        results: [
          ["ok", '{"total":2}'],
          ["ok", "(no output)"],
          ["failed", "Sold out."],
          ["failed", expect.any(String)],
          ["not_run", expect.stringContaining("n must be of type number")],
        ],
      });
    });

    test("a published tool is called through document.modelContext, with bad input refused", async () => {
      const outcome = await inPage(async () => {
        const { publishTools, tool, z } = app;
        const { modelContext } = document;
        const ran = [];
        const input = z.object({ n: z.number(), unit: z.string().default("kg") });
        const withdraw = publishTools([
          tool({
            name: "add",
            description: "Add.",
            input,
            run: ({ n, unit }) => ran.push(n) && { added: n + unit, secret: 1 },
            toModel: ({ added }) => added,
          }),
          tool({
            name: "plain",
            description: "Plain.",
            input: { type: "object", required: ["n"] },
            run: () => Promise.reject(new Error("Broken.")),
          }),
          tool({ name: "slow", description: "Slow.", input, timeout: 5, run: () => new Promise(() => {}) }),
          tool({ name: "inner", description: "Hidden.", input, hidden: true, run() {} }),
        ]);
        const listed = await modelContext.getTools();
        const results = [];
        for (const [name, given] of [
          ["add", { n: 1 }],
          ["add", { n: "1" }],
          ["plain", {}],
          ["plain", { n: 1 }],
          ["slow", { n: 1 }],
        ])
          results.push(
            await modelContext.executeTool(
              listed.find((each) => each.name === name),
              given,
            ),
          );
        withdraw();
        return {
          ran,
          results,
          names: listed.map(({ name }) => name).sort(),
          left: (await modelContext.getTools()).length,
        };
      });
      const failure = (words) => expect.stringMatching(`"isError":true.*${words}`);
      expect(outcome).toEqual({
        ran: [1],
        results: [
          "1kg",
          failure("Invalid arguments for add"),
          failure("n is required"),
          failure("Broken"),
          failure("timed out"),
        ],
        names: ["add", "plain", "slow"],
        left: 0,
      });
    });
  });
});
