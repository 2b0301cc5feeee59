import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  // The demo and the tests import the package by name, as users do.
  resolve: {
    alias: [
      { find: /^sele$/, replacement: here("src/index.ts") },
      { find: /^sele\/(.+)$/, replacement: here("src/entries/$1.ts") },
    ],
  },
  test: {
    root: here("."),
    include: ["test/**/*.test.{ts,tsx}"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    env: { DENO_NO_UPDATE_CHECK: "1", WRANGLER_SEND_METRICS: "false" },
  },
});
