// Measures frames in a thread of over 2,000 events, while a reply streams in and while the thread is scrolled.
//   node test/demo/frames.mjs
import { setTimeout as sleep } from "node:timers/promises";
import { longWinded, serveModel, withPage } from "./site.mjs";

const model = await serveModel(
  longWinded(async function* () {
    for (let word = 1; word <= 1000; word++) {
      yield { content: word % 40 ? "**word** " : "word.\n\n" };
      await sleep(10);
    }
  }),
);

/** In the page: the gaps between 240 frames, scrolling by `step` in each. */
async function frameGaps(step) {
  const times = [];
  while (times.length <= 240) {
    times.push(await new Promise(requestAnimationFrame));
    if (step) document.querySelector("sele-chat").shadowRoot.querySelector(".scroller").scrollBy(0, step);
  }
  const gaps = times
    .slice(1)
    .map((time, index) => time - times[index])
    .sort((a, b) => a - b);
  return `median ${gaps[120].toFixed(1)} ms, 95th percentile ${gaps[228].toFixed(1)} ms`;
}

/** The main thread's CPU time depends less than the gaps do on what else the machine is doing. */
async function measure(page, name, step) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const gaps = await page.evaluate(frameGaps, step);
  const { metrics } = await devtools.send("Performance.getMetrics");
  const busy = metrics.find((metric) => metric.name === "TaskDuration").value;
  console.log(`${name}: ${((busy * 1000) / 240).toFixed(1)} ms of main-thread CPU a frame; gaps: ${gaps}`);
}

await withPage("#thread=long&new", async (page) => {
  const send = (text) =>
    page
      .getByLabel("Message")
      .fill(text)
      .then(() => page.keyboard.press("Enter"));
  await page.evaluate((url) => {
    localStorage["sele-demo:model"] = JSON.stringify({ kind: "openai", model: "stand-in", url });
  }, model.url);
  await page.reload();
  await send("Go");
  await page.locator("[part=end]").waitFor();

  await page.reload();
  await page.locator("[part=end]").waitFor();
  console.log(`Opened in ${Math.round(await page.evaluate(() => performance.now()))} ms`);
  await send("More");
  await page.locator(".reply strong").first().waitFor();
  await measure(page, "Streaming", 0);
  await page.locator("[part=end]").nth(1).waitFor();
  await measure(page, "Scrolling", -100);
}).finally(model.close);
