// Measures the frames of `<sele-chat>` while a scripted reply streams into a thread of over 2,000 events.
//   node test/elements/frames.mjs [frames]
import { join } from "node:path";
import { runnerImport } from "vite";

const FRAMES = Number(process.argv[2] ?? 600);
const { module: support } = await runnerImport(join(import.meta.dirname, "../support/chromium.ts"));

/** In the page: 200 runs of four calls and a Markdown answer each, and then a reply that goes on and on. */
async function prepare(detailed) {
  document.body.append(Object.assign(document.createElement("main"), { style: "height: 95vh" }));
  const calls = [1, 2, 3, 4].map((order) => ({ name: "find_order", input: { order: `A-${order}` } }));
  const runs = Array(200).fill([{ reasoning: "Looking.", calls }, "**Found** them:\n\n- one\n- two"]);
  const endless = `${"Some **bold** and `code` words. ".repeat(8)}\n\n`.repeat(500);
  let count = 0;
  const replies = runs.flat();
  const [quick, slow] = [app.scriptedModel(replies), app.scriptedModel([endless], { delay: 5 })];
  const model = {
    id: "scripted",
    generate: (...args) => (count++ < replies.length ? quick : slow).generate(...args),
  };
  const thread = app.sele.createAgent({ model, tools: app.tools }).thread("long");
  for (const _ of runs) await thread.run("Look them up.");

  document
    .querySelector("main")
    .replaceChildren(Object.assign(document.createElement("sele-chat"), { thread, detailed }));
  await new Promise((resolve) => setTimeout(resolve, 1000));
  thread.run("Tell me more.");
  return thread.state.events.length;
}

async function frameGaps(frames) {
  const times = [];
  while (times.length <= frames) times.push(await new Promise(requestAnimationFrame));
  return times.slice(1).map((time, index) => time - times[index]);
}

const [site, browser] = await Promise.all([
  support.serveEntry(join(import.meta.dirname, "app.ts")),
  support.launchChromium(),
]);
try {
  for (const detailed of [false, true]) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(site.url);
    const events = await page.evaluate(prepare, detailed);
    await page.locator("[aria-busy=true] strong").first().waitFor();
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
    const gaps = await page.evaluate(frameGaps, FRAMES);
    const { metrics } = await devtools.send("Performance.getMetrics");
    const cpu = (name) => ((metrics.find((metric) => metric.name === name).value * 1000) / FRAMES).toFixed(1);
    // The page's clock has steps of 0.1 ms, so a frame that is on time may read 16.8.
    const onTime = gaps.filter((gap) => gap < 16.85).length / FRAMES;
    console.log(
      `${detailed ? "detailed" : "default"}, ${events} events: ${(100 * onTime).toFixed(1)}% of frames within 16.7 ms.`,
      `Main-thread CPU a frame: ${cpu("TaskDuration")} ms, of which script ${cpu("ScriptDuration")}, style ${cpu("RecalcStyleDuration")}, layout ${cpu("LayoutDuration")}.`,
    );
    await page.close();
  }
} finally {
  await Promise.all([browser.close(), site.close()]);
}
