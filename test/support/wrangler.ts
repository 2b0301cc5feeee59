import { join } from "node:path";
import { Miniflare } from "miniflare";
import { onTestFinished } from "vitest";
import { exec, root } from "./project.ts";

/** Has wrangler bundle an app into its `out` folder. Nothing is deployed. */
export function bundleWorker(app: string, ...args: string[]) {
  // The banner comes with a check for updates.
  Object.assign(process.env, { WRANGLER_HIDE_BANNER: "true", WRANGLER_SEND_METRICS: "false" });
  exec(join(root, "node_modules/.bin/wrangler"), ["deploy", ...args, "--dry-run", "--outdir=out"], app);
}

/** Runs the `worker.js` of an app that has no configuration, as wrangler bundles it, until the test ends. */
export function runWorker(app: string) {
  const compatibilityDate = "2026-04-26";
  bundleWorker(app, "worker.js", "--name=app", `--compatibility-date=${compatibilityDate}`);
  const worker = new Miniflare({
    cf: false,
    compatibilityDate,
    modules: true,
    modulesRoot: join(app, "out"),
    modulesRules: [{ type: "CompiledWasm", include: ["**/*.wasm"] }],
    scriptPath: join(app, "out/worker.js"),
  });
  onTestFinished(() => worker.dispose());
  return worker;
}
