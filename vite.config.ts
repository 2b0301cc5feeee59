import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

// Cross-origin isolation lets the in-tab model use every core. demo/web/public/_headers asks static hosts for the same.
const headers = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "credentialless",
};

export default defineConfig({
  root: here("demo/web"),
  // Relative URLs, so that the built page works under any path.
  base: "./",
  cacheDir: here("node_modules/.vite"),
  server: { headers, open: process.stdout.isTTY },
  // The page's CSP allows data: URLs for images alone. The big chunks load only with the model that needs them.
  // Every browser that Sele supports preloads modules by itself.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1000, modulePreload: { polyfill: false } },
  // The demo and the tests import the package by name, as users do.
  resolve: {
    alias: [
      { find: /^sele$/, replacement: here("src/index.ts") },
      { find: /^sele\/(.+)$/, replacement: here("src/entries/$1.ts") },
    ],
  },
  test: {
    root: here("."),
    projects: [
      {
        extends: true,
        test: {
          name: "library",
          include: ["test/**/*.test.{ts,tsx}"],
          exclude: ["test/demo", "**/node_modules"],
          setupFiles: "test/support/preload.ts",
        },
      },
      {
        extends: true,
        test: { name: "demo", include: ["test/demo/*.test.ts"], globalSetup: "test/demo/build-once.ts" },
      },
    ],
    // Many tests wait on a browser or a server, so no core is kept free.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 120_000,
    env: { DENO_NO_UPDATE_CHECK: "1", WRANGLER_SEND_METRICS: "false" },
  },
});
