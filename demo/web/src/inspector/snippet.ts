import type { Settings } from "../models/connection.ts";
import type { Setup } from "../tours/tour.ts";

const WIDTH = 48;

/** A value as a person would write it in a program. With an `indent`, a long list or object takes several lines. */
function literal(value: unknown, indent?: string): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = indent && `${indent}  `;
  if (Array.isArray(value))
    return list(
      "[]",
      value.map((each) => literal(each, inner)),
      indent,
    );
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return list(
    "{}",
    entries.map(([name, each]) => `${name}: ${literal(each, inner)}`),
    indent,
  );
}

function list([open, close]: string, items: string[], indent?: string): string {
  const line = items.join(", ");
  if (indent && line.length > WIDTH)
    return `${open}\n${items.map((item) => `${indent}  ${item},\n`).join("")}${indent}${close}`;
  return open === "{" ? `{ ${line} }` : `[${line}]`;
}

const camelCase = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** The import, and the expression that makes the model. A key is never shown. */
function modelCode({ kind, model, url, key, contextWindow }: Settings): [imports: string, code: string] {
  const call = (name: string, options: object, extra: string) =>
    `${name}(${literal(options).replace(/ }$/, `${extra} }`)})`;
  switch (kind) {
    case "claude":
      return [
        'import { anthropic } from "sele/anthropic";',
        call("anthropic", { model }, ", apiKey, dangerouslyAllowBrowser: true"),
      ];
    case "openai":
      return [
        'import { openai } from "sele/openai";',
        call("openai", { model, baseURL: url, contextWindow }, key ? ", apiKey" : ""),
      ];
    case "tab":
      return [
        'import { openai } from "sele/openai";\n// See demo/web/src/models/in-tab.ts.\nimport { wllamaFetch } from "./in-tab.ts";',
        call("openai", { model, baseURL: "/in-tab", contextWindow: 8192 }, ", fetch: wllamaFetch"),
      ];
    default:
      return [
        'import { scriptedModel } from "sele/testing";\nimport { script } from "./script.ts";',
        "scriptedModel(script)",
      ];
  }
}

const usage = (prompt: string) => `const thread = agent.thread("my-thread");
// render and askPerson are your own UI.
thread.subscribe((state) => render(state));

let result = await thread.run(
  ${literal(prompt)},
);
while (result.status === "paused") {
  const decisions = await askPerson(result.pending);
  result = await thread.resume(decisions);
}`;

export const remoteSnippet = (
  { url }: Settings,
  prompt: string,
): string => `import { connect } from "sele/http";

const agent = connect(${literal(url)}, {
  headers: { authorization: "Bearer " + token },
});

${usage(prompt)}`;

/** The program that makes the same agent as the page's current settings do. */
export function snippet(settings: Settings, { options, strategyCode }: Setup, prompt: string): string {
  const { tools = [], mounts, strategy: _, system, ...plain } = options;
  const [modelImports, model] = modelCode(settings);
  const toolNames = tools.map(({ name }) => camelCase(name));
  const ownTools = toolNames.filter((name) => name !== "askUser");
  const names = [
    "createAgent",
    ...(strategyCode?.match(/\w+(?=\()/g) ?? []),
    ...(mounts ? ["storeFiles"] : []),
    ...toolNames.filter((name) => name === "askUser"),
  ];
  const lines = [
    `model: ${model}`,
    "store",
    system && `system: ${literal(system)}`,
    strategyCode && `strategy: ${strategyCode}`,
    tools.length > 0 && `tools: ${list("[]", toolNames, "  ")}`,
    mounts && 'mounts: { "/memories/": storeFiles(store, "memories") }',
    ...Object.entries(plain).map(([name, value]) => `${name}: ${literal(value, "  ")}`),
  ];
  const imports = [
    `import { ${names.join(", ")} } from "sele";`,
    'import { indexedDbStore } from "sele/indexeddb";',
    modelImports,
    ownTools.length > 0 && `import { ${ownTools.join(", ")} } from "./tools.ts";`,
  ];
  return `${imports.filter(Boolean).join("\n")}

const store = indexedDbStore("my-app");
const agent = createAgent({
  ${lines.filter(Boolean).join(",\n  ")},
});

${usage(prompt)}`;
}
