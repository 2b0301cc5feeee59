// Opens a page in Chromium, Firefox or WebKit, and calls its functions. The page asks the test for each call over
// HTTP, so no engine needs a driver, and each keeps its storage on disk as it does for a user.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import type { RequestListener, ServerResponse } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { bundle, findOnPath, launchProfile, noChromium, serveEntry } from "./chromium.ts";

const firefox = process.env.FIREFOX_PATH || findOnPath("firefox-esr", "firefox");
// WebKitGTK's own small browser, which Debian's webkit2gtk-driver installs.
const miniBrowser =
  process.env.WEBKIT_PATH ||
  (existsSync("/usr/lib") ? readdirSync("/usr/lib") : [])
    .map((dir) => `/usr/lib/${dir}/webkit2gtk-4.1/MiniBrowser`)
    .find(existsSync);

/** Firefox resolves no name, and starts none of the services that would call home. */
const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "app.update.disabledForTesting": true,
  "browser.newtabpage.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.downloads.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.usage.uploadEnabled": false,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "toolkit.telemetry.enabled": false,
};

type Stop = () => Promise<unknown>;

/** Starts a program in a process group of its own, so that stopping it stops its helpers too. */
function start(command: string, args: string[], env = {}): { child: ChildProcess; stop: Stop } {
  const child = spawn(command, args, {
    env: { ...process.env, ...env },
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(child, "exit");
  return {
    child,
    stop() {
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGTERM");
      return exited;
    },
  };
}

const homeIn = (dir: string) => ({
  HOME: dir,
  XDG_DATA_HOME: dir,
  XDG_CACHE_HOME: dir,
  XDG_CONFIG_HOME: dir,
});

const LAUNCHERS: Record<string, (url: string, dir: string) => Promise<Stop>> = {
  async Chromium(url, dir) {
    const browser = await launchProfile(dir);
    await (await browser.newPage()).goto(url);
    return () => browser.close();
  },
  async Firefox(url, dir) {
    if (!firefox) throw new Error("Firefox was not found: install firefox-esr, or set FIREFOX_PATH.");
    const lines = Object.entries(FIREFOX_PREFERENCES).map(
      ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`,
    );
    writeFileSync(join(dir, "user.js"), lines.join("\n"));
    const env = { ...homeIn(dir), MOZ_CRASHREPORTER_DISABLE: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" };
    return start(firefox, ["--headless", "--no-remote", "--profile", dir, url], env).stop;
  },
  // It has no background services, and no headless mode.
  async WebKit(url, dir) {
    if (!miniBrowser)
      throw new Error("WebKit was not found: install webkit2gtk-driver and xvfb, or set WEBKIT_PATH.");
    const screen = start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"]);
    const [display] = await once(screen.child.stdout, "data");
    const browser = start(miniBrowser, [url], {
      ...homeIn(dir),
      DISPLAY: `:${String(display).trim()}`,
      GDK_BACKEND: "x11",
      GIO_USE_PROXY_RESOLVER: "dummy",
      NO_AT_BRIDGE: "1",
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    });
    return () => browser.stop().then(screen.stop);
  },
};

const found = { Chromium: !noChromium, Firefox: firefox, WebKit: miniBrowser && findOnPath("Xvfb") };

/** Under `CI=true` nothing is skipped, so a missing browser fails at launch. */
export const ENGINES = Object.keys(LAUNCHERS).map((name) => ({
  name,
  missing: !found[name] && process.env.CI !== "true",
}));
for (const { name, missing } of ENGINES) if (missing) console.warn(`Skipping ${name}: see test/README.md.`);

async function asOneFile(entry: URL): Promise<RequestListener> {
  const script = (await bundle(entry, false)).get("/entry.js");
  return (_request, response) => response.writeHead(200, { "content-type": "text/javascript" }).end(script);
}

/** `entry` must call `takeCalls` from `take-calls.ts`. */
export async function openPage(engine: string, entry: URL) {
  let waiting: ServerResponse;
  let heard: (outcome) => void;
  const nextOutcome = () => new Promise<{ value?: unknown; error?: string }>((resolve) => (heard = resolve));
  // esbuild does not follow `new Worker(new URL(…))`, so the code tool's worker is bundled apart.
  const codeWorker = new URL("../../src/plugins/code/sandbox/worker.ts", import.meta.url);
  const site = await serveEntry(entry, {
    "/worker.js": await asOneFile(codeWorker),
    // A service worker may not `import()`.
    "/service-worker.js": await asOneFile(entry),
    async "/next-call"(request, response) {
      waiting = response;
      heard(await json(request));
    },
  });
  const dir = mkdtempSync(join(tmpdir(), "sele-engine-"));
  const loaded = nextOutcome();
  const stop = await LAUNCHERS[engine](site.url, dir);
  await loaded;

  async function call(name: string, ...args: unknown[]) {
    const outcome = nextOutcome();
    waiting.end(JSON.stringify({ name, args }));
    const { value, error } = await outcome;
    if (error) throw new Error(`${name} failed in ${engine}: ${error}`);
    return value;
  }
  return {
    call,
    callInServiceWorker: (name: string, ...args: unknown[]) => call("inServiceWorker", name, ...args),
    reload: () => call("reload"),
    async close() {
      await stop();
      await site.close();
      rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
