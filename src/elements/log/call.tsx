/** @jsxImportSource preact */
// A tool call: one line, which opens to its input and the work inside it. The page may draw it instead.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Decision } from "../../kernel/contracts/result.ts";
import type { CallItem, CheckpointItem } from "../../timeline/items.ts";
import { useChat } from "../context.ts";
import { Countdown } from "../notices.tsx";
import { isForPage } from "../page-tools.ts";
import { Code } from "../ui/blocks.tsx";
import { Fold, Tag, type Tone } from "../ui/controls.tsx";
import { asText, isRecord, onOneLine, parseJson } from "../ui/format.ts";
import type { IconName } from "../ui/icon.tsx";
import { type Label, own } from "../words.ts";
import { Fields } from "./fields.tsx";
import { Step } from "./step.tsx";

type Look = [icon: IconName, tone: Tone, label?: Label];

const BY_STATUS: Record<CallItem["status"], Look> = {
  streaming: ["spinner", ""],
  queued: ["circle", ""],
  running: ["spinner", "active"],
  waiting: ["clock", "", "waiting"],
  background: ["clock", "", "inBackground"],
  awaiting_approval: ["pause", "active", "needsYou"],
  awaiting_answer: ["pause", "active", "needsYou"],
  done: ["check", "good"],
  failed: ["close", "bad", "failed"],
  rejected: ["dash", "", "rejected"],
  stopped: ["dash", "", "stopped"],
};

const BY_OUTCOME: Record<string, Look> = {
  expired: ["dash", "", "expired"],
  not_run: ["dash", "", "notRun"],
  unknown: ["warning", "active", "unknown"],
};

const DECIDED = { approve: "approved", edit: "edited", reject: "rejected", answer: "answered" } as const;

/** The first short text in a call's input, which is most often what the call is about. An `id` says nothing to a reader. */
export function gistOf(input: unknown): string | undefined {
  const values = isRecord(input)
    ? Object.entries(input).flatMap(([name, value]) => (name === "id" ? [] : [value]))
    : [];
  return values.find((value): value is string => typeof value === "string" && /^[^\n{}]{1,160}$/.test(value));
}

export function DecisionTag({ decision }: { decision?: Decision }) {
  const { t } = useChat();
  if (!decision || decision.action === "fail") return null;
  return <Tag tone={decision.action === "reject" ? "" : "good"}>{t(DECIDED[decision.action])}</Tag>;
}

/** What the person wrote with their decision. */
export function saidWith(decision?: Decision): ComponentChildren {
  const said =
    decision?.action === "reject" ? decision.reason : decision?.action === "answer" && decision.value;
  return typeof said === "string" && said && <q dir="auto">{said}</q>;
}

export function Call({ item, children: work }: { item: CallItem; children: ComponentChildren }) {
  const { element, detailed, readonly } = useChat();
  const renderer = own(element.renderers, item.name);
  const drawn = useMemo(() => {
    try {
      return renderer?.(item);
    } catch (error) {
      reportError(error);
      return undefined;
    }
  }, [item, Boolean(renderer)]);
  if (drawn) return <Slotted name={item.key} content={drawn} />;
  if (detailed) return <Card item={item} work={work} />;

  // Below the conversation is a card that asks about it.
  const isAsked = item.pending && !isForPage(item.pending, element);
  if (isAsked && !readonly && !item.job) return null;
  const answer = item.decision?.action === "answer" && item.decision.value;
  if (item.name !== "ask_user" || typeof answer !== "string") return <Card item={item} work={work} />;
  return (
    <>
      <p class="reply plain" part="assistant" dir="auto">
        {Object(item.input).question}
      </p>
      <div class="asked" part="user">
        <p class="bubble plain" part="bubble" dir="auto">
          {answer}
        </p>
      </div>
    </>
  );
}

/** Puts the page's own node in the page's own tree, and shows it here. */
function Slotted({ name, content }: { name: string; content: Node | string }) {
  const { element } = useChat();
  const holder = useMemo(() => Object.assign(document.createElement("div"), { slot: name }), [name]);
  useLayoutEffect(() => {
    element.append(holder);
    return () => holder.remove();
  }, [holder]);
  useLayoutEffect(() => {
    if (holder.firstChild !== content) holder.replaceChildren(content);
  }, [holder, content]);
  return (
    <div class="rendered" part="call">
      <slot name={name} />
    </div>
  );
}

function Card({ item, work }: { item: CallItem; work: ComponentChildren }) {
  const { t, toolName, detailed, element } = useChat();
  const { name, input, status, outcome, subagent, progress, waits } = item;
  const shownStatus = item.pending && isForPage(item.pending, element) ? "running" : status;
  const [icon, tone, label]: Look =
    // The calls inside a job or a subagent tell of their own outcomes.
    (item.job || subagent) && status === "stopped"
      ? ["dash", "", item.job ? "cancelled" : "stopped"]
      : (own(BY_OUTCOME, outcome ?? "") ?? BY_STATUS[shownStatus] ?? BY_STATUS.queued);
  const until = waits?.find(({ signal }) => !signal)?.until;
  const hasInput = !subagent && Object.keys(Object(input)).length > 0;
  const code = name === "run_code" && isRecord(input) && asText(input.code ?? "");
  // Any other answer is a page's result, which is for the model.
  const decision = item.decision?.action !== "answer" || name === "ask_user" ? item.decision : undefined;

  const below = [
    detailed && !subagent && work,
    status === "running" && typeof progress === "string" && <p class="excerpt">{progress}</p>,
    label === "unknown" && <p>{t("unknownHint")}</p>,
    saidWith(decision),
    detailed && label !== "cancelled" && !(subagent && status === "done") && item.text !== undefined && (
      <Result item={item} />
    ),
  ];
  const inside = () => (
    <>
      {hasInput && (code || detailed ? <Code text={code || asText(input, 2)} /> : <Fields value={input} />)}
      {(subagent || !detailed) && work}
    </>
  );
  return (
    <Step
      kind="call"
      icon={icon}
      tone={tone}
      name={toolName(subagent ?? name)}
      excerpt={code ? undefined : detailed ? onOneLine(input) : subagent ? undefined : gistOf(input)}
      tag={
        label ? (
          <Tag tone={tone}>
            {t(label)} {until !== undefined && status === "waiting" && <Countdown to={until} />}
          </Tag>
        ) : (
          <>
            <DecisionTag decision={decision} />
            <span class="unseen">{t(status === "done" ? "done" : "running")}</span>
          </>
        )
      }
      open={detailed && Boolean(subagent ?? code)}
      below={below.some(Boolean) && below}
    >
      {(hasInput || Boolean(work)) && inside}
    </Step>
  );
}

/** What the model was shown. */
function Result({ item: { text = "", evicted } }: { item: CallItem }) {
  const { t } = useChat();
  const json = /^[[{]/.test(text) ? parseJson(text) : undefined;
  const summary = (
    <>
      <span class="unseen">{t("result")}</span>
      <span class="excerpt result">{onOneLine(json ?? text) || "–"}</span>
    </>
  );
  return (
    <>
      <Fold summary={summary}>{() => <Code text={asText(json ?? text, 2)} />}</Fold>
      {evicted && <p>{t("evicted", { path: evicted })}</p>}
    </>
  );
}

/** A strategy's own question, once it is decided. */
export function Checkpoint({ item: { name, input, decision } }: { item: CheckpointItem }) {
  const { toolName } = useChat();
  const tag = <DecisionTag decision={decision} />;
  return (
    <Step kind="checkpoint" icon="pause" name={toolName(name)} tag={tag} below={saidWith(decision)}>
      {() => <Fields value={decision?.action === "edit" ? decision.input : input} />}
    </Step>
  );
}
