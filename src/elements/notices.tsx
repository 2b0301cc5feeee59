/** @jsxImportSource preact */
// What the chat says when a run cannot simply go on, the server is away, or a control did not work.

import type { Failure } from "../kernel/base/errors.ts";
import type { ThreadState, UnsentCall } from "../kernel/contracts/state.ts";
import { useChat } from "./context.ts";
import { type Problem, reasonOf } from "./problem.ts";
import { Code } from "./ui/blocks.tsx";
import { Button, Fold, IconButton, Notice } from "./ui/controls.tsx";
import { fromNow } from "./ui/format.ts";
import { useNow, useOnce } from "./ui/hooks.ts";
import type { Label } from "./words.ts";

export function Countdown({ to }: { to: number }) {
  // A timer is not read out at each change, even inside a status.
  return <span role="timer">{fromNow(to - useNow(), useChat().locale)}</span>;
}

function Cause({ failure }: { failure: Partial<Failure> }) {
  const { t, detailed } = useChat();
  const reason = reasonOf(failure);
  return (
    <>
      {reason && <p dir="auto">{reason}</p>}
      {detailed && failure.message !== reason && (
        <Fold summary={t("details")}>
          {() => <Code text={`${failure.code ?? "Error"}: ${failure.message}`} />}
        </Fold>
      )}
    </>
  );
}

export function ProblemNotice({ problem: { label, values, failure = {} } }: { problem: Problem }) {
  const { t, headline, commands } = useChat();
  const dismiss = <IconButton icon="close" label={t("dismiss")} onClick={() => commands.report(undefined)} />;
  return (
    <Notice error title={label ? t(label, values) : headline(failure)} corner={dismiss}>
      <Cause failure={failure} />
    </Notice>
  );
}

const UNSENT: Partial<Record<UnsentCall["type"], Label>> = {
  run: "unsentMessage",
  send: "unsentMessage",
  steer: "unsentMessage",
};

export function Outage({ connection }: Pick<ThreadState, "connection">) {
  const { t, readonly } = useChat();
  if (!connection || connection.reachable) return null;
  const unsent = connection.unsent.map((call) =>
    t(
      call.type === "resume" && call.decisions.length
        ? "unsentDecision"
        : (UNSENT[call.type] ?? "unsentChange"),
    ),
  );
  const what = [...new Set(unsent)].join(", ");
  return (
    <Notice error title={t("offline")}>
      {!readonly && <p>{what ? t("unsent", { what }) : t("offlineHint")}</p>}
    </Notice>
  );
}

export function RunNotice({ state }: { state: ThreadState }) {
  const { t, headline, commands, readonly } = useChat();
  const { status, error, retry, connection, asleep } = state;
  const [act] = useOnce((command: () => Promise<unknown>) => command());
  const offer = (label: Label, command: () => Promise<unknown>) =>
    !readonly && (
      <div class="actions">
        <Button kind="primary" onClick={() => act(command)}>
          {t(label)}
        </Button>
        {status === "failed" && <slot name="failure" />}
      </div>
    );

  // An outage has a notice of its own, and mends by itself.
  if (connection?.reachable === false) return null;
  if (retry) {
    const { attempt, error, silent, queued, nextAt } = retry;
    return (
      <Notice
        icon="clock"
        title={t(queued ? "queuedCall" : silent ? "silent" : "attemptFailed", { number: attempt })}
      >
        {!silent && !queued && <p dir="auto">{reasonOf(error) ?? headline(error)}</p>}
        {nextAt !== undefined && (
          <p>
            {t("nextAttempt")} <Countdown to={nextAt} />
          </p>
        )}
      </Notice>
    );
  }
  if (status === "failed" && error) {
    // Otherwise it is the thread that could not be read, and the run may be as it should.
    const last = state.events.findLast(({ type }) => type.startsWith("run_"));
    const isOfRun = last?.type === "run_error" && last.error.code === error.code;
    return (
      <Notice error title={headline(error)}>
        <Cause failure={error} />
        {offer("tryAgain", isOfRun ? commands.resume : commands.reload)}
      </Notice>
    );
  }
  if (readonly) return null;
  if (asleep) {
    // A decision wakes it too.
    const waitsForPerson = status === "paused" && state.pending.length > 0;
    return (
      <Notice icon="branch" title={t("asleep")}>
        <p>{t("asleepHint")}</p>
        {!waitsForPerson && offer("resume", commands.resume)}
      </Notice>
    );
  }
  if (status !== "interrupted") return null;
  return (
    <Notice icon="reload" title={t("interrupted")}>
      {offer("resume", commands.resume)}
    </Notice>
  );
}
