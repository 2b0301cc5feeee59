// Runs a real model inside the built page, and prints what happened. It takes minutes, so CI leaves it out.
//   node test/demo/in-tab-proof.mjs model.gguf ["a prompt"] [screenshot.png]
import { setTimeout as sleep } from "node:timers/promises";
import { withPage } from "./site.mjs";

const [gguf, prompt = "Read /locker.txt and tell me the code of my locker.", screenshot] =
  process.argv.slice(2);
if (!gguf) throw new Error("Give the path of a GGUF file.");

const seconds = (since) => `${Math.round((Date.now() - since) / 1000)} s`;

await withPage("#thread=proof&new", async (page, site) => {
  await page.getByTitle("Choose a model").click();
  await page.getByRole("radio", { name: "In this tab" }).check();
  await page.getByLabel("GGUF file").setInputFiles(gguf);
  let since = Date.now();
  await page.getByRole("button", { name: "Use this model" }).click();
  await page.locator(".model-button.real, [role=alert]").waitFor();
  for (const alert of await page.getByRole("alert").all()) throw new Error(await alert.innerText());
  console.log(`Loaded in ${seconds(since)}.`);

  // From here on there is no server at all.
  site.close();
  const code = 1000 + Math.floor(Math.random() * 9000);
  const file = { name: "locker.txt", mimeType: "text/plain", buffer: Buffer.from(`Locker code: ${code}\n`) };
  await page.getByRole("tab", { name: "Files" }).click();
  await page.locator("sele-inspector input[multiple]").setInputFiles(file);
  await page.getByText("locker.txt").waitFor();
  await page.getByRole("tab", { name: "Overview" }).click();

  since = Date.now();
  await page.getByLabel("Message").fill(prompt);
  await page.keyboard.press("Enter");
  const timeline = page.getByRole("region", { name: "Conversation" });
  // A slow model would otherwise look like a stuck one.
  while (!(await page.locator("[part=end], [role=alert]").count())) {
    await sleep(20_000);
    console.log(`${seconds(since)}: ${JSON.stringify((await timeline.innerText()).slice(-100))}`);
  }
  console.log(`Ended within ${seconds(since)}. The file held ${code}.\n`);
  console.log(await timeline.innerText());
  if (screenshot) await page.screenshot({ path: screenshot });
});
