// `<sele-chat>`, with what this page puts in its slots.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { DurableEvent, Thread, ThreadState, Tool } from "sele";
import type { ChatMessage, SeleChat } from "sele/elements";
import { labelsFor } from "../models/advice.ts";
import { usePage } from "../page.ts";
import { go, linkTo, linkToNew } from "../route.ts";
import { STRATEGIES, strategyNamed } from "../strategies.ts";
import { newId, type ThreadRef } from "../thread-ids.ts";
import { forkThread } from "../threads.ts";
import { scriptCanGoOn, scriptKnows, suggestionFor } from "../tours/index.ts";
import type { Tour } from "../tours/tour.ts";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { isRunning } from "../use-thread.ts";
import { Welcome } from "./empty-states.tsx";
import { ModelNeeded, Onward } from "./next-step.tsx";
import { Products, productsIn } from "./products.tsx";

interface Props {
  address: ThreadRef;
  thread: Thread;
  state: ThreadState;
  /** Those that no rewind has taken back. */
  events: DurableEvent[];
  tour?: Tour;
  tools?: readonly Tool[];
  /** No real model would read what is typed. */
  scripted: boolean;
  strategy?: { name?: string; choose(name: string): void };
}

/** Text that was typed in one thread, by the id of the new thread that it is taken to. */
const carried = new Map<string, string>();

const wordsOf = (text: string) =>
  text
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu)
    ?.join(" ");

/** What to offer when a call or a plan is edited: the values that a schema allows, and what the script can read. */
function choicesFor(tools: readonly Tool[] = [], examples?: Tour["examples"]): SeleChat["choices"] {
  const allowed = tools.map(({ name, input }) => {
    const { properties = {} } = input as { properties?: Record<string, { enum?: string[] }> };
    return [
      name,
      Object.fromEntries(Object.entries(properties).map(([field, schema]) => [field, schema.enum])),
    ];
  });
  return { ...Object.fromEntries(allowed), ...examples };
}

export function ThreadChat({ address, thread, state, events, tour, tools, scripted, strategy }: Props) {
  const { connection, chooseModel, report } = usePage();
  const chat = useRef<SeleChat>(null);
  const [unanswerable, setUnanswerable] = useState<string>();
  const products = useMemo(() => productsIn(events), [events]);
  const running = isRunning(state);
  const isHalted = ["paused", "interrupted", "failed"].includes(state.status);
  const needsModel = scripted && isHalted && !scriptCanGoOn(tour, events);
  const suggestion = tour && suggestionFor(tour, state);

  const app = useMemo(() => tour?.app?.(thread), [thread]);
  useEffect(() => app?.close, [app]);

  useEffect(() => {
    if (chat.current && carried.has(thread.id)) chat.current.draft = carried.get(thread.id) ?? "";
    carried.delete(thread.id);
  }, []);

  async function beforeSend({ text, files }: ChatMessage): Promise<ChatMessage | false> {
    if (scripted) {
      const isSuggested = suggestion && wordsOf(text) === wordsOf(suggestion);
      // A script reads no attachment, and must not pass over one in silence.
      const isKnown = !files.length && Boolean(isSuggested || (!running && scriptKnows(tour, text)));
      setUnanswerable(isKnown ? undefined : text);
      return isKnown && { text: isSuggested ? suggestion : text, files };
    }
    if (!tour?.readsUploads) return { text, files };
    for (const file of files)
      await thread.files.write(`/${file.name}`, new Uint8Array(await file.arrayBuffer()));
    return { text: [text, ...files.map(({ name }) => `/${name}`)].join(" "), files: [] };
  }

  const fork = (at: number) => forkThread(thread, at).then((id) => go(linkTo({ ...address, id })), report);

  return (
    <div class="stage">
      {app && (
        <div
          class="app"
          ref={(frame) =>
            void (frame && frame.firstChild !== app.element && frame.replaceChildren(app.element))
          }
        />
      )}
      <sele-chat
        ref={chat}
        thread={thread}
        detailed
        readonly={needsModel}
        labels={labelsFor(connection.settings, address.remote)}
        choices={choicesFor(tools, scripted ? tour?.examples : undefined)}
        beforeSend={beforeSend}
        tools={app?.tools}
        note={app?.note}
      >
        {app ? (
          <p slot="empty" class="welcome">
            Select what you like in the app, and ask. The agent sees your selection.
          </p>
        ) : (
          <Welcome scripted={scripted} remote={address.remote} />
        )}
        {Array.from(products, ([seq, paths]) => [
          paths.size > 0 && (
            <Products key={`files ${seq}`} slot={`end-${seq}`} files={thread.files} paths={[...paths]} />
          ),
          <button key={seq} slot={`end-${seq}`} type="button" class="button quiet" onClick={() => fork(seq)}>
            <Icon name="branch" /> Fork from here
          </button>,
        ])}
        {!address.remote && (
          <button slot="failure" type="button" class="button" onClick={chooseModel}>
            Choose a model
          </button>
        )}
        <div slot="footer" class="next-step">
          {needsModel ? <ModelNeeded thread={thread} /> : tour && <Onward tour={tour} state={state} />}
        </div>
        {scripted && unanswerable !== undefined && <Invitation text={unanswerable} />}
        {suggestion && (
          <button
            slot="dock"
            type="button"
            class="button suggestion"
            onClick={() => chat.current?.send(suggestion)}
          >
            <Icon name="arrow" /> {running ? "Steer" : "Ask"}: {suggestion}
          </button>
        )}
        {strategy && (
          <select
            slot="composer"
            aria-label="Strategy"
            disabled={running || state.status === "paused" || state.status === "interrupted"}
            value={strategyNamed(strategy.name).strategy.name}
            onChange={(event) => strategy.choose(event.currentTarget.value)}
          >
            {STRATEGIES.map(({ title, strategy: { name } }) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
        )}
      </sele-chat>
    </div>
  );
}

/** Says where `text` could be answered, since a script cannot. */
function Invitation({ text }: { text: string }) {
  const { connection, chooseModel } = usePage();
  function askWorker() {
    const id = newId();
    carried.set(id, text);
    go(linkToNew({ id, remote: true }));
  }
  const action = (
    <button type="button" class="button primary" onClick={connection.remote ? askWorker : chooseModel}>
      {connection.remote ? "Take it to a thread on the Worker" : "Pick a real model"}
    </button>
  );
  return (
    <div slot="dock">
      <Notice title="A script cannot answer that" actions={action}>
        {connection.remote
          ? "This thread lives in this browser, where your Worker cannot reach it."
          : "It knows only its tours, and will not pretend. One of the real models runs in this tab, with no key."}
      </Notice>
    </div>
  );
}
