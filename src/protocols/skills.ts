// Finds Agent Skills among the files, and lists them for the system prompt.
import { parse } from "yaml";
import { checkOptions } from "../kernel/base/checks.ts";
import { messageOf } from "../kernel/base/errors.ts";
import type { Files } from "../kernel/contracts/files.ts";
import type { MemorySource } from "../kernel/contracts/plugin.ts";
import { isObject } from "../models/json.ts";
import { parentOf } from "../plugins/files/paths.ts";
import { plain } from "../plugins/files/text.ts";

export interface SkillsOptions {
  /** Comes before the list of skills. */
  prompt?: string;
}

interface Skill {
  name: string;
  description: string;
  path: string;
  /** Its author has said that only a person may invoke it. */
  isManual: boolean;
}

const PROMPT =
  "Skills are instructions for particular tasks. When one fits the task, read its file with read_file first, and follow it. Relative paths in a skill start from its own directory.";

const NAME = /^(?=.{1,64}$)[\p{Ll}\p{Lo}\p{N}]+(-[\p{Ll}\p{Lo}\p{N}]+)*$/u;
const MAX_DESCRIPTION = 1024;
const MAX_FRONT_MATTER = 20_000;

/**
 * The Agent Skills under a directory, for `memory`. The model is told their names and descriptions, and reads a
 * skill's instructions when it needs them.
 *
 * @example
 * const agent = createAgent({ model, mounts: { "/skills/": readOnly(folder) }, memory: [skills("/skills/")] });
 */
export function skills(dir: string, options: SkillsOptions = {}): MemorySource {
  checkOptions("skills", options, ["prompt"]);
  const { prompt = PROMPT } = options;
  return async (files, warn) => {
    const paths = await findSkills(files, dir);
    if (paths.length === 0) warn("no_skills", `There is no SKILL.md under ${dir}.`);

    const loaded = new Map<string, Skill>();
    for (const path of paths) {
      try {
        const skill = readSkill(path, await files.read(path));
        if (skill.isManual) continue;
        const taken = loaded.get(skill.name);
        if (taken) throw new Error(`${taken.path} has the name "${skill.name}" too.`);
        loaded.set(skill.name, skill);
        for (const flaw of flawsOf(skill)) warn("skill_flawed", `${path} was loaded, but ${flaw}`);
      } catch (error) {
        warn("skill_skipped", `${path} was left out: ${messageOf(error)}`);
      }
    }
    // As JSON, a description cannot pass for another entry or for the end of the list.
    const entries = Array.from(loaded.values(), ({ name, description, path }) =>
      JSON.stringify({ name, description: description.slice(0, MAX_DESCRIPTION).toWellFormed(), path }),
    );
    return entries.length ? [prompt, ...entries].join("\n") : "";
  };
}

/** Every SKILL.md, except those inside another skill, which are its examples or templates. */
async function findSkills(files: Files, dir: string): Promise<string[]> {
  const paths = (await files.list(dir)).map(({ path }) => path).filter((path) => /\/skill\.md$/i.test(path));
  const homes = paths.map(parentOf);
  return paths.filter((path) => !homes.some((home) => home !== parentOf(path) && path.startsWith(home)));
}

function readSkill(path: string, text: string): Skill {
  const head = plain(text.slice(0, MAX_FRONT_MATTER));
  // With its opening line, so that the parser's line numbers are the file's.
  const yaml = /^(\s*---[ \t]*\n.*?)(?<=\n)(---|\.\.\.)[ \t]*(\n|$)/s.exec(head)?.[1];
  if (yaml === undefined) {
    throw new Error(
      `it must start with front matter between two --- lines, of at most ${MAX_FRONT_MATTER} characters.`,
    );
  }
  const fields = parseFields(yaml);
  const field = (key: string): string => {
    const value = isObject(fields) && fields[key];
    if (typeof value === "string" && value.trim()) return value.trim();
    throw new Error(`its front matter needs a ${key}, as text.`);
  };
  const isManual = /^(true|yes|on)$/i.test(Object(fields)["disable-model-invocation"]);
  return { name: field("name").normalize(), description: field("description"), path, isManual };
}

// In this schema every scalar is text, so a skill may be named 2048.
const parseYaml = (yaml: string): unknown => parse(yaml, { schema: "failsafe", logLevel: "error" });

function parseFields(yaml: string): unknown {
  try {
    return parseYaml(yaml);
  } catch (error) {
    try {
      return parseYaml(quoteColons(yaml));
    } catch {
      // The first error has the file's own line numbers.
      const [reason] = messageOf(error).split(":\n");
      throw new Error(`its front matter is not valid YAML. ${reason}. Put the value in quotes.`);
    }
  }
}

/** A field whose value has no quotes or brackets, with the indented lines that continue it. */
const PLAIN_FIELD = /^([\w-]+):[ \t]+([^\s"'|>[{#].*(?:\n[ \t].*)*)/gm;

/** `description: Use when: asked` is not YAML, but people write it and other clients take it. */
const quoteColons = (yaml: string): string =>
  yaml.replace(PLAIN_FIELD, (field, key: string, value: string) => {
    const lines = value.split("\n").map((line) => line.trim());
    return /:(\s|$)/.test(value) ? `${key}: ${JSON.stringify(lines.join(" "))}` : field;
  });

/** Breaches of the specification that leave the skill usable. */
function* flawsOf({ name, description, path }: Skill): Generator<string> {
  if (!NAME.test(name)) yield "its name should be at most 64 lower-case letters, digits and single hyphens.";
  else if (!parentOf(path).endsWith(`/${name}/`)) yield `its directory should be named "${name}".`;
  if (description.length > MAX_DESCRIPTION) yield `its description was cut to ${MAX_DESCRIPTION} characters.`;
}
