import { build } from "esbuild";
import { memoryStore, SeleError, storeFiles } from "sele";
import { connect } from "sele/http";
import { describe, expect, test, vi } from "vitest";
import { approve, call, calls, collect, gate, lastResults, never, next, simple } from "../support/kit.ts";
import { serve } from "./wire.ts";

const refunding = () => ({ tools: [simple("refund", () => "Refunded")], interruptOn: { refund: true } });

describe("a remote thread", () => {
  test("has the events, state and results of the server's own", async () => {
    const { agent, remote, line } = serve(
      [{ text: "One moment", ...calls(call("refund")) }, "It is done"],
      refunding(),
    );
    const [local, thread] = [agent.thread("t", { owner: "ann" }), remote.thread("t")];
    const [here, there, everywhere, statuses] = [[], [], [], new Set()];
    local.on("*", (event) => here.push(event));
    remote.on("*", (event) => everywhere.push(event));
    const stops = [
      thread.on("*", (event) => there.push(event)),
      thread.subscribe(({ status }) => statuses.add(status)),
    ];

    const paused = await thread.run("Refund me");
    expect(paused).toEqual(local.state.result);
    expect(thread.state.pending).toEqual(paused.pending);
    expect(await thread.resume(paused.pending.map(approve))).toMatchObject({
      status: "done",
      text: "It is done",
    });
    expect(there).toEqual(here);
    expect(everywhere).toEqual(here);
    expect({ ...thread.state }).toEqual({ ...local.state });
    expect([...statuses]).toEqual(expect.arrayContaining(["loading", "paused", "done"]));
    expect(statuses).not.toContain("interrupted");
    expect(remote.thread("t").state).toBe(thread.state);

    expect(line.requests.filter((request) => request.endsWith("/events"))).toHaveLength(1);
    for (const stop of stops) stop();
    await vi.waitFor(() => expect(line.streams.size).toBe(0));
  });

  test("streams a run, and replays it to a client that comes later", async () => {
    const { remote, client } = serve(["Hello there"]);
    const streamed = await collect(remote.thread("t").stream("Hi"));
    expect(streamed.map(({ type }) => type)).toEqual([
      "run_start",
      "model_start",
      "text",
      "text",
      "reply",
      "run_end",
    ]);
    const stored = streamed.filter(({ seq }) => seq);
    expect(await collect(client().thread("t").events())).toEqual(stored);
    expect(await collect(client().thread("t").events({ after: 2 }))).toEqual(stored.slice(2));
  });

  test("answers a tool that has no run", async () => {
    const { remote, model } = serve([calls(call("page_title")), "Seen"], { tools: [simple("page_title")] });
    const thread = remote.thread("t");
    const { pending } = await thread.run("Look");
    await thread.resume([{ id: pending[0].id, action: "answer", value: { title: "Cart" } }]);
    expect(lastResults(model)[0].text).toBe('{"title":"Cart"}');
  });

  test("steers, and aborts by a call, a signal or a deletion", async () => {
    const { remote } = serve(() => calls(call("wait")), { tools: [simple("wait", never)] });
    const stop = new AbortController();
    const ways = [(thread) => thread.abort(), () => stop.abort(), (thread) => thread.delete()];
    for (const [index, way] of ways.entries()) {
      const thread = remote.thread(`t${index}`);
      const started = next(thread, "tool_start");
      const result = thread.run("Go", index === 1 ? { signal: stop.signal } : {});
      await started;
      await thread.steer("Faster");
      expect(thread.state.events.at(-1)).toMatchObject({ type: "steer", text: "Faster" });
      await expect(thread.run("Again")).rejects.toMatchObject({ code: "thread_busy" });
      await way(thread);
      expect(await result).toMatchObject({ status: "stopped", reason: "aborted" });
    }
    expect(remote.thread("t2").state).toMatchObject({ status: "idle", events: [] });
  });

  test("takes calls in the order made, awaited or not", async () => {
    const thread = serve([never]).remote.thread("t");
    const [, result] = await Promise.all([
      thread.files.write("/a", "b"),
      thread.run("Go"),
      thread.steer("Left"),
      thread.abort(),
    ]);
    expect(result.reason).toBe("aborted");
    expect(thread.state.events.map(({ type }) => type)).toEqual(["file", "run_start", "steer", "run_end"]);
  });

  test("keeps apart ids that URLs treat specially", async () => {
    const { remote, agent } = serve(() => "Fine");
    const ids = [
      "a",
      "a/b",
      "a/run",
      ".",
      "..",
      "~",
      "~..",
      "%2e%2e",
      "__proto__",
      "blåbær 😀",
      "a?b#c",
      "a\\b",
    ];
    for (const id of ids) expect((await remote.thread(id).run(id)).threadId).toBe(id);
    await remote.thread("a").delete();
    const { threads } = await remote.threads();
    expect(threads.map(({ id, title }) => [id, title]).sort()).toEqual(
      ids
        .slice(1)
        .map((id) => [id, id])
        .sort(),
    );
    const page = await remote.threads({ limit: 4 });
    expect(await remote.threads({ cursor: page.cursor })).toEqual(
      await agent.threads({ owner: "ann", cursor: page.cursor }),
    );
  });

  test("forks, exports and imports", async () => {
    const { remote } = serve(() => "Fine", {}, { allowImport: true });
    const thread = remote.thread("t");
    const first = await thread.run("One");
    await thread.run("Two");
    const fork = await thread.fork({ at: first.runId });
    expect((await fork.load()).messages).toHaveLength(2);
    const copy = await remote.import(await thread.export(), { id: "copy" });
    expect(copy.state.messages).toEqual(thread.state.messages);
    await expect(remote.import(await thread.export())).rejects.toMatchObject({ code: "thread_exists" });
  });

  test("reads and writes files exactly, in call order", async () => {
    const { remote } = serve([], { mounts: { "/memories/": storeFiles(memoryStore(), "memories") } });
    const { files } = remote.thread("t");
    const bytes = Uint8Array.from({ length: 256 }, (_, index) => index);
    files.write("/a b&c=#?.txt", "\ufeffblå\r\n");
    files.write("/memories/raw.bin", bytes);
    files.write("/empty", "");
    expect(await files.read("/a b&c=#?.txt")).toBe("\ufeffblå\r\n");
    expect(await files.read("/empty")).toBe("");
    expect(await remote.thread("other").files.readBytes("/memories/raw.bin")).toEqual(bytes);
    await files.delete("/empty");
    expect((await files.list()).map(({ path }) => path)).toEqual(["/a b&c=#?.txt", "/memories/raw.bin"]);
  });

  test.each([
    ["invalid_input", (thread) => thread.run(" ")],
    ["invalid_input", (thread) => thread.run("Hi", { id: 7 })],
    ["invalid_input", (thread) => thread.fork({ at: 99 })],
    ["invalid_input", (thread) => thread.files.write("/a", 5)],
    ["nothing_to_resume", (thread) => thread.resume()],
    ["not_running", (thread) => thread.steer("Left")],
    ["file_not_found", (thread) => thread.files.read("/none")],
    ["invalid_path", (thread) => thread.files.write("/a\nb", "")],
    ["model_auth", (thread) => thread.run("Hi")],
    ["model_auth", (thread) => collect(thread.stream("Hi"))],
  ])("fails with %s as a local one does", async (code, act) => {
    const { agent, remote } = serve(() => new SeleError("model_auth", "Bad key"));
    for (const thread of [agent.thread("t"), remote.thread("t")]) {
      const error = await act(thread).catch((error) => error);
      expect(error).toBeInstanceOf(SeleError);
      expect(error.code).toBe(code);
    }
  });
});

/** A model that says what the test tells it to, when it does. */
function puppet() {
  const [asked, finished] = [gate(), gate()];
  let text = "";
  const model = {
    id: "scripted",
    asked: asked.opened,
    finish: finished.open,
    say: (_words: string) => {},
    async generate(_request, onDelta) {
      model.say = (words) => {
        text += words;
        onDelta({ type: "text", text: words });
      };
      asked.open();
      await finished.opened;
      return { content: [{ type: "text", text }], stop: "end" };
    },
  };
  return model;
}

describe("a broken line", () => {
  test.each(["in mid-reply", "after the reply"])("that mends %s loses and doubles no text", async (when) => {
    const { remote, model, line } = serve(puppet());
    const thread = remote.thread("t");
    let heard = "";
    const seqs = [];
    thread.on("*", (event) => {
      if (event.type === "text") heard += event.text;
      if (event.type === "reset") heard += "<reset>";
      if (event.seq) seqs.push(event.seq);
    });
    const result = thread.run("Count");
    await model.asked;
    model.say("one ");
    await vi.waitFor(() => expect(heard).toBe("one "));
    line.down = true;
    line.cut();
    await vi.waitFor(() => expect(line.streams.size).toBe(0));
    model.say("two ");
    if (when === "in mid-reply") {
      line.down = false;
      await vi.waitFor(() => expect(thread.state.drafts[0].text).toBe("one two "), 5000);
    }
    model.say("three");
    model.finish();
    line.down = false;
    expect((await result).text).toBe("one two three");
    expect(heard).toBe("one two three");
    expect(seqs).toEqual([1, 2, 3]);
  });

  test("does not stop the run, and abort still does", async () => {
    const { remote, agent, model, line } = serve(puppet());
    const thread = remote.thread("t");
    const result = thread.run("Go");
    await model.asked;
    line.cut();
    await vi.waitFor(() => expect(line.streams.size).toBe(0), { interval: 1 });
    expect(agent.thread("t", { owner: "ann" }).state.status).toBe("running");
    await thread.abort();
    expect((await result).reason).toBe("aborted");
  });

  test("that loses an answer repeats no run, steer or resume", async () => {
    const held = gate();
    const refund = vi.fn(() => held.opened);
    const { remote, line } = serve([calls(call("refund")), "Done"], {
      ...refunding(),
      tools: [simple("refund", refund)],
    });
    const thread = remote.thread("t");
    line.loseAnswer = "/run";
    const { pending } = await thread.run("Refund me");
    line.loseAnswer = "/steer";
    await thread.steer("Be kind");
    line.loseAnswer = "/resume";
    const result = thread.resume(pending.map(approve));
    await vi.waitFor(() => expect(line.requests.filter((each) => each.endsWith("/resume"))).toHaveLength(2));
    held.open();
    expect((await result).text).toBe("Done");
    const count = (type) => thread.state.events.filter((event) => event.type === type).length;
    expect(["run_start", "steer", "run_resume"].map(count)).toEqual([1, 1, 1]);
    expect(refund).toHaveBeenCalledOnce();
  });

  test("to a server that restarted drops the half reply, and finishes the run", async () => {
    const store = { ...memoryStore(), locks: undefined, channel: undefined, singleProcess: true };
    const { remote, model, line } = serve(puppet(), { store });
    const thread = remote.thread("t");
    let heard = "";
    thread.on("text", ({ text }) => (heard += text));
    thread.on("reset", () => (heard = ""));
    const result = thread.run("Go");
    await model.asked;
    model.say("Half a");
    await vi.waitFor(() => expect(heard).toBe("Half a"));
    line.handler = serve(["A whole reply"], { store }).line.handler;
    line.cut();
    expect((await result).text).toBe("A whole reply");
    expect(heard).toBe("A whole reply");
  });

  test("hides neither a deletion nor a new thread of the same id", async () => {
    const { remote, agent, line } = serve(() => "Fine");
    const [thread, local] = [remote.thread("t"), agent.thread("t", { owner: "ann" })];
    thread.subscribe(() => {});
    await thread.run("Old");
    line.down = true;
    line.cut();
    await local.delete();
    await new Promise((resolve) => setTimeout(resolve, 5));
    await local.run("New");
    await local.run("Newer");
    line.down = false;
    expect((await thread.load()).events).toEqual(local.state.events);
  });

  test("that stays down fails the calls and the state, which recovers by itself", async () => {
    const { client, model, line } = serve(puppet());
    const thread = client("ann", { retryFor: 50 }).thread("t");
    thread.subscribe(() => {});
    const result = thread.run("Go").catch((error) => error);
    await model.asked;
    const attached = thread.events()[Symbol.asyncIterator]();
    await attached.next();
    line.down = true;
    line.cut();
    expect((await result).code).toBe("server_unreachable");
    await expect(collect(attached)).rejects.toMatchObject({ code: "server_unreachable" });
    expect(thread.state).toMatchObject({ status: "failed", error: { code: "server_unreachable" } });
    model.say("Back");
    model.finish();
    line.down = false;
    await vi.waitFor(() => expect(thread.state.result?.text).toBe("Back"), 10_000);
    expect(thread.state.status).toBe("done");
  });

  test("is noticed when it goes silent, while heartbeats keep a quiet one open", async ({
    onTestFinished,
  }) => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const { remote, line } = serve([]);
    remote.thread("quiet").subscribe(() => {});
    const silent = vi.fn(
      async () => new Response(new ReadableStream(), { headers: { "content-type": "text/event-stream" } }),
    );
    connect("http://agent.test", { fetch: silent })
      .thread("t")
      .subscribe(() => {});
    await vi.advanceTimersByTimeAsync(60_000);
    expect(line.requests).toHaveLength(1);
    expect(silent).toHaveBeenCalledTimes(2);
  });
});

test("a wrong URL or token fails soon, with its cause", async () => {
  const answering = (respond) =>
    connect("http://agent.test", { fetch: async () => respond() })
      .thread("t")
      .run("Hi");
  await expect(answering(() => Promise.reject(new TypeError("fetch failed")))).rejects.toMatchObject({
    code: "server_unreachable",
  });
  await expect(answering(() => new Response("<html>"))).rejects.toThrow("Is a handler mounted");
  await expect(answering(() => new Response("No", { status: 404 }))).rejects.toMatchObject({
    code: "route_not_found",
  });

  let headers = {};
  const thread = serve(["Fine"])
    .client("", { headers: async () => headers })
    .thread("t");
  thread.subscribe(() => {});
  await expect(thread.run("Hi")).rejects.toMatchObject({ code: "unauthorized" });
  expect(thread.state.error.code).toBe("unauthorized");
  headers = { authorization: "Bearer ann" };
  expect((await thread.run("Hi")).text).toBe("Fine");
});

test("a page that only connects bundles neither the kernel nor the handler", async () => {
  const { metafile } = await build({
    stdin: { contents: 'export { connect } from "./src/entries/http.ts"', resolveDir: process.cwd() },
    bundle: true,
    format: "esm",
    write: false,
    metafile: true,
  });
  const inputs = Object.keys(Object.values(metafile.outputs)[0].inputs);
  expect(inputs).toContain("src/kernel/observe/view.ts");
  expect(
    inputs.filter((path) => /journal\/(?!keys)|kernel\/run\/|routes|json-schema|agent\.ts/.test(path)),
  ).toEqual([]);
});
