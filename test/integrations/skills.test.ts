import * as fs from "node:fs/promises";
import { join } from "node:path";
import { createAgent, readOnly } from "sele";
import { diskFiles } from "sele/disk";
import { skills } from "sele/skills";
import { scriptedModel } from "sele/testing";
import { expect, test } from "vitest";
import { call, calls, lastResults } from "../support/kit.ts";
import { scratch, writeFile } from "../support/project.ts";

const root = scratch();

const skill = (name, description = `Does ${name}.`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\nThe body of ${name}.\n`;

/** What the model is told of these files under /skills/, and the warnings. */
async function load(files) {
  const model = scriptedModel(["Done."]);
  const thread = createAgent({ model, memory: [skills("/skills/")] }).thread("t");
  for (const [path, content] of Object.entries(files)) await thread.files.write(`/skills/${path}`, content);
  await thread.run("Go.");
  const lines = model.requests[0].system.split("\n");
  return {
    listed: lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line)),
    warnings: thread.state.events.filter(({ type }) => type === "warning"),
  };
}

test("a mounted folder's skills are listed, and a body is read on demand", async () => {
  writeFile(join(root, "office/pdf/SKILL.md"), skill("pdf"));
  const path = "/skills/office/pdf/SKILL.md";
  const model = scriptedModel([calls(call("read_file", { file_path: path })), "Done."]);
  const mounts = { "/skills/": readOnly(diskFiles(fs, root)) };
  await createAgent({ model, mounts, memory: [skills("/skills")] }).run("Fill in the form.");

  expect(model.requests[0].system).toContain(JSON.stringify({ name: "pdf", description: "Does pdf.", path }));
  expect(JSON.stringify(model.requests[0])).not.toContain("The body of pdf.");
  expect(lastResults(model)[0].text).toContain("The body of pdf.");
});

test.each([
  ["a folded scalar", skill("a", ">-\n  One\n  two."), "One two."],
  ["a literal scalar", skill("a", "|\n  One\n  ---\n  two."), "One\n---\ntwo."],
  ["quotes", skill("a", '"Use when: \\"asked\\" # always"'), 'Use when: "asked" # always'],
  ["a bare colon", skill("a", 'Use when: "asked" \\ told'), 'Use when: "asked" \\ told'],
  [
    "bare colons on two lines",
    skill("a", "Use when:\n  asked: twice\nlicense: See: LICENSE"),
    "Use when: asked: twice",
  ],
  ["a number", skill("a", "1.10"), "1.10"],
  ["CRLF", skill("a", ">\n  One\n  two.").replaceAll("\n", "\r\n"), "One two."],
  ["a byte order mark", new TextEncoder().encode(`\ufeff${skill("a")}`), "Does a."],
  ["blank lines first and spaces after the fences", `\n\n${skill("a").replaceAll("---", "--- ")}`, "Does a."],
  ["no body or final newline", "---\nname: a\ndescription: Short.\n---", "Short."],
  ["a rule in the body", `${skill("a")}\n---\nname: b\n---\n`, "Does a."],
  ["other fields", skill("a", "Yes.\nlicense: MIT\nmetadata:\n  version: 2\nallowed-tools: [a, b]"), "Yes."],
  ["a long body", skill("a") + "word ".repeat(100_000), "Does a."],
])("front matter with %s", async (_, content, description) => {
  expect(await load({ "a/SKILL.md": content })).toEqual({
    listed: [{ name: "a", description, path: "/skills/a/SKILL.md" }],
    warnings: [],
  });
});

test.each([
  ["no front matter", "# Title\n", "front matter between"],
  ["nothing", "", "front matter between"],
  ["no closing fence", "---\nname: bad\ndescription: x\n", "front matter between"],
  ["empty front matter", "---\n---\n", "needs a name"],
  ["no description", "---\nname: bad\n---\n", "needs a description"],
  ["a list for a description", skill("bad", "[a, b]"), "needs a description, as text"],
  ["an open bracket", skill("bad", "[Use when: asked"), "not valid YAML"],
  ["text after its quotes", skill("bad", '"Use" when: asked'), "at line 3"],
  ["an unknown alias", skill("bad", "*important*"), "not valid YAML"],
  ["endless front matter", skill("bad", "x".repeat(1_000_000)), "at most 20000"],
  ["UTF-16", new Uint8Array(Buffer.from(`\ufeff${skill("bad")}`, "utf16le")), "not UTF-8"],
  ["another's name", skill("a"), '/skills/a/SKILL.md has the name "a" too'],
])("a skill with %s is named in a warning, and the others load", async (_, content, reason) => {
  const { listed, warnings } = await load({
    "a/SKILL.md": skill("a"),
    "bad/SKILL.md": content,
    "c/skill.md": skill("c"),
  });
  expect(listed.map(({ name }) => name)).toEqual(["a", "c"]);
  expect(warnings).toMatchObject([{ code: "skill_skipped", message: expect.stringContaining(reason) }]);
  expect(warnings[0].message).toMatch(/^\/skills\/bad\/SKILL\.md /);
});

test("a usable skill that breaks the specification loads with a warning", async () => {
  const { listed, warnings } = await load({
    "a/SKILL.md": skill("My Skill"),
    "b/SKILL.md": skill("other"),
    "c/SKILL.md": skill("c", "x".repeat(2000)),
  });
  expect(listed.map(({ description }) => description.length)).toEqual([14, 11, 1024]);
  expect(warnings.map(({ code }) => code)).toEqual(Array(3).fill("skill_flawed"));
});

test("a SKILL.md inside a skill is not a skill", async () => {
  const { listed } = await load({ "a/SKILL.md": skill("a"), "a/template/SKILL.md": skill("template") });
  expect(listed.map(({ name }) => name)).toEqual(["a"]);
});

test("a directory with no skills gives a warning", async () => {
  expect(await load({ "README.md": "Empty." })).toMatchObject({
    listed: [],
    warnings: [{ code: "no_skills" }],
  });
});

test.each(["true", "True", '"true"'])(
  "a skill with disable-model-invocation: %s is not listed",
  async (value) => {
    const manual = (name, value) => skill(name, `Does it.\ndisable-model-invocation: ${value}`);
    const { listed, warnings } = await load({
      "a/SKILL.md": manual("a", value),
      "b/SKILL.md": manual("b", "false"),
    });
    expect([listed.map(({ name }) => name), warnings]).toEqual([["b"], []]);
  },
);

test("a skill that was read outlasts every summary, once and whole, and no other file does", async () => {
  const paths = [
    "skills/a/SKILL.md",
    "/skills/huge/SKILL.md",
    "/data/SKILL.md",
    "/skills/a/SKILL.md",
    ...Array.from({ length: 14 }, (_, n) => `/${n}.txt`),
  ];
  const model = scriptedModel([
    ...paths.map((file_path) => calls(call("read_file", { file_path }))),
    "Done.",
  ]);
  const compaction = { summarizeAt: 4000, keepMessages: 2, model: scriptedModel(() => "Files were read.") };
  const thread = createAgent({ model, compaction, memory: [skills("/skills/")] }).thread("t");
  await thread.files.write("/skills/a/SKILL.md", `${skill("a")}</skill>\nThe last rule.`);
  await thread.files.write("/skills/huge/SKILL.md", skill("huge") + "A long rule.\n".repeat(900));
  await thread.files.write("/data/SKILL.md", skill("stray"));
  for (const path of paths.slice(4)) await thread.files.write(path, `${path} is long.\n`.repeat(80));
  await thread.run("Go.");

  expect(compaction.model.requests.length).toBeGreaterThan(2);
  const sent = JSON.stringify(model.requests.at(-1).messages);
  expect(sent.match(/The body of \w+|The last rule/g)).toEqual(["The body of a", "The last rule"]);
  expect(sent).toMatch(/huge.SKILL.md.{20,60}Read it again/);
});
