import type { FileBackend } from "sele";
import { codeOf, type Desk, edit, openDesk } from "./desk.ts";

interface Case {
  /** For a backend that several threads can share. */
  shared?: boolean;
  run(desk: Desk, backend: FileBackend): Promise<unknown>;
  gives: unknown;
}

const paths = async ({ files }: Desk, dir?: string) => (await files.list(dir)).map((file) => file.path);
const allBytes = Uint8Array.from({ length: 256 }, (_, index) => 255 - index);
const png = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 13, 10, 26, 10);
const names = ["/100% & more #1.txt", "/__proto__", "/my notes/café ü.md", "/日本語/😀.txt"];

/** What every backend must do. Each case gives JSON, so that it can run in one place and be checked in another. */
export const cases: Record<string, Case> = {
  "keeps text, empty files and bytes exactly": {
    async run({ files, fill }) {
      await fill({ "/a": "old", "/empty": "", "/bytes": allBytes });
      await files.write("/a", "\ufeffé😀\r\nend");
      return [await files.read("a"), await files.read("/empty"), [...(await files.readBytes("/bytes"))]];
    },
    gives: ["\ufeffé😀\r\nend", "", [...allBytes]],
  },
  "lists sorted paths with sizes in bytes and times": {
    async run(desk) {
      await desk.fill({ "/d/z": "é", "/d/e/f": png, "/d2/x": "" });
      const listed = await desk.files.list("/d");
      return listed.map(({ path, size, modified }) => [path, size, Math.abs(Date.now() - modified) < 60_000]);
    },
    gives: [
      ["/d/e/f", 8, true],
      ["/d/z", 2, true],
    ],
  },
  "keeps any name, and takes both spellings of an accent as one": {
    async run(desk) {
      for (const name of names) await desk.files.write(name.normalize("NFD"), name);
      return [await paths(desk), await Promise.all(names.map((name) => desk.files.read(name)))];
    },
    gives: [names, names],
  },
  "deletes one file, and reports a missing one": {
    async run(desk) {
      await desk.fill({ "/a": "1", "/ab": "2", "/d/c": "3" });
      await desk.files.delete("/a");
      const { read, delete: remove } = desk.files;
      const failures = [read("/a"), remove("/a"), read("/d"), remove("/d"), read("/ab/c")];
      return [await Promise.all(failures.map(codeOf)), await paths(desk), await paths(desk, "/nowhere")];
    },
    gives: [Array(5).fill("file_not_found"), ["/ab", "/d/c"], []],
  },
  "refuses a file in place of a directory, and the reverse": {
    async run(desk) {
      await desk.fill({ "/d/e/f": "1" });
      const codes = [];
      for (const path of ["/", "/d", "/d/e/", "/d/e/f/g/h", "/a\nb"])
        codes.push(await codeOf(desk.files.write(path, "")));
      return [codes, await paths(desk)];
    },
    gives: [Array(5).fill("invalid_path"), ["/d/e/f"]],
  },
  "refuses a file over 32 MB, counted in bytes": {
    async run({ files }) {
      await files.write("/a", "kept");
      const tooLarge = [new Uint8Array(32 * 2 ** 20 + 1), "語".repeat(11 * 2 ** 20)];
      return [
        await Promise.all(tooLarge.map((big) => codeOf(files.write("/a", big)))),
        await files.read("/a"),
      ];
    },
    gives: [["file_too_large", "file_too_large"], "kept"],
  },
  "applies changes to one path in call order": {
    async run({ files }) {
      const all = [files.write("/d/a", "1".repeat(1e5)), files.delete("/d/a"), files.write("/d/a", "2")];
      const [read] = await Promise.all([files.read("/d/a"), ...all]);
      return read;
    },
    gives: "2",
  },
  "lands two edits of one turn, and a read in that turn sees them": {
    async run({ turn }) {
      const results = await turn(
        ["write_file", { file_path: "notes.md", content: "one\ntwo\n" }],
        edit("/notes.md", "one", "1"),
        edit("/x/../notes.md", "two", "2"),
        ["read_file", { file_path: "/notes.md" }],
        ["delete_file", { file_path: "/notes.md" }],
        ["ls", {}],
      );
      return results;
    },
    gives: [
      "Wrote /notes.md",
      "Edited /notes.md",
      "Edited /notes.md",
      "1\t1\n2\t2",
      "Deleted /notes.md",
      "Nothing found.",
    ],
  },
  "lands the edits of several subagents": {
    async run({ files, turn }) {
      await files.write("/a", "w x y z");
      const tasks = [..."wxyz"].map((letter) => ({
        description: JSON.stringify([edit("/a", letter, letter.toUpperCase())]),
        subagent_type: "general-purpose",
      }));
      await turn(...tasks.map((task): [string, object] => ["task", task]));
      return files.read("/a");
    },
    gives: "W X Y Z",
  },
  "keeps the line endings and the byte order mark through an edit": {
    async run({ files, turn }) {
      await files.write("/a", new TextEncoder().encode("\ufeffa\r\nb\r\na\r\nb"));
      const [, shown] = await turn(edit("/a", "a\nb", "$& $$\nc", true), ["read_file", { file_path: "/a" }]);
      return [shown, await files.read("/a")];
    },
    gives: ["1\t$& $$\n2\tc\n3\t$& $$\n4\tc", "\ufeff$& $$\r\nc\r\n$& $$\r\nc"],
  },
  "shows one level in ls": {
    async run({ fill, turn }) {
      await fill({ "/a.txt": "abc", "/d/e/f": "", "/d/g": "" });
      const results = await turn(["ls", {}], ["ls", { path: "d" }], ["ls", { path: "/a.txt" }]);
      return results.map((result) => result.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, "TIME"));
    },
    gives: ["/a.txt\t3 bytes\tTIME\n/d/", "/d/e/\n/d/g\t0 bytes\tTIME", "/a.txt\t3 bytes\tTIME"],
  },
  "finds files and lines at any depth": {
    async run({ fill, turn }) {
      await fill({ "/src/a/m.py": "x\r\nfoo12\r\n", "/src/m.js": "foo3" });
      return turn(
        ["grep", { pattern: "foo\\d+$", glob: "*.py" }],
        ["grep", { pattern: "foo1", glob: "**/*.py" }],
        ["grep", { pattern: "FOO", path: "/src/a/m.py", ignore_case: true }],
        ["glob", { pattern: "**/m.{py,js}", path: "/src" }],
      );
    },
    gives: [...Array(3).fill("/src/a/m.py:2: foo12"), "/src/a/m.py\n/src/m.js"],
  },
  "reads an image as an image": {
    async run({ files, call }) {
      await files.write("/shot.png", png);
      return call("read_file", { file_path: "/shot.png" });
    },
    gives: [{ type: "file", mediaType: "image/png", data: "iVBORw0KGgo=" }],
  },
  "lands the edits of several threads": {
    shared: true,
    async run({ files }, backend) {
      await files.write("/a", "w x y z");
      // Each thread has an object of its own, as it would in another tab or process.
      const mount = () => ({ "/": { ...backend } });
      await Promise.all(
        [..."wxyz"].map((letter) =>
          openDesk({ mounts: mount() }).turn(edit("/a", letter, letter.toUpperCase())),
        ),
      );
      return files.read("/a");
    },
    gives: "W X Y Z",
  },
  "writes only over the version that is expected": {
    shared: true,
    async run(_, backend) {
      const outcomes = [await backend.write("/a", "1", null), await backend.write("/a", "x", null)];
      const { version } = await backend.read("/a");
      outcomes.push(await backend.write("/a", "2", version), await backend.write("/a", "x", version));
      return [outcomes, await openDesk({ mounts: { "/": backend } }).files.read("/a")];
    },
    gives: [[true, false, true, false], "2"],
  },
};

/** Runs a case with `backend` mounted at the root, or else on the thread's own files. */
export const runCase = (name: string, backend?: FileBackend, store?) =>
  cases[name].run(openDesk({ store, mounts: backend ? { "/": backend } : {} }), backend);

export const caseNames = (shared: boolean) =>
  Object.keys(cases).filter((name) => shared || !cases[name].shared);
