// Copies declarations out of the page's own source, with all that they need, so the Code tab shows the real agent.
// It relies on the formatter, which starts only top-level statements in the first column.

const SOURCES = import.meta.glob<string>(
  [
    "../tours/*.ts",
    "../store.ts",
    "../ui/{adopt,format,saved}.ts",
    "../models/in-tab.ts",
    "../program/questions.ts",
  ],
  { query: "?raw", import: "default", eager: true },
);

const IMPORT = /^import (type )?(?:(\w+)|\{([^}]*)\}) from "(.*)";$/gm;
/** A declaration with its comment, up to the next statement. */
const DECLARATION =
  /^(\/\*\*(?:.|\n )*?\*\/\n)?(?:export )?((?:const|interface|type|(?:async )?function\*?) (\w+).*(?:\n+(?!export |const |interface |type |async |function|\/[/*]).+)*)/gm;
/** Comments, quoted text and templates. */
const TEXT = /\/\*[\s\S]*?\*\/|\/\/ .*|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\]|\\.)*`/g;
const MEMBER_OR_KEY = /(?<!\.)\.\w+|(?<=[{,(]\s*)\w+\??:/g;

/** The words in `code` that may refer to a declaration. A test type-checks every program that comes of this. */
function namesIn(code: string): Set<string> {
  const expressionsIn = (text: string) => (text[0] === "`" && text.match(/\$\{[^}]*/g)?.join(" ")) || " ";
  return new Set(code.replace(TEXT, expressionsIn).replace(MEMBER_OR_KEY, " ").match(/\w+/g));
}

function sourceOf(path: string): string {
  const source = SOURCES[`..${path}`.replace("../program", ".")];
  if (source === undefined) throw new Error(`The source of ${path} is not among those of the Code tab.`);
  return source;
}

/** The members of the object that is declared as `name`, which must have a line for each. */
export function membersOf(name: string, path: string): string[] {
  const code = [...sourceOf(path).matchAll(DECLARATION)].find(([, , , declared]) => declared === name)?.[2];
  const body = code?.split("\n").slice(1, -1).join("\n") ?? "";
  return body.split(/^ {2}(?=[\w./])/m).flatMap((member) => member.trim().replace(/,$/, "") || []);
}

/** The imports of one file. */
class Imports {
  readonly #names = new Map<string, Set<string>>();
  readonly #lines = new Set<string>();

  add(name: string, from: string): void {
    this.#names.set(from, (this.#names.get(from) ?? new Set<string>()).add(name));
  }

  addLine(line: string): void {
    this.#lines.add(line);
  }

  toString(): string {
    const named = Array.from(
      this.#names,
      ([from, names]) => `import { ${[...names].join(", ")} } from "${from}";`,
    );
    // The program's own file comes last.
    const isOwn = (line: string) => Number(line.includes('"./'));
    return [...named, ...this.#lines].sort((a, b) => isOwn(a) - isOwn(b)).join("\n");
  }
}

/** Two files: a short one that makes the agent, and one with the declarations that it uses. */
export class Program {
  readonly imports = new Imports();
  readonly #importsOfParts = new Imports();
  readonly #seen = new Set<string>();
  readonly #declarations: string[] = [];

  /** Has the main file import `name` from a package. */
  import(name: string, from: string): string {
    this.imports.add(name, from);
    return name;
  }

  /** Gives `code` from the module at `path` to the main file, with all that it uses. */
  use(code: string, path: string): string {
    for (const name of namesIn(`{${code}}`)) this.#resolve(name, path, this.imports);
    return code;
  }

  /** Declares a value in the second file, for the main one. */
  declare(name: string, code: string): string {
    this.#declarations.push(`export const ${name} = ${code};`);
    return this.import(name, "./parts.ts");
  }

  /** Makes whatever `name` means in the module at `path` known to the file that has these `imports`. */
  #resolve(name: string, path: string, imports: Imports): void {
    const source = sourceOf(path);
    for (const [, comment = "", code = "", declared] of source.matchAll(DECLARATION)) {
      if (declared !== name) continue;
      if (imports === this.imports) imports.add(name, "./parts.ts");
      if (this.#seen.has(`${path} ${name}`)) return;
      this.#seen.add(`${path} ${name}`);
      for (const word of namesIn(code)) this.#resolve(word, path, this.#importsOfParts);
      this.#declarations.push(`${comment}export ${code}`);
    }
    for (const [line, onlyTypes = "", byDefault, list = "", from = ""] of source.matchAll(IMPORT)) {
      if (byDefault === name) imports.addLine(line);
      const entry = list.match(/(type )?\w+/g)?.find((each) => each.replace("type ", "") === name);
      if (!entry) continue;
      if (from.startsWith(".")) this.#resolve(name, new URL(from, `file://${path}`).pathname, imports);
      else imports.add(onlyTypes + entry, from);
    }
  }

  /** The second file. */
  get parts(): string {
    const head = `/// <reference lib="es2024" />\n${this.#importsOfParts}`;
    return `${[head, ...this.#declarations].join("\n\n")}\n`;
  }
}
