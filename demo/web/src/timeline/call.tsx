import type { ComponentChildren } from "preact";
import { useContext } from "preact/hooks";
import type { Decision } from "sele";
import type { CallItem } from "sele/timeline";
import { Code } from "../ui/code.tsx";
import { asText, isRecord, parseJson } from "../ui/format.ts";
import { ActionsContext, Fold, Row, Tag } from "./row.tsx";

const PREVIEW = 240;
const DECIDED = {
  approve: "Approved",
  edit: "Edited",
  reject: "Rejected",
  answer: "Answered",
  fail: "Reported",
};

export const DecisionTag = ({ decision }: { decision?: Decision }) =>
  decision ? (
    <Tag tone={decision.action === "reject" ? "failed" : "done"}>{DECIDED[decision.action]}</Tag>
  ) : null;

export const RejectionReason = ({ decision }: { decision?: Decision }) =>
  decision?.action === "reject" && decision.reason ? (
    <p class="reason plain">You said: {decision.reason}</p>
  ) : null;

/** To the model these results are all errors. To the visitor, who rejected or stopped the call, they are not. */
function outcomeOf({ status, text = "" }: CallItem): string {
  if (status === "done") return "Result";
  if (status === "rejected" || text.startsWith("This call did not run")) return "Not run";
  return text.startsWith("This call was interrupted") ? "Cut short" : "Error";
}

/** A value on one line, without its keys and punctuation. Opening the row shows all of it. */
export function inline(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null || depth > 1) return asText(value).slice(0, PREVIEW);
  const parts = Object.values(value)
    .slice(0, 12)
    .map((each) => inline(each, depth + 1));
  return parts.join(Array.isArray(value) ? "  |  " : " · ");
}

/** An action and its observation. `children` is the lane of its subagent, or of the calls that its code made. */
export function Call({ item, children }: { item: CallItem; children?: ComponentChildren }) {
  const { name, input, status, decision, text: output, progress, evicted } = item;
  const json = output && /^[[{]/.test(output) ? parseJson(output) : undefined;
  const task = item.subagent && isRecord(input) ? input : undefined;
  const code = name === "run_code" && isRecord(input) ? asText(input.code ?? "") : undefined;
  const waiting = status.startsWith("awaiting");
  const outcome = outcomeOf(item);
  const cancelled = item.job && status === "stopped";

  const summary = (
    <>
      <span class="kind">{task ? "Subagent" : "Action"}</span>
      <b class="tool-name">{item.subagent ?? name}</b>
      <span class="excerpt">{inline(task?.description ?? input)}</span>
      {waiting ? <Tag tone="running">Needs you</Tag> : <DecisionTag decision={decision} />}
    </>
  );
  return (
    <Row kind={task ? "subagent" : "action"} icon={task ? "branch" : waiting ? "pause" : "bolt"}>
      <div class="card">
        <Fold summary={summary} open={!!(task ?? code)}>
          {() => (task ? children : <Code text={code ?? asText(input, 2)} colour />)}
        </Fold>
        {!task && children}
        {status === "running" && !task && (
          <p class="working">{asText(progress ?? "Running").slice(0, PREVIEW)}</p>
        )}
        {status === "background" && <p class="reason">This goes on in the background.</p>}
        {cancelled && <p class="reason">The job {name} was cancelled.</p>}
        {output !== undefined && !cancelled && (!task || status !== "done") && (
          <Fold
            class={`observation ${outcome === "Error" ? "failed" : status === "done" ? "" : "halted"}`}
            summary={
              <>
                <span class="kind">{outcome}</span>
                <span class="excerpt">{inline(json ?? output) || "(empty)"}</span>
              </>
            }
          >
            {() => <Code text={asText(json ?? output, 2)} colour={json !== undefined} />}
          </Fold>
        )}
        <RejectionReason decision={decision} />
        {evicted && (
          <p class="evicted">
            Too large for the context, so it was moved to <FileLink path={evicted} />
          </p>
        )}
      </div>
    </Row>
  );
}

export function FileLink({ path }: { path: string }) {
  const actions = useContext(ActionsContext);
  return (
    <button type="button" class="link" onClick={() => actions?.openFile(path)}>
      {path}
    </button>
  );
}
