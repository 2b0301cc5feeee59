import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

/** A declaration file's own declarations, and where its other names come from. */
function parse(file: string) {
  const declarations = new Map<string, string>();
  const links = new Map<string, { file: string; name: string }>();
  // The compiler starts each statement, and nothing else, with a word in the first column.
  for (const statement of readFileSync(file, "utf8").split(/^(?=\w)/m)) {
    const [, list, from] =
      statement.match(/^(?:import|export) (?:type )?\{(.*?)\} from "(\..*?)\.ts"/s) ?? [];
    for (const item of list?.split(",").filter((each) => each.trim()) ?? []) {
      const [name, alias = name] = item.replace("type ", "").trim().split(" as ");
      links.set(alias, { file: join(dirname(file), `${from}.d.ts`), name });
    }
    const name = statement.match(
      /^(?:export )?(?:declare )?(?:abstract )?(?:const|function|class|interface|type) (\w+)/,
    )?.[1];
    if (name) declarations.set(name, (declarations.get(name) ?? "") + statement.replace(/^export /, ""));
  }
  return { declarations, links };
}

/** What each entry exports, and then every declaration that those exports reach, by name. */
export function publicTypes(dist: string, entries: Record<string, string>) {
  const reached = new Map<string, string>();

  function reach(file: string, name: string) {
    const { declarations, links } = parse(file);
    const text = declarations.get(name);
    const key = `${name} ${relative(dist, file)}`;
    if (links.has(name)) reach(links.get(name).file, links.get(name).name);
    if (!text || reached.has(key)) return;
    reached.set(key, text);
    for (const [, path, target] of text.matchAll(/import\("(\..*?)\.ts"\)\.(\w+)/g)) {
      reach(join(dirname(file), `${path}.d.ts`), target);
    }
    // Strings and the names of members refer to nothing.
    for (const word of new Set(text.replace(/".*?"|\w+\??[:(]/g, " ").match(/\w+/g))) {
      if (declarations.has(word) || links.has(word)) reach(file, word);
    }
  }

  const lists = Object.entries(entries).map(([entry, file]) => {
    const names = [...parse(join(dist, file)).links.keys()].sort();
    for (const name of names) reach(join(dist, file), name);
    return `// ${entry}\n${names.map((name) => `//   ${name}\n`).join("")}`;
  });
  return [...lists, ...[...reached.keys()].sort().map((key) => reached.get(key))].join("\n");
}
