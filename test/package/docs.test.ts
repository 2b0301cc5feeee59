import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { root, scratch, tsc, writeFile } from "../support/project.ts";

const inDocs = readdirSync(join(root, "docs"), { recursive: true }).map((name) => join("docs", name));
const pages = ["README.md", ...inDocs.filter((name) => name.endsWith(".md"))];
const read = (page) => readFileSync(join(root, page), "utf8");
// Inside the checkout, so that the samples find its packages.
const dir = scratch(join(root, "test/package"));

test("every TypeScript sample type-checks", () => {
  const files = pages.flatMap((page) =>
    Array.from(read(page).matchAll(/^ *```(tsx?)\n(.*?)^ *```/gms), ([, extension, code], index) => {
      const name = `${page.replaceAll(/\W/g, "-")}-${index + 1}.${extension}`;
      writeFile(join(dir, name), `${code}\nexport {};`);
      return name;
    }),
  );
  const compilerOptions = {
    noEmit: true,
    rootDir: root,
    module: "preserve",
    jsx: "react-jsx",
    noUnusedLocals: false,
    noUnusedParameters: false,
    erasableSyntaxOnly: false,
  };
  const config = {
    extends: join(root, "tsconfig.json"),
    compilerOptions,
    include: [...files, join(root, "test/package/given.d.ts")],
  };
  writeFile(join(dir, "tsconfig.json"), JSON.stringify(config));
  expect(files.length).toBeGreaterThan(20);
  expect(tsc(["-p", dir])).toBe("");
});

const anchorsIn = (page) =>
  Array.from(read(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link leads somewhere, and to a heading if it names one", () => {
  const broken = [...pages, "CHANGELOG.md", "test/README.md", "demo/worker/README.md"].flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)).flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const isThere = existsSync(join(root, target)) && (!anchor || anchorsIn(target).includes(anchor));
      return isThere ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  expect(pages.slice(1).filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

test.each([
  ["src/kernel/base/errors.ts", /\| "(\w+)"/g, "docs/errors.md"],
  ["src/kernel/contracts/events.ts", /type: "(\w+)"/g, "docs/events.md"],
])("all that %s names is documented", (source, pattern, page) => {
  const names = Array.from(read(source).matchAll(pattern), ([, name]) => name);
  expect(names.length).toBeGreaterThan(20);
  expect(names.filter((name) => !read(page).includes(`\`${name}\``))).toEqual([]);
});
