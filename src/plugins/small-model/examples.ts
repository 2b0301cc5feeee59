// Worked examples, as a conversation that comes before the real one.

import type { Message, ModelRequest } from "../../kernel/index.ts";
import { said, type Work } from "./work.ts";

interface Example {
  asked: string;
  calls: [name: string, input: object, result: string][];
  answer: string;
}

/** The folder of the examples' files, none of which exists. */
export const EXAMPLE_FOLDER = "/example/";

/** Whether a text names that folder, though neither the task nor the thread's files do. */
export const copiesExample = ({ asked, paths }: Pick<Work, "asked" | "paths">, text: string): boolean =>
  text.includes(EXAMPLE_FOLDER) && ![asked, ...paths].some((own) => own.includes(EXAMPLE_FOLDER));

const EXAMPLES: Example[] = [
  {
    asked: "Make the theme dark in /example/look.txt.",
    calls: [
      ["read_file", { file_path: "/example/look.txt", limit: 60 }, "1\tfont: serif\n2\ttheme: light"],
      [
        "edit_file",
        { file_path: "/example/look.txt", old_string: "theme: light", new_string: "theme: dark" },
        "Edited /example/look.txt",
      ],
    ],
    answer: "The theme is now dark.",
  },
  {
    asked: "What do the owls in /example/birds.csv weigh together?",
    calls: [
      [
        "read_file",
        { file_path: "/example/birds.csv", limit: 4 },
        "1\tkind,grams\n2\towl,412\n3\twren,9\n4\towl,388\n[90 lines. Continue with offset=4]",
      ],
      [
        "run_code",
        {
          code: "const rows = parseCsv(await files.read('/example/birds.csv')); let sum = 0; for (const row of rows) if (row['kind'] === 'owl') sum += Number(row['grams']); return sum;",
        },
        "7315",
      ],
    ],
    answer: "They weigh 7315 grams.",
  },
  {
    asked: "Which kind weighs most in all? Save it in /example/top.txt.",
    calls: [
      [
        "run_code",
        {
          code: "const rows = parseCsv(await files.read('/example/birds.csv')); const sums = {}; for (const row of rows) sums[row['kind']] = (sums[row['kind']] ?? 0) + Number(row['grams']); return Object.entries(sums).sort((a, b) => b[1] - a[1]);",
        },
        '[["swan",9120],["owl",7315],["wren",260]]',
      ],
      ["write_file", { file_path: "/example/top.txt", content: "swan" }, "Wrote /example/top.txt"],
    ],
    answer: "Swans weigh most, 9120 grams. I saved that in /example/top.txt.",
  },
];

/**
 * Starts with those examples whose tools are all on offer. The list of files moves from the system prompt to after
 * them, where it is not taken for theirs, and a slow server can reuse all that comes before it in any thread.
 */
export function withExamples(request: ModelRequest, preface?: string): ModelRequest {
  const isOffered = (tool: string) => request.tools.some(({ name }) => name === tool);
  const examples = EXAMPLES.filter(({ calls }) => calls.every(([name]) => isOffered(name))).flatMap(
    messagesOf,
  );
  if (!preface) return { ...request, messages: [...examples, ...request.messages] };
  return {
    ...request,
    system: request.system.replace(preface, "").trim(),
    messages: [...examples, said("user", preface), ...request.messages],
  };
}

function messagesOf({ asked, calls, answer }: Example, number: number): Message[] {
  return [
    said("user", asked),
    ...calls.flatMap(([name, input, result], step): Message[] => {
      const id = `example${number}${step}`;
      return [
        { role: "assistant", content: [{ type: "tool-call", id, name, input }] },
        { role: "user", content: [{ type: "tool-result", id, content: [{ type: "text", text: result }] }] },
      ];
    }),
    said("assistant", answer),
  ];
}
