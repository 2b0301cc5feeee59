// Worked examples for the planners of `planExecute` and `rewoo`. The tools for books and loans do not exist.

import type { Message } from "../../kernel/index.ts";
import { said } from "./work.ts";

interface Example {
  asked: string;
  /** Each step in words, which is all that `planExecute` plans, and as the call that `rewoo` plans. */
  steps: [task: string, tool: string, input: object][];
}

/** A planner has not seen the file, so the rows are picked without the name of a column. */
const sumOf = (word: string) =>
  `const word = '${word}'; const rows = parseCsv(await files.read('/example/birds.csv')).filter((row) => JSON.stringify(row).includes(word)); let sum = 0; for (const row of rows) sum += Number(row['grams']); return sum;`;

const EXAMPLES: Example[] = [
  {
    asked: "In which year was the author of book B4 born?\nThe book_id is B4.",
    steps: [
      ["Look up the author id of book B4.", "get_book", { book_id: "B4" }],
      ["Look up the year in which that author was born.", "get_author", { author_id: "#E1.author_id" }],
    ],
  },
  {
    asked: "In /example/look.txt, change the margin from 12 to 20.",
    steps: [
      [
        "In /example/look.txt, change the margin from 12 to 20.",
        "edit_file",
        { file_path: "/example/look.txt", old_string: "12", new_string: "20" },
      ],
    ],
  },
  {
    asked: "The book on loan L8 came back wet. Charge the reader twice its fine.",
    steps: [
      ["Look up the fine on loan L8.", "get_loan", { loan_id: "L8" }],
      ["Work out twice that amount.", "run_code", { code: "return #E1.fine * 2;" }],
      ["Charge that amount on loan L8.", "charge", { loan_id: "L8", amount: "#E2" }],
    ],
  },
  {
    asked: "What do my files say about the boiler?",
    steps: [
      ["Find out what the files say about the boiler.", "grep", { pattern: "boiler", ignore_case: true }],
    ],
  },
  {
    asked: "Write the sum of the grams in /example/birds.csv to /example/sum.txt.",
    steps: [
      ["Add up the grams in /example/birds.csv.", "run_code", { code: sumOf("") }],
      ["Save that sum in /example/sum.txt.", "write_file", { file_path: "/example/sum.txt", content: "#E1" }],
    ],
  },
  {
    asked: "Put the title of book B2 in /example/title.txt.",
    steps: [
      ["Look up the title of book B2.", "get_book", { book_id: "B2" }],
      [
        "Save that title in /example/title.txt.",
        "write_file",
        { file_path: "/example/title.txt", content: "#E1.title" },
      ],
    ],
  },
  {
    asked: "How many grams in all do the snowy owls weigh, according to /example/birds.csv?",
    steps: [
      [
        "Add up the grams in those rows of /example/birds.csv that mention snowy.",
        "run_code",
        { code: sumOf("snowy") },
      ],
    ],
  },
  {
    asked: "Is book B9 on the shelf?",
    steps: [["Look up whether book B9 is on the shelf.", "get_book", { book_id: "B9" }]],
  },
];

const conversation = (planOf: (example: Example) => object): Message[] =>
  EXAMPLES.flatMap((example) => [
    said("user", example.asked),
    said("assistant", JSON.stringify(planOf(example))),
  ]);

export const taskExamples = (): Message[] =>
  conversation(({ steps }) => ({
    steps: steps.map(([task], index) => ({ id: `${index + 1}`, task, dependsOn: index ? [`${index}`] : [] })),
  }));

export const callExamples = (): Message[] =>
  conversation(({ steps }) => ({
    todo: steps.map(([task]) => task),
    steps: steps.map(([task, tool, input], index) => ({ id: `#E${index + 1}`, task, tool, input })),
  }));
