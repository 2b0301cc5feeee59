import { type ModelRequest, tool } from "sele";
import type { ScriptedReply } from "sele/testing";
import { call, outcomesOf, play, promptOf, type Story, think, todos, transcriptOf } from "./script.ts";
import { fields, onlyBuiltins } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

const TASKS = ["Read the sources in parallel", "Check the warehouse log", "Write the report"];
const STEER = "Keep the report to two sentences.";
const READER = "You read one file and report the lines that matter, word for word.";
const LOT = /L-\d+/g;

const warehouseLog = tool({
  name: "warehouse_log",
  description: "The whole year's storage log, one line for each lot and day. It is long.",
  input: fields(),
  idempotent: true,
  run: () =>
    Array.from({ length: 1200 }, (_, line) => {
      const [day, lot] = [1 + Math.floor(line / 4), 205 + (line % 4)];
      const leak = lot === 207 && day >= 118 && day <= 120;
      const humidity = leak ? 88 + (day % 7) : 41 + ((day * lot) % 9);
      return `day ${day} lot L-${lot} ${leak ? "ALERT roof leak over bay 4," : "ok,"} humidity ${humidity}%`;
    }).join("\n"),
});

/** The lines of Markdown that name a lot, wherever they have been quoted. */
const findingsIn = (text: string): string[] => [...new Set(text.match(/- [A-Z][^\n\\"]*L-\d+[^\n\\"]*/g))];

function* reader(task: string): Story {
  const file_path = /\/\S+\.\w+/.exec(task)?.[0];
  const file = yield think(
    "I will read it and keep whatever names a production lot.",
    call("read_file", { file_path }),
  );
  return findingsIn(file.text).join("\n") || "Nothing in it names a lot.";
}

function summary(transcript: string): string {
  const wish = transcript.includes(STEER) ? `\nThe user added: ${STEER}` : "";
  return `The readers reported:\n${findingsIn(transcript).join("\n")}${wish}`;
}

/** A summary takes the early turns away, so this goes by the latest call alone. */
function lead(request: ModelRequest): ScriptedReply {
  const last = outcomesOf(request.messages).at(-1);
  const known = transcriptOf(request);
  const findings = findingsIn(known);
  const lots: string[] = findings.join().match(LOT) ?? [];
  const mentions = (lot: string) => lots.filter((each) => each === lot).length;
  const suspect = lots.toSorted((a, b) => mentions(b) - mentions(a))[0] ?? "none";

  switch (last?.name) {
    case undefined:
      return think(
        "First, what sources are there?",
        call("glob", { pattern: "/sources/*" }),
        todos(TASKS, 0),
      );
    case "glob": {
      const read = (path: string) =>
        call("task", { subagent_type: "reader", description: `Read ${path} for clues about rope returns.` });
      return think(
        "One reader for each file, all at once. Their contexts stay out of mine.",
        ...last.text.split("\n").map(read),
      );
    }
    case "task":
      return think(
        `Lot ${suspect} comes up ${mentions(suspect)} times. The warehouse log may say what happened to it.`,
        call("warehouse_log"),
        todos(TASKS, 1),
      );
    case "warehouse_log":
      return think(
        "That was too long for my context and went to a file. I will search it instead.",
        call("grep", {
          pattern: `${suspect} ALERT`,
          path: /\/large_tool_results\/\S+\.txt/.exec(last.text)?.[0],
        }),
      );
  }

  const days = Array.from(known.matchAll(/day (\d+) lot \S+ ALERT/g), ([, day]) => day);
  const brief = known.includes(STEER);
  const evidence = findings.filter((line) => line.includes(suspect)).join("\n");
  if (last?.name === "grep") {
    const cause = days.length
      ? `sat under a roof leak from day ${days[0]} to day ${days.at(-1)}`
      : "has no alert in the log";
    const verdict = `**Lot ${suspect} is behind the returns: it ${cause}.** Recall that lot and inspect the bay.`;
    const content = brief ? verdict : `${verdict}\n\n### Evidence\n\n${evidence}`;
    return think(
      "The dates explain it. I can write this up.",
      call("write_file", { file_path: "/report.md", content }),
      todos(TASKS, 3),
    );
  }
  const { content } = (last?.input ?? {}) as { content: string };
  const verdict = content.split("\n")[0];
  if (brief && content !== verdict) {
    return think(
      "You want it shorter, so I will cut it.",
      call("write_file", { file_path: "/report.md", content: verdict }),
    );
  }
  return `${content}\n\nThe report is in \`/report.md\`.`;
}

function script(request: ModelRequest): ScriptedReply {
  if (request.tools.length === 0) return summary(promptOf(request));
  return request.system.startsWith(READER) ? play(reader(promptOf(request)), request) : lead(request);
}

const options: Options = {
  system: "You are a careful analyst at a climbing shop.",
  tools: [warehouseLog],
  builtins: onlyBuiltins("glob", "grep", "read_file", "write_file", "write_todos", "task"),
  subagents: [{ name: "reader", description: "Reads one file.", system: READER, tools: [] }],
  // Far below the defaults, so that a short tour reaches both.
  compaction: { evictOver: 1500, summarizeAt: 1950, keepMessages: 2 },
};

const withRealModel: Options = { compaction: { evictOver: 1500, summarizeAt: 4500, keepMessages: 4 } };

export const research: TourContent = {
  source: "research.ts",
  prompt:
    "Why are Skarv ropes being returned? Have a reader go through each file in /sources, check the warehouse log, and write /report.md.",
  hint: "Watch the context meter rise and fall, and steer the run while it works.",
  steer: STEER,
  files: {
    "/sources/returns.md": `# Returns, third quarter

- Harness returns are flat, and nearly all are about size.
- Rope returns rose from 4 to 31, and 27 of them are from lot L-207.
- Two ropes from lot L-205 came back unopened.
`,
    "/sources/reviews.md": `# What buyers wrote

- Five stars: light, supple and easy to clip.
- One star: stiff and musty straight out of the bag, with L-207 on the tag.
- Two stars: my L-207 rope had grey spots on the sheath.
`,
    "/sources/supplier.md": `# Letter from the supplier

- Yarn and weave have not changed this year.
- Lot L-207 passed every test and left the factory dry on day 110.
`,
  },
  options,
  withRealModel,
  script,
};
