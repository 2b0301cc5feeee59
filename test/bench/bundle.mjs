import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** Bytes of a browser bundle, minified and gzipped, with its dynamic imports inlined unless they are `external`. */
export async function bundleSize(contents, { external = [], resolveDir = import.meta.url } = {}) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL(".", resolveDir)) },
    bundle: true,
    minify: true,
    format: "esm",
    external,
    write: false,
    logLevel: "error",
  });
  return gzipSync(outputFiles[0].contents, { level: 9 }).length;
}
