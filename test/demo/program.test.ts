// The Code tab's program, in a project that has nothing but Vite's vanilla-ts settings and the built package.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { programFor } from "../../demo/web/src/program/program.ts";
import { STRATEGIES } from "../../demo/web/src/strategies.ts";
import { COMPARISON, TOURS } from "../../demo/web/src/tours/catalogue.ts";
import { loadTour } from "../../demo/web/src/tours/index.ts";
import { noChromium } from "../support/chromium.ts";
import { root, scratch, tsc, writeFile } from "../support/project.ts";
import { calls, serveProject } from "./site.mjs";
import { controls, eventually, useDemo, withModel } from "./visit.ts";

// Inside node_modules, where the package's own dependencies and Vite are found.
const dir = scratch(join(root, "node_modules"));

const compilerOptions = {
  target: "ES2023",
  module: "ESNext",
  lib: ["ES2023", "DOM"],
  types: ["vite/client"],
  skipLibCheck: true,
  moduleResolution: "bundler",
  allowImportingTsExtensions: true,
  verbatimModuleSyntax: true,
  moduleDetection: "force",
  noEmit: true,
  strict: true,
  noUnusedLocals: true,
  noUnusedParameters: true,
  erasableSyntaxOnly: true,
  noFallthroughCasesInSwitch: true,
};

/** Writes a project with these files in `src`. */
function createProject(name: string, files: Record<string, string>) {
  const project = join(dir, name);
  writeFile(join(project, "package.json"), '{ "type": "module" }');
  writeFile(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["src"] }));
  writeFile(
    join(project, "index.html"),
    '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><div id="app"></div><script type="module" src="/src/main.ts"></script>',
  );
  for (const [file, text] of Object.entries(files)) writeFile(join(project, "src", file), text);
  return project;
}

beforeAll(() => {
  const installed = join(dir, "node_modules/sele");
  tsc(["-p", root, "--outDir", join(installed, "dist")]);
  cpSync(join(root, "package.json"), join(installed, "package.json"));
});

test("the programs type-check, for every tour, strategy and kind of model, are short, and share no thread and no key", async () => {
  const tours = await Promise.all([...TOURS, COMPARISON].map(loadTour));
  const base = { model: "m", url: "http://localhost/v1", key: "secret-key", contextWindow: 4096 };
  const prompt = 'Say "hi"\n`now`';
  const programs = [
    programFor({ settings: { ...base, kind: "worker" }, remote: true, prompt }),
    programFor({ settings: { ...base, kind: "openai", url: `${base.url}?key=secret-key` }, prompt }),
    programFor({ settings: { ...base, kind: "openai", small: true }, prompt }),
    programFor({ settings: { kind: "tab", model: "own.gguf" }, prompt }),
    ...STRATEGIES.map(({ strategy }) =>
      programFor({ settings: { kind: "scripted" }, strategy: strategy.name, prompt }),
    ),
    ...(["scripted", "tab", "claude", "openai"] as const).flatMap((kind) =>
      tours.map((tour) => programFor({ settings: { ...base, kind }, tour, prompt })),
    ),
  ];
  expect(JSON.stringify(programs)).not.toContain("secret-key");
  const mains = programs.map(({ main }) => main);
  expect(Math.max(...mains.map((main) => main.split("\n").length))).toBeLessThan(40);
  expect(new Set(mains.map((main) => /agent\.thread\((.*)\)/.exec(main)[1])).size).toBe(mains.length);
  const files = programs.flatMap(({ main, parts = "" }, index) => [
    [`${index}/main.ts`, main],
    [`${index}/parts.ts`, parts],
  ]);
  const homePage = readFileSync(join(root, "demo/web/src/views/home.tsx"), "utf8");
  const project = createProject("all", {
    ...Object.fromEntries(files),
    "home.ts": /EXAMPLE = `(.*?)`/s.exec(homePage)[1],
  });
  expect(tsc(["-p", project])).toBe("");
});

describe.skipIf(noChromium)("the program, exactly as copied", () => {
  const visit = useDemo();
  const permissions = ["clipboard-read", "clipboard-write"];

  async function paste(name: string, { page, context, tab, button }: Awaited<ReturnType<typeof visit>>) {
    await tab("Code");
    const files = {};
    for (const file of ["main.ts", "parts.ts"]) {
      await button(`Copy ${file}`).click();
      await button(`Copied ${file}`).waitFor();
      files[file] = await page.evaluate(() => navigator.clipboard.readText());
    }
    const site = await serveProject(createProject(name, files));
    onTestFinished(site.close);
    const app = await context.newPage();
    app.on("dialog", (dialog) => dialog.accept("typed-key"));
    await app.goto(site.url);
    await eventually(() => app.getByLabel("Message").inputValue()).not.toBe("");
    await controls(app).click("Send");
    return { app, ...controls(app) };
  }

  test("plays a tour, and keeps a waiting approval over a reload", async () => {
    const demo = await visit("", { permissions });
    await demo.tour("Support desk");
    await demo.see("change_order: go ahead?");
    const { app, see, click } = await paste("tour", demo);
    await see("Change order: go ahead?");
    await app.reload();
    await click("Approve");
    await see("Edit file: go ahead?");
    await click("Approve");
    await see("Updated in");
    expect(await app.getByRole("log").innerText()).toMatch(/is now size M[\s\S]*T-301 opened/);
    expect(await app.getByText("ordered a harness in the wrong size").count()).toBe(1);
  });

  test("sends a model the very requests that the page does", async () => {
    const { server, model } = await withModel(({ messages }) =>
      messages.at(-1).role === "tool"
        ? [{ content: "Found." }]
        : [calls(["find_customer", { email: "tomas@example.com" }])],
    );
    const demo = await visit("#thread=own&new", {
      permissions,
      model: { ...model, key: "kept", keepKey: true },
    });
    await demo.send("Who is Tomas?");
    await demo.answer();
    await (await paste("chat", demo)).see("Found.");
    const [first, , own, second] = server.requests;
    const timeless = (request) => JSON.stringify(request).replace(/Local time[^"]*/g, "");
    expect(timeless(own)).toEqual(timeless(first));
    expect(second.messages.at(-1).content).toContain("Tomas Vik");
  });
});
