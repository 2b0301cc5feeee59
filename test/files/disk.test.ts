import * as callbackFs from "node:fs";
import * as fs from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { diskFiles } from "sele/disk";
import { afterEach, beforeEach, expect, test } from "vitest";
import { codeOf, type Desk, edit, openDesk } from "./desk.ts";

let scratch: string;
let desk: Desk;
const at = (path: string) => join(scratch, path);
const listed = async () => (await desk.files.list()).map((file) => file.path);

beforeEach(async () => {
  scratch = await fs.mkdtemp(join(tmpdir(), "sele-"));
  await fs.mkdir(at("root"));
  await fs.mkdir(at("root-beside"));
  await fs.writeFile(at("root-beside/private"), "private");
  desk = openDesk({ mounts: { "/": diskFiles(fs, at("root")) } });
});
afterEach(() => fs.rm(scratch, { recursive: true }));

test("no path and no link leads out of the root", async () => {
  await fs.symlink(at("root-beside/private"), at("root/file"));
  await fs.symlink("../root-beside", at("root/dir"));
  await fs.symlink(at("root-beside/new"), at("root/dangling"));
  const { files } = desk;
  for (const path of ["/file", "/dir/private", "/dir/new/deep", "/dangling"]) {
    const attempts = [files.read(path), files.write(path, "x"), files.delete(path)];
    expect(await Promise.all(attempts.map(codeOf))).toEqual(Array(3).fill("invalid_path"));
  }
  expect(await codeOf(files.list("/dir"))).toBe("invalid_path");
  expect(await codeOf(files.read("../root-beside/private"))).toBe("file_not_found");
  expect(await codeOf(diskFiles(fs, at("root")).read("/../root-beside/private"))).toBe("invalid_path");
  expect(await listed()).toEqual([]);
  expect(await fs.readdir(at("root-beside"))).toEqual(["private"]);
  expect(await fs.readFile(at("root-beside/private"), "utf8")).toBe("private");
});

test("links inside the root work, and so does a root that is a link", async () => {
  await fs.writeFile(at("root/AGENTS.md"), "old");
  await fs.symlink("AGENTS.md", at("root/alias.md"));
  await fs.symlink(".", at("root/circle"));
  await fs.symlink("root", at("link"));
  desk = openDesk({ mounts: { "/": diskFiles(fs, at("link")) } });
  await desk.turn(edit("/circle/alias.md", "old", "new"));
  expect(await listed()).toEqual(["/AGENTS.md", "/alias.md"]);
  await desk.files.delete("/alias.md");
  expect([await listed(), await desk.files.read("/AGENTS.md")]).toEqual([["/AGENTS.md"], "new"]);
});

test("a name with accents as macOS spells them is found and edited in place", async () => {
  const stored = "root/résumés/José.txt".normalize("NFD");
  await fs.mkdir(at("root/résumés".normalize("NFD")));
  await fs.writeFile(at(stored), "old");
  await desk.turn(edit("/résumés/José.txt", "old", "new"));
  expect([await listed(), await fs.readFile(at(stored), "utf8")]).toEqual([["/résumés/José.txt"], "new"]);
});

test("an edit keeps the file's permissions", async () => {
  await fs.writeFile(at("root/run.sh"), "old");
  await fs.chmod(at("root/run.sh"), 0o775);
  await desk.turn(edit("/run.sh", "old", "new"));
  expect([await desk.files.read("/run.sh"), (await fs.stat(at("root/run.sh"))).mode & 0o777]).toEqual([
    "new",
    0o775,
  ]);
});

test("a write-protected file is left alone", async () => {
  await fs.writeFile(at("root/a"), "kept", { mode: 0o444 });
  expect([await codeOf(desk.files.write("/a", "")), await desk.files.read("/a")]).toEqual([
    "read_only",
    "kept",
  ]);
});

test("a search goes on past a directory that may not be read", async () => {
  await desk.fill({ "/closed/a": "", "/open/a": "" });
  const readdir = (path: string) =>
    path.endsWith("closed")
      ? Promise.reject(Object.assign(new Error(path), { code: "EACCES" }))
      : fs.readdir(path);
  const { call } = openDesk({ mounts: { "/": diskFiles({ ...fs, readdir }, at("root")) } });
  expect(await call("glob", { pattern: "**" })).toBe("/open/a");
  expect(await call("ls", { path: "/closed" })).toMatch(/^ERROR .*EACCES/);
});

test("a 3 GB file is refused without being read, and grep goes on past it", async () => {
  await desk.fill({ "/huge": "", "/small": "word" });
  await fs.truncate(at("root/huge"), 3e9);
  expect(await codeOf(desk.files.read("/huge"))).toBe("file_too_large");
  expect(await desk.call("grep", { pattern: "word" })).toMatch(/^\/small:1: word\n.*not searched: 1.*32 MB/);
});

test("a full disk leaves the old file whole, and the error does not show where it lies", async () => {
  await desk.files.write("/a", "kept");
  async function writeFile(path: string) {
    await fs.writeFile(path, "hal");
    throw Object.assign(new Error(`ENOSPC: ${path}`), { code: "ENOSPC" });
  }
  const { files } = openDesk({ mounts: { "/": diskFiles({ ...fs, writeFile }, at("root")) } });
  const error = await files.write("/a", "half").catch((error) => error);
  expect([error.code, error.message.includes(scratch)]).toEqual(["quota_exceeded", false]);
  expect([await fs.readdir(at("root")), await files.read("/a")]).toEqual([["a"], "kept"]);
});

test("the callback form of fs is refused by name", () => {
  expect(() => diskFiles(callbackFs as never, ".")).toThrow(/node:fs\/promises/);
});
