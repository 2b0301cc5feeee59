// Writes the Code tab's program: this thread's agent, with its model and a chat, in a new Vite project.
import { priceOf, type Settings } from "../models/connection.ts";
import { publicUrl } from "../models/saved-settings.ts";
import { strategyNamed } from "../strategies.ts";
import { newId } from "../thread-ids.ts";
import { filesOf } from "../tours/index.ts";
import type { Tour } from "../tours/tour.ts";
import { membersOf, Program } from "./sources.ts";

const QUESTIONS = "/program/questions.ts";

/** What the program should do. */
export interface Subject {
  settings: Settings;
  /** The agent is the Worker's. */
  remote?: boolean;
  tour?: Tour;
  strategy?: string;
  prompt: string;
}

const quoted = (value: unknown) => JSON.stringify(value, null, 2);

const secret = (program: Program, name: string) =>
  `${program.use("askForSecret", QUESTIONS)}(${quoted(name)})`;

/** The URL as it is, or a question for it if it holds a key. */
const urlCode = (program: Program, url = "") =>
  url === publicUrl(url) ? quoted(url) : secret(program, `${publicUrl(url)}, with its key`);

/** The statements that declare `model`. */
function modelCode(program: Program, { settings, tour }: Subject): string {
  const { kind, model, url, key, contextWindow } = settings;
  const apiKey = () => (key ? `const apiKey = ${secret(program, "API key")};\n` : "");
  const call = (adapter: string, ...options: unknown[]) =>
    `const model = ${program.import(adapter, `sele/${adapter}`)}({ ${options.filter(Boolean).join(", ")} });`;
  const name = `model: ${quoted(model)}`;
  const price = priceOf(settings) && `price: ${JSON.stringify(priceOf(settings))}`;

  switch (kind) {
    case "claude":
      return apiKey() + call("anthropic", name, key && "apiKey", price, "dangerouslyAllowBrowser: true");
    case "openai": {
      const window = contextWindow && `contextWindow: ${contextWindow}`;
      return (
        apiKey() + call("openai", name, `baseURL: ${urlCode(program, url)}`, key && "apiKey", window, price)
      );
    }
    case "tab": {
      const source = url ? quoted(url) : `await ${program.use("askForFile", QUESTIONS)}()`;
      return `const { model, plugins = [] } = await ${program.use("inTabModel", "/models/in-tab.ts")}(${quoted(model)}, ${source});`;
    }
    default: {
      const script = tour
        ? program.use("script", `/tours/${tour.source}`)
        : '() => "I am a script, and cannot answer. Put a real model in my place."';
      return `// A script stands in for the model.\nconst model = ${program.use("tourModel", "/tours/script.ts")}(${script}${settings.fast ? ", true" : ""});`;
    }
  }
}

/** The same choices as `optionsOf` makes, as the members of an object. */
function optionsCode(program: Program, { settings: { kind, small }, tour, strategy }: Subject): string[] {
  const path = `/tours/${tour?.source ?? "chat.ts"}`;
  const own = membersOf(tour ? "options" : kind === "tab" ? "smallChatOptions" : "chatOptions", path);
  const isChosen = !tour || tour.withStrategy;
  const members = own
    .filter((member) => !(isChosen && member.startsWith("strategy:")))
    .map((member) => program.use(member, path));
  if (isChosen) members.push(`strategy: ${program.import(strategyNamed(strategy).factory, "sele")}()`);
  if (kind !== "scripted" && kind !== "worker" && tour?.withRealModel)
    members.push(program.use("...withRealModel", path));

  const help = kind === "tab" ? "...plugins" : small && `${program.import("smallModel", "sele/plugins")}()`;
  if (!help) return members;
  const isPlugins = (member: string) => member.startsWith("plugins:");
  const plugins = members.find(isPlugins)?.replace(/\]$/, `, ${help}]`) ?? `plugins: [${help}]`;
  return [...members.filter((member) => !isPlugins(member)), plugins];
}

function agentCode(program: Program, subject: Subject): string {
  if (subject.remote) {
    return `const agent = ${program.import("connect", "sele/http")}(${urlCode(program, subject.settings.url)}, {
  headers: { authorization: "Bearer " + ${secret(program, "Access token")} },
});`;
  }
  const createAgent = program.import("createAgent", "sele");
  const store = `store: ${program.import("indexedDbStore", "sele/indexeddb")}("my-agent")`;
  const lines = ["model", ...optionsCode(program, subject), store].map((member) =>
    member.startsWith("//") ? `  ${member}` : `  ${member},`,
  );
  return `${modelCode(program, subject)}\nconst agent = ${createAgent}({\n${lines.join("\n")}\n});`;
}

function pageCode(program: Program, { tour }: Subject): string {
  if (!tour?.app) return "document.body.replaceChildren(chat);";
  return `const { element, tools, note } = ${program.use("app", `/tours/${tour.source}`)}(thread);
Object.assign(chat, { tools, note });
document.body.replaceChildren(element, chat);`;
}

export interface ProgramFiles {
  main: string;
  /** Absent if the main file needs nothing of the page's. */
  parts?: string;
  /** What has to be installed. */
  packages: string[];
}

export function programFor(subject: Subject): ProgramFiles {
  const { tour, prompt } = subject;
  const program = new Program();
  program.imports.addLine('import "sele/elements";');
  const agent = agentCode(program, subject);
  const page = pageCode(program, subject);
  const files = tour?.files && program.declare("files", quoted(filesOf(tour)));
  const start = [
    files && `for (const [path, text] of Object.entries(${files})) await thread.files.write(path, text);`,
    `chat.draft = ${quoted(prompt)};`,
  ];

  // Projects on one port share their storage, so each program has a thread of its own.
  const main = `${program.imports}

${agent}
const thread = agent.thread(${quoted(newId(tour?.id))});

const chat = document.createElement("sele-chat");
chat.thread = thread;
chat.style.cssText = "height: ${tour?.app ? 60 : 95}dvh; font-family: system-ui";
${page}

if ((await thread.load()).status === "idle") {
  ${start.filter(Boolean).join("\n  ")}
}
`;
  const { parts } = program;
  const found = (main + parts).matchAll(/(?:from |import\()"((?:@[\w-]+\/)?[\w-]+)/g);
  const packages = [...new Set(Array.from(found, ([, name]) => name as string))];
  return { main, parts: parts.includes("export ") ? parts : undefined, packages };
}
