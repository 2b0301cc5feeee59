import { createAgent, direct, SeleError, textOf } from "sele";
import { documents } from "sele/documents";
import { guard } from "sele/plugins";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { z } from "zod";
import { call, calls, simple } from "../support/kit.ts";
import { textOnly } from "./kit.ts";
import { docx, pdf, xlsx } from "./made.ts";

const attach = (
  name,
  bytes,
  mediaType = name.endsWith(".pdf") ? "application/pdf" : "application/octet-stream",
) => ({
  type: "file",
  name,
  mediaType,
  data: Buffer.from(bytes).toString("base64"),
});
const claim = attach("claim.pdf", pdf(["Policy P-1042"]));
const letter = attach("letter.docx", docx(["Dear Bo"]));
const scan = attach("scan.pdf", pdf([""]));
const output = z.object({ policy: z.string().nullable() });

function open(options = {}, model = textOnly(scriptedModel(() => '{"policy":null}'))) {
  const thread = createAgent({ model, plugins: [documents()], ...options }).thread("t");
  const warnings = [];
  thread.on("warning", ({ code }) => warnings.push(code));
  return { thread, model, warnings, seen: () => textOf(model.requests.at(-1).messages[0].content) };
}

test("a model that takes only text gets the text of each attachment, in one request", async () => {
  const { thread, model, warnings, seen } = open({ strategy: direct(), output });
  const sheets = attach("a.xlsx", xlsx({ One: [[1]], Two: [[2]] }));
  const wide = attach("a.txt", new Uint8Array(Buffer.from("\ufeffÅsa", "utf16le")), "text/plain");
  await thread.run([claim, letter, sheets, wide]);
  expect(seen()).toMatch(
    /uploads\/claim.pdf.*\[Page 1\]\nPolicy P-1042.*Dear Bo.*Sheet: One.*Sheet: Two.*Åsa/s,
  );
  expect([model.requests.length, warnings]).toEqual([1, []]);
});

test("a model that takes PDFs gets the PDF, and every named attachment is a file, once", async () => {
  const { thread, model, seen } = open(
    {},
    scriptedModel(() => "Fine."),
  );
  await thread.run([claim, letter, { ...scan, name: undefined }]);
  expect(model.requests[0].messages[0].content[0]).toEqual(claim);
  expect(seen()).toContain("Dear Bo");
  expect((await thread.files.list()).map(({ path }) => path)).toEqual([
    "/uploads/claim.pdf",
    "/uploads/letter.docx",
  ]);

  await thread.files.delete("/uploads/claim.pdf");
  const fork = await thread.fork();
  await fork.run("And now?");
  expect(await fork.files.list()).toHaveLength(1);
});

test("a server that refuses the PDF after all is given its text", async () => {
  const model = scriptedModel(({ messages }) => {
    if (!JSON.stringify(messages).includes(claim.data)) return "Fine.";
    throw new SeleError("model_error", "Unsupported content type.", { rejected: true });
  });
  const { thread, seen } = open({}, model);
  await thread.run([{ type: "text", text: "Read it." }, claim]);
  expect(seen()).toContain("Policy P-1042");
});

const long = attach("long.docx", docx(Array(900).fill("A sentence of the letter, which goes on.")));

test("a text that turns out too long for the server is cut to its start and its path", async () => {
  const model = scriptedModel(({ messages }) => {
    if (JSON.stringify(messages).length < 9000) return "Fine.";
    throw new SeleError("context_overflow", "Too long.");
  });
  const { thread, seen } = open({}, textOnly(model));
  await thread.run([long]);
  expect([model.requests.length, seen()]).toEqual([
    2,
    expect.stringMatching(/uploads\/long.docx.*A sentence/s),
  ]);
});

test("a model with tools is told why it cannot see a file, and the app is warned", async () => {
  const { thread, warnings, seen } = open();
  await thread.run([scan]);
  expect(seen()).toContain("/uploads/scan.pdf has no text");
  expect(warnings).toEqual(["attachment_unseen"]);
});

test.each([
  ["a broken document, when fields are asked for", scan, { output }, "has no text"],
  ["a broken document and direct({ output })", scan, { strategy: direct({ output }) }, "has no text"],
  ["a file that nothing could read", letter, { strategy: direct(), plugins: [] }, "documents()"],
  ["a long text and no tools", long, { strategy: direct() }, "too long"],
])(
  "with %s, the run fails before any request, and the thread goes on",
  async (_name, file, options, cause) => {
    const code = "unreadable_file";
    const model = Object.assign(textOnly(scriptedModel(() => '{"policy":null}')), { contextWindow: 8000 });
    const { thread } = open(options, model);
    await expect(thread.run([file])).rejects.toMatchObject({
      code,
      message: expect.stringMatching(`${file.name}.*${cause}`),
    });
    await expect(thread.resume()).rejects.toMatchObject({ code });
    expect(model.requests).toEqual([]);
    expect((await thread.run("Never mind.")).status).toBe("done");
  },
);

test.each([
  ["at once", []],
  ["after a call that failed", [calls(call("read_file", { file_path: "/uploads/letter.docx" }))]],
])("without documents(), fields that are given %s fail the run", async (_, before) => {
  const model = textOnly(scriptedModel([...before, '{"policy":null}', '{"policy":"P-1"}']));
  const { thread } = open({ output, plugins: [], tools: [simple("look_up", () => "P-1")] }, model);
  await expect(thread.run([letter])).rejects.toMatchObject({
    code: "unreadable_file",
    message: expect.stringMatching(/letter.docx.*documents\(\)/),
  });
  expect(model.requests).toHaveLength(before.length + 1);
  expect((await thread.run("It is P-1.")).output).toEqual({ policy: "P-1" });
});

test("without documents(), a tool of the app's may read the file, and an answer in words may say that none can", async () => {
  const model = textOnly(scriptedModel([calls(call("convert")), '{"policy":"P-1"}']));
  const { thread } = open({ output, plugins: [], tools: [simple("convert", () => "Policy P-1")] }, model);
  expect((await thread.run([letter])).output).toEqual({ policy: "P-1" });
  const chat = open({ plugins: [] });
  expect([(await chat.thread.run([letter])).status, chat.warnings]).toEqual(["done", ["attachment_unseen"]]);
});

test("an input guard masks or blocks the text of an attachment", async () => {
  function input(text: string) {
    if (text.includes("Dear")) throw new Error("No letters.");
    return text.replace(/P-\d+/, "[policy]");
  }
  const { thread, seen } = open({ plugins: [documents(), guard({ input })] });
  await thread.run([claim]);
  expect(seen()).toContain("Policy [policy]");
  await expect(thread.run([letter])).rejects.toMatchObject({ code: "blocked" });
});
