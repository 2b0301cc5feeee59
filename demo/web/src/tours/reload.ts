import { type ToolContext, tool } from "sele";
import type { Script } from "sele/testing";
import { isRecord, plural } from "../ui/format.ts";
import { saved } from "../ui/saved.ts";
import { call, play, type Story, sleep, think } from "./script.ts";
import { fields, text } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

const BUYERS = ["ada", "bo", "cai", "dag"].map((name) => `${name}@example.com`);

/** The recall's id lies in a file, so that every copy of the thread speaks of the same recall. */
const RECALL_FILE = "/recall.txt";
const recallOf = ({ files, threadId }: ToolContext) => files.read(RECALL_FILE).catch(() => threadId);

/** A pretend mail server: the addresses, by recall. It lies outside the journal, as a real one would. */
const outbox = saved<Record<string, string[]>>("mail");

function record(recall: string, ...addresses: string[]): void {
  const all = outbox.get() ?? {};
  outbox.set({ ...all, [recall]: [...(all[recall] ?? []), ...addresses] });
}

const sendNotice = tool({
  name: "send_notice",
  description: "Send the recall notice to one buyer. It must not go out twice.",
  input: fields({ to: text }),
  sequential: true,
  async run({ to }: { to: string }, context) {
    const { progress, signal } = context;
    const recall = await recallOf(context);
    record(recall);
    progress("Connecting");
    await sleep(800);
    signal.throwIfAborted();
    // One thread never gets here twice. But a copy or a retry does the work anew, and only the server sees them all.
    if (outbox.get()?.[recall]?.includes(to))
      return { to, delivered: false, reason: "Another run has sent it." };
    record(recall, to);
    progress("Waiting for the receipt");
    await sleep(1200);
    return `Delivered to ${to}.`;
  },
});

const checkOutbox = tool({
  name: "check_outbox",
  description: "List the notices that have really gone out.",
  input: fields(),
  idempotent: true,
  readOnly: true,
  async run(_, context) {
    const sent = outbox.get()?.[await recallOf(context)];
    if (!sent)
      throw new Error("This recall began in another browser, whose outbox cannot be seen from here.");
    return sent;
  },
});

function* story(): Story {
  let interruptions = 0;
  let refusals = 0;
  for (const to of BUYERS) {
    let sending = yield think(`Next is ${to}.`, call("send_notice", { to }));
    while (sending.failed) {
      interruptions++;
      const sent = yield think(
        "That call was cut short. I will check before I send again.",
        call("check_outbox"),
      );
      if (sent.failed)
        return `**I cannot tell whether ${to} has the notice, so I send no more.** ${sent.text}`;
      if ((sent.value as string[]).includes(to)) break;
      sending = yield think("The outbox does not have it, so I can send it.", call("send_notice", { to }));
    }
    if (isRecord(sending.value)) refusals++;
  }
  const counted = yield think("Now to count what really went out.", call("check_outbox"));
  if (counted.failed) return `**I sent nothing from here.** ${counted.text}`;
  const sent = counted.value as string[];
  const elsewhere = BUYERS.filter((to) => !sent.includes(to));
  return [
    `**${plural(sent.length, "notice")} went to ${plural(new Set(sent).size, "buyer")}.**`,
    interruptions && "Where a call was cut short, I checked the outbox rather than guess.",
    refusals && `Another run had already sent ${refusals} of them, which did not go out again.`,
    elsewhere.length &&
      `The original of this copy had written to ${elsewhere.join(", ")}, in another browser.`,
  ]
    .filter(Boolean)
    .join(" ");
}

const script: Script = (request) => play(story(), request);

const options: Options = {
  system: "You handle a product recall.",
  tools: [sendNotice, checkOutbox],
  builtins: false,
};

export const reload: TourContent = {
  source: "reload.ts",
  prompt: `Send the recall notice to ${BUYERS.join(", ")}, one at a time. Nobody may get it twice.`,
  hint: "Reload the page while the notices go out. The mail server is a pretend one.",
  files: () => ({ [RECALL_FILE]: crypto.randomUUID() }),
  invitesReload: true,
  options,
  script,
};
