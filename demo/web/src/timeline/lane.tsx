import { Fragment } from "preact";
import { useContext, useMemo } from "preact/hooks";
import type { StopReason, Trial } from "sele";
import { SCRIPTED } from "../tours/script.ts";
import { Code } from "../ui/code.tsx";
import { count, plural } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Call, DecisionTag, FileLink } from "./call.tsx";
import { ActionsContext, Fold, Row, Tag, useLive } from "./row.tsx";
import { PlanGraph, SearchTree, STEP_STATUS } from "./structures.tsx";
import type { Item, ItemOf, Lane } from "./timeline.ts";

const LONG = 100;

const STOPPED: Partial<Record<StopReason, string>> = {
  aborted: "You stopped this run",
  superseded: "Left for a new message",
  max_steps: "Stopped at the limit on model calls",
  max_tokens: "Stopped at the limit on tokens",
  repetition: "Stopped for repeating itself",
  length: "Cut off at the model's output limit",
  refusal: "The model declined",
  not_passed: "Ended without passing",
  incomplete: "Ended with steps undone",
};

export function LaneView({ lane }: { lane: Lane }) {
  // Preact skips an element that it has seen before, so each is made once for each version.
  const rows = useMemo(
    () => (
      <Fragment>
        {lane.items.map((item, index) => (
          <ItemView key={index} item={item} />
        ))}
      </Fragment>
    ),
    [lane, lane.version],
  );
  return (
    <ol class={lane.items.length > LONG ? "lane long" : "lane"}>
      {rows}
      <Drafts lane={lane} />
    </ol>
  );
}

const ItemView = ({ item }: { item: Item }) => useMemo(() => draw(item), [item, item.version]);

const Thought = ({ text }: { text: string }) => (
  <Row kind="thought" icon="thought">
    <span class="visually-hidden">Thought: </span>
    <Markdown text={text} />
  </Row>
);

const Answer = ({ text }: { text: string }) => (
  <Row kind="answer" icon="flag">
    <Markdown text={text} />
  </Row>
);

/** The replies that are being streamed into this lane. */
function Drafts({ lane }: { lane: Lane }) {
  const { state, timeline } = useLive();
  const drafts = state.drafts.filter(({ scope }) => timeline.laneOf(scope) === lane);
  const idle =
    lane === timeline.root &&
    state.status.startsWith("running") &&
    !state.drafts.length &&
    !state.calls.length;
  const isData = ({ scope, text }: (typeof drafts)[number]) => scope && /^\s*(\{|```json)/.test(text);
  const data = drafts.findLast(isData);
  return (
    <>
      {drafts.map(
        ({ scope, reasoning }) => reasoning && <Thought key={`thought ${scope}`} text={reasoning} />,
      )}
      {drafts.map((draft) => draft.text && !isData(draft) && <Answer key={draft.scope} text={draft.text} />)}
      {(data || idle) && (
        <Row kind="pending">
          <p class="working">{data ? data.text.slice(-200) : "Working"}</p>
        </Row>
      )}
    </>
  );
}

function draw(item: Item) {
  switch (item.kind) {
    case "user":
    case "steer":
      return (
        <Row kind={item.kind} icon={item.kind === "user" ? "chat" : "arrow"}>
          <span class="kind">{item.kind === "user" ? "You" : "You steered"}</span>
          <p class="plain">{item.text}</p>
        </Row>
      );
    case "thought":
      return <Thought text={item.text} />;
    case "answer":
      return <Answer text={item.text} />;
    case "data":
      return (
        <Row kind="data" icon="thought">
          <Fold summary={<span>{plural(item.replies.length, "structured answer")} from the model</span>}>
            {() => <Code text={item.replies.join("\n")} colour />}
          </Fold>
        </Row>
      );
    case "call":
      return <Call item={item}>{item.lane && <LaneView lane={item.lane} />}</Call>;
    case "plan":
      return (
        <Row kind="structure" icon="list">
          <div class="structure-head">
            <span class="kind">{item.revised ? "New plan" : "Plan"}</span>
            <DecisionTag decision={item.decision} />
          </div>
          <PlanGraph steps={item.steps} />
        </Row>
      );
    case "tree":
      return (
        <Row kind="structure" icon="branch">
          <div class="structure-head">
            <span class="kind">Search tree</span>
          </div>
          <SearchTree nodes={item.nodes} />
        </Row>
      );
    case "step":
      return <Step item={item} />;
    case "trial":
      return <TrialCard trial={item.trial} lane={item.lane} />;
    case "note":
      return <Note event={item.event} />;
    case "end":
      return <End item={item} />;
  }
}

function Step({ item: { step, lane } }: { item: ItemOf<"step"> }) {
  const summary = (
    <>
      <span class="kind">Step {step.id}</span>
      <span class="excerpt title">{step.task}</span>
      <Tag tone={step.status}>{STEP_STATUS[step.status]}</Tag>
    </>
  );
  return (
    <Row
      kind={`step ${step.status}`}
      icon={step.status === "failed" ? "close" : step.status === "done" ? "check" : "play"}
    >
      <Fold class="card" summary={summary} open={step.status !== "done"}>
        {() => (lane.items.length || !step.result ? <LaneView lane={lane} /> : <Code text={step.result} />)}
      </Fold>
    </Row>
  );
}

function TrialCard({
  trial: { trial, score, passed, feedback, reflection },
  lane,
}: {
  trial: Trial;
  lane: Lane;
}) {
  const tone = passed === undefined ? "running" : passed ? "done" : "failed";
  return (
    <Row kind={`trial ${tone}`} icon={passed === undefined ? "play" : passed ? "check" : "close"}>
      <div class="card">
        <div class="trial-head">
          <span class="kind">Trial {trial}</span>
          {score !== undefined && (
            <>
              <progress value={score} max={1} aria-label="Score" />
              <span class="excerpt">{Number(score.toFixed(2))}</span>
              <Tag tone={tone}>{passed ? "Passed" : "Failed"}</Tag>
            </>
          )}
        </div>
        <LaneView lane={lane} />
        <dl class="verdict">
          {feedback && (
            <div>
              <dt class="kind">Check</dt>
              <dd>{feedback}</dd>
            </div>
          )}
          {reflection && (
            <div class="reflection">
              <dt class="kind">Reflection</dt>
              <dd>{reflection}</dd>
            </div>
          )}
        </dl>
      </div>
    </Row>
  );
}

function Note({ event }: Pick<ItemOf<"note">, "event">) {
  switch (event.type) {
    case "compaction":
      return (
        <Row kind="note summary" icon="fold">
          <Fold summary={<span>{plural(event.dropped, "earlier message")} summarised to make room</span>}>
            {() => (
              <>
                <Code text={event.text} />
                <FileLink path={event.path} />
              </>
            )}
          </Fold>
        </Row>
      );
    case "run_resume":
      return (
        <Row kind="note resumed" icon="reload">
          Resumed from the journal. No finished step ran again.
        </Row>
      );
    default:
      return (
        <Row kind="note failed" icon="warning">
          {event.type === "warning" ? event.message : event.error.message}
        </Row>
      );
  }
}

function End({ item: { event, models } }: { item: ItemOf<"end"> }) {
  const actions = useContext(ActionsContext);
  const { reason, usage } = event.result;
  const facts = [
    models.map((model) => (model === SCRIPTED ? "scripted model" : model)).join(", "),
    plural(usage.modelCalls, "call"),
    `${count(usage.inputTokens + usage.outputTokens)} tokens`,
  ];
  return (
    <li class="run-end">
      <span>
        <b>{reason ? (STOPPED[reason] ?? "Stopped") : "Done"}</b> · {facts.filter(Boolean).join(" · ")}
      </span>
      <button type="button" class="button quiet" onClick={() => actions?.fork(event.seq)}>
        <Icon name="branch" /> Fork from here
      </button>
    </li>
  );
}
