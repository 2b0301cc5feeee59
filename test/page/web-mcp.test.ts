// With WebMCP switched on, it is tested in Chromium: see test/soak/page-apps.soak.ts.
import { publishTools, webMcpTools } from "sele/page";
import { expect, test } from "vitest";
import { simple } from "../support/kit.ts";

test("without WebMCP there are no tools, and publishing does nothing", async () => {
  const withdraw = publishTools([simple("look", () => "Blue.")]);
  expect([await webMcpTools(), withdraw()]).toEqual([[], undefined]);
});

test("a tool that has no run cannot be published", () => {
  expect(() => publishTools([simple("move")])).toThrow("no run function");
});
