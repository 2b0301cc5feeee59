// Worked examples for the planners of `planExecute` and `rewoo`. The tools for books and loans do not exist.

import type { Message } from "../../entries/core.ts";
import { said } from "./work.ts";

interface Example {
  asked: string;
  /** The steps for `planExecute`. */
  tasks: string[];
  /** The steps for `rewoo`. */
  calls: [tool: string, input: object][];
}

const ROWS =
  "const rows = parseCsv(await files.read('/example/birds.csv')); let sum = 0; for (const row of rows)";

const EXAMPLES: Example[] = [
  {
    asked: "In which year was the author of book B4 born?\nThe book_id is B4.",
    tasks: ["Look up the author id of book B4.", "Look up the year in which that author was born."],
    calls: [
      ["get_book", { book_id: "B4" }],
      ["get_author", { author_id: "#E1.author_id" }],
    ],
  },
  {
    asked: "In /example/look.txt, change the margin from 12 to 20.",
    tasks: ["In /example/look.txt, change the margin from 12 to 20."],
    calls: [["edit_file", { file_path: "/example/look.txt", old_string: "12", new_string: "20" }]],
  },
  {
    asked: "Loan L8 is overdue. Double its fine.",
    tasks: ["Look up the fine on loan L8.", "Set the fine on loan L8 to twice that amount."],
    calls: [
      ["get_loan", { loan_id: "L8" }],
      ["run_code", { code: "return #E1.fine * 2;" }],
      ["set_fine", { loan_id: "L8", fine: "#E2" }],
    ],
  },
  {
    asked: "What do my files say about the boiler?",
    tasks: ["Find out what the files say about the boiler."],
    calls: [["grep", { pattern: "boiler", ignore_case: true }]],
  },
  {
    asked: "Write the sum of the grams in /example/birds.csv to /example/sum.txt.",
    tasks: ["Add up the grams in /example/birds.csv.", "Save that sum in /example/sum.txt."],
    calls: [
      ["run_code", { code: `${ROWS} sum += Number(row['grams']); return sum;` }],
      ["write_file", { file_path: "/example/sum.txt", content: "#E1" }],
    ],
  },
  {
    asked: "How many grams do the owls in /example/birds.csv weigh together?",
    tasks: ["Add up the grams of the owls in /example/birds.csv."],
    calls: [
      [
        "run_code",
        { code: `${ROWS} if (Object.values(row).includes('owl')) sum += Number(row['grams']); return sum;` },
      ],
    ],
  },
  {
    asked: "Put the title of book B2 in /example/title.txt.",
    tasks: ["Look up the title of book B2.", "Save that title in /example/title.txt."],
    calls: [
      ["get_book", { book_id: "B2" }],
      ["write_file", { file_path: "/example/title.txt", content: "#E1.title" }],
    ],
  },
  {
    asked: "Is book B9 on the shelf?",
    tasks: ["Look up whether book B9 is on the shelf."],
    calls: [["get_book", { book_id: "B9" }]],
  },
];

const conversation = (planOf: (example: Example) => object): Message[] =>
  EXAMPLES.flatMap((example) => [
    said("user", example.asked),
    said("assistant", JSON.stringify(planOf(example))),
  ]);

export const taskExamples = (): Message[] =>
  conversation(({ tasks }) => ({
    steps: tasks.map((task, index) => ({ id: `${index + 1}`, task, dependsOn: index ? [`${index}`] : [] })),
  }));

export const callExamples = (): Message[] =>
  conversation(({ tasks, calls }) => ({
    todo: tasks.join(" "),
    steps: calls.map(([tool, input], index) => ({ id: `#E${index + 1}`, tool, input })),
  }));
