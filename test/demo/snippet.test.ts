import { join } from "node:path";
import { expect, test } from "vitest";
import { setupOf } from "../../demo/web/src/agent.ts";
import { remoteSnippet, snippet } from "../../demo/web/src/inspector/snippet.ts";
import { STRATEGIES } from "../../demo/web/src/strategies.ts";
import { TOURS } from "../../demo/web/src/tours/index.ts";
import { root, scratch, tsc, writeFile } from "../support/project.ts";

const dir = scratch(join(root, "node_modules"));
const KINDS = ["scripted", "tab", "claude", "openai"] as const;

/** What a snippet leaves to its reader. */
const GIVEN = `declare const apiKey: string, token: string;
declare function render(state: import("sele").ThreadState): void;
declare function askPerson(pending: import("sele").Pending[]): Promise<import("sele").Decision[]>;`;

test("the code panel's programs type-check, for every tour, strategy and kind of model, and hold no key", () => {
  const base = { model: "m", url: "http://localhost/v1", key: "secret-key" };
  const programs = [remoteSnippet({ ...base, kind: "worker" }, "Hi")];
  for (const kind of KINDS) {
    const connection = { settings: { ...base, kind }, label: "" };
    const setups = [
      ...TOURS.map((tour) => setupOf(connection, tour)),
      ...STRATEGIES.map(({ strategy }) => setupOf(connection, undefined, strategy.name)),
    ];
    programs.push(...setups.map((setup) => snippet(connection.settings, setup, 'Say "hi"\n`now`')));
  }
  expect(programs.join()).not.toContain("secret-key");

  const tools = new Set(
    programs.flatMap((text) => /import \{ (.*) \} from ".\/tools/.exec(text)?.[1]?.split(", ") ?? []),
  );
  const files = {
    "given.d.ts": GIVEN,
    "tools.ts": `export declare const ${[...tools].map((name) => `${name}: import("sele").Tool`)};`,
    "script.ts": 'export declare const script: import("sele/testing").Script;',
    "in-tab.ts": "export declare const wllamaFetch: typeof fetch;",
    ...Object.fromEntries(programs.map((text, index) => [`program-${index}.ts`, text])),
  };
  for (const [name, text] of Object.entries(files)) writeFile(join(dir, name), text);
  const config = { extends: join(root, "demo/web/tsconfig.json"), files: Object.keys(files), include: [] };
  writeFile(join(dir, "tsconfig.json"), JSON.stringify(config));
  expect(tsc(["-p", dir])).toBe("");
});
