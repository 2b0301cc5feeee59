import { tool } from "sele";
import type { Script } from "sele/testing";
import { plural } from "../ui/format.ts";
import { saved } from "../ui/saved.ts";
import { call, play, type Story, sleep, think } from "./script.ts";
import { fields, text } from "./shop.ts";
import type { Options, TourContent } from "./tour.ts";

const BUYERS = ["ada", "bo", "cai", "dag"].map((name) => `${name}@example.com`);

/** A pretend mail server. It lies outside the journal, as a real one would, so a repeated send would show. */
const outbox = saved<{ threadId: string; to: string }[]>("outbox");

const sendNotice = tool({
  name: "send_notice",
  description: "Send the recall notice to one buyer. It must not go out twice.",
  input: fields({ to: text }),
  sequential: true,
  async run({ to }: { to: string }, { threadId, progress, signal }) {
    progress("Connecting");
    await sleep(800);
    signal.throwIfAborted();
    outbox.set([...(outbox.get() ?? []).slice(-200), { threadId, to }]);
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
  run: (_, { threadId }) =>
    (outbox.get() ?? []).filter((mail) => mail.threadId === threadId).map(({ to }) => to),
});

function* story(): Story {
  let interruptions = 0;
  for (const to of BUYERS) {
    let thought = `Next is ${to}.`;
    while ((yield think(thought, call("send_notice", { to }))).failed) {
      interruptions++;
      const sent = yield think(
        "That call was cut short. I will check before I send again.",
        call("check_outbox"),
      );
      if ((sent.value as string[]).includes(to)) break;
      thought = "It never went out, so it is safe to send.";
    }
  }
  const sent = (yield think("Now to count what really went out.", call("check_outbox"))).value as string[];
  const elsewhere = BUYERS.filter((to) => !sent.includes(to));
  const tally = `${plural(sent.length, "notice")} went to ${plural(new Set(sent).size, "buyer")}`;
  if (elsewhere.length) {
    return `**In this copy of the thread, ${tally}.** The original had already written to ${elsewhere.join(", ")}. A copy has an outbox of its own, and cannot see what the original has sent since.`;
  }
  const note = interruptions ? " Where a call was cut short, I checked the outbox rather than guess." : "";
  return `**${tally}.**${note}`;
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
  invitesReload: true,
  options,
  script,
};
