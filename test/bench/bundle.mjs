import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** A minified browser bundle, split at its dynamic imports. Gives all its chunks, and those that load at once. */
export async function bundle(contents, { external = [], resolveDir = import.meta.url } = {}) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL(".", resolveDir)) },
    bundle: true,
    minify: true,
    splitting: true,
    format: "esm",
    outdir: "out",
    external,
    write: false,
    metafile: true,
    logLevel: "error",
  });
  function reachedBy(...kinds) {
    const paths = new Set(["out/stdin.js"]);
    for (const path of paths) {
      for (const each of metafile.outputs[path].imports) {
        if (!each.external && kinds.includes(each.kind)) paths.add(each.path);
      }
    }
    return Array.from(paths, (path) => {
      const name = path.slice("out/".length);
      const { text } = outputFiles.find((file) => file.path.endsWith(name));
      return { name, text, inputs: metafile.outputs[path].inputs };
    });
  }
  return { first: reachedBy("import-statement"), all: reachedBy("import-statement", "dynamic-import") };
}

const gzipped = (chunks) => gzipSync(chunks.map(({ text }) => text).join(""), { level: 9 }).length;

/** The bytes at first load and in all, with the chunks of each gzipped together. */
export async function bundleSize(contents, options) {
  const { first, all } = await bundle(contents, options);
  return { first: gzipped(first), all: gzipped(all) };
}

/** The minified bytes that each dependency and each folder of `dist` adds, largest first. */
export async function bundleParts(contents, options) {
  const { all } = await bundle(contents, options);
  const parts = new Map();
  for (const [path, { bytesInOutput }] of all.flatMap(({ inputs }) => Object.entries(inputs))) {
    const [, name = "the rest"] =
      /.*node_modules\/(?!sele\/)((?:@.+?\/)?.+?)\//.exec(path) ?? /dist\/(\w+)\//.exec(path) ?? [];
    parts.set(name, (parts.get(name) ?? 0) + bytesInOutput);
  }
  return [...parts].sort(([, a], [, b]) => b - a);
}
