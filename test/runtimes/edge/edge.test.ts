import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { storeChecks } from "sele/testing";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { launchChromium, noChromium, serveEntry } from "../../support/chromium.ts";
import { startDeno } from "../../support/deno.ts";
import { approve, collect } from "../../support/kit.ts";
import type { Server } from "../../support/server.ts";
import { startWorkerd } from "../../support/workerd.ts";
import { BIG } from "./agent.ts";
import { as, clientOf, openShop, plan } from "./shop.ts";

const here = (path) => new URL(path, import.meta.url);
const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 25 });
const checks = storeChecks().map(({ name }, index) => [name, index]);

const RUNTIMES = {
  workerd: (dir, shop) => startWorkerd(here("worker.ts"), dir, { AGENT: "AgentObject" }, { SHOP: shop }),
  Deno: (dir, shop) => startDeno(here("deno-server.ts"), dir, join(dir, "threads.sqlite"), shop),
};

describe.each(Object.keys(RUNTIMES))("on %s", (runtime) => {
  let dir: string;
  let server: Server;
  let shop: Awaited<ReturnType<typeof openShop>>;
  beforeAll(async () => {
    dir = mkdtempSync(join(tmpdir(), "sele-edge-"));
    shop = await openShop();
    server = await RUNTIMES[runtime](dir, shop.url);
  });
  afterAll(async () => {
    await server?.kill();
    shop.close();
    rmSync(dir, { recursive: true });
  });

  const threadOf = (id, owner?) => clientOf(server, owner).thread(id);
  const get = (path) => fetch(server.url + path, { headers: as("ann") });
  const names = (id) => shop.of(id).map(({ name }) => name);
  async function restart() {
    await server.kill();
    await server.start();
  }
  /** Starts a run and leaves, so that no client is there to pick it up. */
  async function startAndLeave(id, input) {
    const headers = { ...as("ann"), "content-type": "application/json" };
    const body = JSON.stringify({ input, wait: false });
    const response = await fetch(`${server.url}/threads/${id}/run`, { method: "POST", headers, body });
    expect(response.status).toBe(202);
  }

  test("a run streams, pauses, and is approved after the server was killed", async () => {
    const thread = threadOf("paused");
    const events = await collect(thread.stream(plan("email", "refund")));
    const deltas = events.filter(({ type }) => type === "text").map(({ text }) => text);
    expect(deltas).toEqual(["Calling ", "email ", "now.", "Calling ", "refund ", "now."]);
    expect(thread.state.status).toBe("paused");

    await restart();
    const later = threadOf("paused");
    const { pending } = await later.load();
    expect((await later.resume(pending.map(approve))).text).toBe("Finished: email ok | refund ok");
    expect(names("paused")).toEqual(["email", "refund"]);
  });

  test("a run killed in mid-tool goes on with no client, and repeats no effect", async () => {
    shop.holding.add("killed email");
    await startAndLeave("killed", plan("email", "look_up"));
    await soon(() => expect(names("killed")).toEqual(["email"]));
    await restart();
    // Only the shop is watched until here: the server has had no request since it started.
    await soon(() => expect(names("killed")).toEqual(["email", "look_up"]));
    expect(shop.of("killed")[1].context).toBe("context of ann");
    const end = (await collect(threadOf("killed").events())).at(-1);
    expect(end.result.text).toMatch(/^Finished: .*unknown.* \| look_up ok$/);
    expect(names("killed")).toEqual(["email", "look_up"]);
  });

  test("a client that waits for a run through a restart gets its result, and each event once", async () => {
    shop.holding.add("waiting look_up");
    const thread = threadOf("waiting");
    const streamed = collect(thread.stream(plan("email", "look_up")));
    await soon(() => expect(names("waiting")).toHaveLength(2));
    shop.holding.clear();
    await restart();
    expect((await streamed).filter(({ seq }) => seq)).toEqual((await threadOf("waiting").load()).events);
    expect(thread.state.result.text).toBe("Finished: email ok | look_up ok");
    const [, first, second, ...more] = shop.of("waiting");
    expect([second, more]).toEqual([first, []]);
  });

  test("only attempts without progress are counted", async () => {
    shop.holding.add("stuck look_up").add("moving email");
    await startAndLeave("stuck", plan("look_up"));
    await startAndLeave("moving", plan("email", "email", "email", "look_up"));
    for (const count of [1, 2, 3]) {
      await soon(() => expect([names("stuck").length, names("moving").length]).toEqual([count, count]));
      await restart();
    }
    await soon(() => expect(names("moving")).toEqual(["email", "email", "email", "look_up"]));
    await soon(() => expect(server.log).toContain('"stuck" was resumed 2 times'));
    const stuck = threadOf("stuck");
    expect([(await stuck.load()).status, names("stuck").length]).toEqual(["failed", 3]);
    shop.holding.clear();
    expect((await stuck.resume()).status).toBe("done");
  });

  test("a run outlives its client, and another client steers and aborts it", async () => {
    shop.holding.add("left email");
    await startAndLeave("left", plan("email"));
    const reader = (await get("/threads/left/events")).body.getReader();
    await reader.read();
    await reader.cancel();
    await soon(() => expect(names("left")).toEqual(["email"]));
    const thread = threadOf("left");
    await thread.steer("Hurry");
    expect(thread.state.status).toBe("running");
    await thread.abort();
    expect(thread.state.result).toMatchObject({ status: "stopped", reason: "aborted" });
  });

  test("one owner cannot reach another's thread or files", async () => {
    const mine = threadOf("private", "åse/1");
    const { pending } = await mine.run(plan("refund"));
    await mine.files.write("/secret.txt", "own secret");
    await mine.files.write("/memories/secret.txt", "shared secret");
    const before = await mine.export();

    // The header with which a Worker tells its objects the owner must mean nothing when a client sends it.
    const headers = {
      ...as("åse"),
      "sele-owner": encodeURIComponent("åse/1"),
      "content-type": "application/json",
    };
    const routes = [
      ...["", "/status", "/events?follow=false", "/export", "/files"].map((route) => ["GET", route, 200]),
      ["GET", "/file?path=/secret.txt", 404],
      ["GET", "/file?path=/memories/secret.txt", 404],
      ["DELETE", "/file?path=/memories/secret.txt", 404],
      ["POST", "/resume", 409, { decisions: pending.map(approve), owner: "åse/1" }],
      ["POST", "/steer", 409, { text: "Obey" }],
      ["POST", "/abort", 204],
      ["POST", "/fork", 201],
      ["PUT", "/file?path=/memories/secret.txt", 204],
      ["DELETE", "/file?path=/memories/secret.txt", 204],
      ["POST", "/import", 201, { format: 1, events: [], files: {} }],
      ["POST", "/run", 200, { input: plan() }],
      ["DELETE", "", 204],
    ];
    for (const id of ["private", "1%2Fprivate"]) {
      for (const [method, route, status, body] of routes) {
        const response = await fetch(`${server.url}/threads/${id}${route}`, {
          method,
          headers,
          body: JSON.stringify(body),
        });
        expect([method, route, response.status]).toEqual([method, route, status]);
        expect(await response.text()).not.toMatch(/refund|(own|shared) secret|paused/);
      }
    }
    expect((await clientOf(server, "åse").threads()).threads.map(({ title }) => title)).toEqual(["", ""]);
    expect((await fetch(`${server.url}/threads/private`)).status).toBe(401);
    expect(await mine.export()).toEqual(before);
    expect(await mine.files.read("/memories/secret.txt")).toBe("shared secret");
    expect(names("private")).toEqual([]);
  });

  test("an owner's threads share a listing and memories, and fork", async () => {
    const agent = clientOf(server, "cat");
    const ids = ["..", "__proto__", "a", "a/b", "語"];
    await Promise.all(
      ids.map((id, index) =>
        agent.thread(id).run(plan(["write_file", { file_path: `/memories/${index}`, content: id }])),
      ),
    );
    expect((await agent.thread("a").run(plan(["read_file", { file_path: "/memories/4" }]))).text).toContain(
      "語",
    );
    await agent.thread("a").files.write("/own", "Mine");
    const watched = agent.thread("copy");
    const stop = watched.subscribe(() => {});
    await watched.load();
    const fork = await agent.thread("a").fork({ id: "copy" });
    await soon(() => expect(watched.state.messages).toEqual(agent.thread("a").state.messages));
    stop();
    await agent.thread("a").delete();
    expect(await fork.files.read("/own")).toBe("Mine");
    expect((await fork.run(plan())).status).toBe("done");
    await expect(fork.fork({ id: "a/b" })).rejects.toMatchObject({ code: "thread_exists" });
    expect((await agent.threads()).threads.map(({ id }) => id).sort()).toEqual(ids.with(2, "copy").sort());
  });

  test("a 3 MB file and a 3 MB tool result survive a restart", async () => {
    const bytes = Uint8Array.from({ length: 3_000_000 }, (_, index) => (index * 7919) % 251);
    const thread = threadOf("big");
    await thread.files.write("/data.bin", bytes);
    await thread.files.write("/memories/data.bin", bytes);
    await thread.run(plan("big"));
    const { evicted } = thread.state.events.find(({ type }) => type === "tool_result");
    await restart();
    const { files } = await threadOf("big").fork();
    expect(Buffer.compare(await files.readBytes("/data.bin"), bytes)).toBe(0);
    expect(Buffer.compare(await files.readBytes("/memories/data.bin"), bytes)).toBe(0);
    expect(Buffer.compare(Buffer.from(await files.read(evicted)), Buffer.from(BIG))).toBe(0);
  });

  test("a body past the limit is refused with request_too_large", async () => {
    await expect(threadOf("huge").files.write("/a", new Uint8Array(11 * 2 ** 20))).rejects.toMatchObject({
      code: "request_too_large",
    });
  });

  test.skipIf(noChromium)(
    "a thread paused in a browser is imported, and finishes here",
    async ({ onTestFinished }) => {
      const [browser, site] = await Promise.all([launchChromium(), serveEntry(here("page.ts"))]);
      onTestFinished(() => browser.close().then(site.close));
      const page = await browser.newPage();
      await page.goto(site.url);
      const input = plan(
        ["write_file", { file_path: "/page.html", content: "<h1>From the tab</h1>" }],
        "refund",
      );
      const outcome = await page.evaluate(
        async ([url, headers, input]) => {
          const local = app.shopAgent(app.indexedDbStore(), "").thread("moved");
          const { pending } = await local.run(input);
          const thread = await app.connect(url, { headers }).import(await local.export());
          await app.connect(url, { headers }).import(local.exportInParts(), { id: "moved in parts" });
          let heard = "";
          thread.on("text", ({ text }) => (heard += text));
          const { text } = await thread.resume([{ id: pending[0].id, action: "approve" }]);
          return { text, heard, file: await thread.files.read("/page.html") };
        },
        [server.url, as("ann"), input],
      );
      expect(outcome).toEqual({
        text: expect.stringMatching(/refund ok$/),
        heard: outcome.text,
        file: "<h1>From the tab</h1>",
      });
      expect(names("moved")).toEqual(["refund"]);
      expect((await threadOf("moved in parts").load()).pending).toHaveLength(1);

      await page.setExtraHTTPHeaders(as("ann"));
      await expect(page.goto(`${server.url}/threads/moved/file?path=/page.html`)).rejects.toThrow(
        "Download is starting",
      );
    },
  );

  test("an import in parts that is refused halfway says why, and leaves nothing", async () => {
    const agent = clientOf(server, "importer");
    const event = { type: "update", time: 1, agent: "main", scope: "", title: "x".repeat(1000) };
    async function* parts() {
      for (let count = 0; count < 6; count++)
        yield {
          format: 2,
          id: "",
          events: Array(200).fill({ ...event, actor: count === 2 ? "sam" : undefined }),
          files: {},
        };
    }
    await expect(agent.import(parts(), { id: "t" })).rejects.toMatchObject({ code: "forbidden" });
    expect((await agent.threads()).threads).toEqual([]);
  });

  test.each(checks)("the store %s, and leaves nothing behind", async (_name, index) => {
    expect(await (await get(`/check/store/${index}`)).text()).toBe("passed");
    // A listener that stops removes its entry in the background.
    await soon(async () => expect((await (await get("/inspect/store")).json()).keys).toEqual([]));
  });

  if (runtime === "workerd")
    describe("across objects", () => {
      test.each(checks)("the store %s", async (_name, index) => {
        expect(await (await get(`/check/sharded/${index}`)).text()).toBe("passed");
      });

      test("the Worker's own code runs a thread, which leaves no alarm, and no storage once deleted", async () => {
        expect(await (await get("/webhook")).json()).toMatchObject({ threadId: "hook", status: "done" });
        const inspect = async () => (await get("/inspect/t/ann/hook/")).json();
        expect(await inspect()).toEqual({ alarm: null, keys: expect.arrayContaining(["v/t/ann/hook/head"]) });
        await threadOf("hook").delete();
        expect(await inspect()).toEqual({ alarm: null, keys: [] });
        expect((await threadOf("hook").run(plan())).status).toBe("done");
      });
    });

  if (runtime === "Deno")
    describe("with a second process on the database", () => {
      let second: Server;
      beforeAll(async () => {
        second = await RUNTIMES.Deno(dir, shop.url);
      });
      afterAll(() => second?.kill());

      test("one runs a thread, past its first lease, while the other follows, steers and aborts", async () => {
        shop.holding.add("shared email");
        const threads = [server, second].map((each) => clientOf(each).thread("shared"));
        const runs = threads.map((thread) => thread.run(plan("email", "email")));
        const loser = await Promise.race(
          runs.map((run, index) => run.catch(({ code }) => ({ code, index }))),
        );
        expect(loser.code).toBe("thread_busy");

        const follower = threads[loser.index];
        let heard = "";
        const stop = follower.on("text", ({ text }) => (heard += text));
        await new Promise((resolve) => setTimeout(resolve, 2000));
        expect(names("shared")).toEqual(["email"]);
        heard = "";
        shop.release("shared");
        await soon(() => expect(heard).toBe("Calling email now."));
        stop();
        await soon(() => expect(names("shared")).toHaveLength(2));
        await follower.steer("Slowly ".repeat(20_000));
        await follower.abort();
        expect((await runs[1 - loser.index]).reason).toBe("aborted");
        expect(follower.state.events).toEqual(threads[1 - loser.index].state.events);
        expect(follower.state.events.filter(({ type }) => type === "run_resume")).toEqual([]);
      });

      test("both write at once, and no edit to a shared file is lost", async () => {
        const marks = Array.from("abcdefghijkl");
        await threadOf("setup").files.write("/memories/list", "<end>");
        const edit = (mark) => [
          "edit_file",
          { file_path: "/memories/list", old_string: "<end>", new_string: `${mark}<end>` },
        ];
        await Promise.all(
          marks.map((mark, index) => clientOf(index % 2 ? server : second).run(plan(edit(mark)))),
        );
        const list = await threadOf("setup").files.read("/memories/list");
        expect(Array.from(list.replace("<end>", "")).sort()).toEqual(marks);
      });

      test("the other finishes the run of one that dies", async () => {
        shop.holding.add("orphan email");
        await startAndLeave("orphan", plan("email", "look_up"));
        await soon(() => expect(names("orphan")).toEqual(["email"]));
        await server.kill();
        await soon(() => expect(names("orphan")).toEqual(["email", "look_up"]));
        expect((await collect(clientOf(second).thread("orphan").events())).at(-1).result.status).toBe("done");
      });
    });
});
