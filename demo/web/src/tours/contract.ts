// The agent answers from a PDF and cites its pages. The file is really parsed and searched.
import { documents } from "sele/documents";
import type { Script } from "sele/testing";
import { call, play, type Story, think } from "./script.ts";
import { onlyBuiltins } from "./shop.ts";
import { smallPdf } from "./small-pdf.ts";
import type { Options, TourContent } from "./tour.ts";

const PAGES = [
  [
    "Terms of supply",
    "These terms are between Skarv Ropeworks and the shop. They are made up for this demo.",
    "Prices are in euros. Each invoice is due within 30 days.",
  ],
  [
    "Delivery",
    "Orders leave the factory on Thursdays, and reach Oslo or Bergen in two days.",
    "The risk passes to the shop once it has signed for the goods.",
  ],
  [
    "Faults",
    "The shop must report a faulty rope within 14 days of finding the fault.",
    "A report names the lot, and comes with a photograph.",
  ],
  [
    "Returns",
    "The supplier pays the freight for a return that it has accepted.",
    "It sends new goods or a credit note within three weeks.",
  ],
];

const QUESTIONS = [
  { topic: "The deadline", query: "days to report a faulty rope" },
  { topic: "The freight", query: "who pays the freight for a return" },
];

/** The best passage of a search: its file, its page and its text. */
const BEST = /^\/(.+?):\d+: \[(page \d+)[^\]]*\]\n([\s\S]*?)(?=\n\n\/|$)/;

function* story(): Story {
  const answers: string[] = [];
  for (const { topic, query } of QUESTIONS) {
    const found = yield think(
      `${topic} should be in the terms. I will search them.`,
      call("search_files", { query }),
    );
    const [, file, page, passage = ""] = BEST.exec(found.text) ?? [];
    const quote = passage.split("\n").filter((line) => line && !/^[#[]/.test(line));
    answers.push(
      page
        ? `**${topic}**, from ${file}, ${page}:\n\n> ${quote.join(" ")}`
        : `**${topic}** is on no page that I found.`,
    );
  }
  return answers.join("\n\n");
}

const script: Script = (request) => play(story(), request);

const options: Options = {
  system:
    "You answer from the user's documents alone. For each claim, cite the file and its page, heading or sheet.",
  plugins: [documents()],
  builtins: onlyBuiltins("ls", "read_file", "grep"),
};

export const contract: TourContent = {
  source: "contract.ts",
  prompt: "By /terms.pdf, how long do we have to report a faulty rope, and who pays for the return?",
  hint: "The PDF is under Files. With a real model, attach a PDF, Word or Excel file of your own, and ask about it.",
  files: { "/terms.pdf": smallPdf(PAGES) },
  options,
  script,
};
