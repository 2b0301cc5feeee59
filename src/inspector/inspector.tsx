/** @jsxImportSource preact */
// The frame of the inspector: its tabs, and the choice between the page's thread and an export.

import { useState } from "preact/hooks";
import { Button, download, FilePicker, IconButton, Notice } from "../elements/ui/controls.tsx";
import { useFileDrop, useLoaded, useThreadState } from "../elements/ui/hooks.ts";
import { Icon } from "../elements/ui/icon.tsx";
import { messageOf } from "../kernel/base/errors.ts";
import { Overview } from "./overview.tsx";
import type { Subject } from "./subject.ts";
import type { SeleInspector } from "./types.ts";

const TABS = ["Overview", "Steps", "Files", "Journal"] as const;

export function InspectorView({ element }: { element: SeleInspector }) {
  const { exported: source } = element;
  // It brings the kernel along, which a page with a remote thread has not loaded.
  const { value: opened, error } = useLoaded(
    async () => source !== undefined && (await import("./open-export.ts")).openExport(source),
    [source],
  );
  const shown = source === undefined ? element.thread && { thread: element.thread } : opened;
  function open([file]: File[]) {
    if (!file) return;
    element.exported = file;
    element.dispatchEvent(new Event("open"));
  }
  const [dropping, dragging] = useFileDrop(open);
  const close = element.thread && (
    <IconButton icon="close" label="Close the export" onClick={() => (element.exported = undefined)} />
  );

  return (
    <div class="root" part="root" {...dropping}>
      {opened && source instanceof File && (
        <div class="source line">
          <Icon name="file" />
          <span class="excerpt grow">{source.name}</span>
          {close}
        </div>
      )}
      {shown ? (
        <Tabs key={shown.thread.id} element={element} {...shown} onOpen={open} />
      ) : (
        <div class="nothing">
          {error !== undefined && (
            <Notice
              error
              title={`${source instanceof File ? source.name : "The export"} cannot be opened`}
              corner={close}
            >
              <p>{messageOf(error)}</p>
            </Notice>
          )}
          <p class="aside">Drop an exported thread here.</p>
          <FilePicker onPick={open}>{(pick) => <Button onClick={pick}>Open an export</Button>}</FilePicker>
        </div>
      )}
      {dragging && <div class="drop">Drop an export to inspect it</div>}
    </div>
  );
}

interface TabsProps extends Omit<Subject, "state"> {
  element: SeleInspector;
  onOpen(files: File[]): unknown;
}

function Tabs({ element, thread, exported, onOpen }: TabsProps) {
  const state = useThreadState(thread);
  const [problem, setProblem] = useState<string>();
  const names = [...TABS, ...(element.tabs ?? [])];
  const tab = names.find((name) => name === element.tab) ?? "Overview";
  const own = TABS.find((name) => name === tab);
  const { value: panels, error } = useLoaded(
    async () => (own && own !== "Overview" ? import("./panels.ts") : undefined),
    [own],
  );
  const Panel = own === "Overview" ? Overview : own && panels?.[own];
  const report = (error: unknown) => setProblem(messageOf(error));

  function choose(name?: string) {
    element.tab = name;
    element.dispatchEvent(new Event("tabchange"));
  }
  function onKeyDown({ key, currentTarget }: KeyboardEvent) {
    const index = names.indexOf(tab);
    const to = { ArrowRight: index + 1, ArrowLeft: index - 1, Home: 0, End: -1 }[key];
    if (to === undefined) return;
    const next = (to + names.length) % names.length;
    choose(names[next]);
    ((currentTarget as Element).children[next] as HTMLElement).focus();
  }
  const save = () =>
    thread.export().then((data) => download(`${thread.id}.json`, JSON.stringify(data)), report);

  return (
    <>
      <div class="head" part="head">
        <div role="tablist" aria-label="Inspector" onKeyDown={onKeyDown}>
          {names.map((name) => (
            <button
              key={name}
              type="button"
              role="tab"
              part="tab"
              aria-selected={name === tab}
              tabIndex={name === tab ? 0 : -1}
              onClick={() => choose(name)}
            >
              {name}
            </button>
          ))}
        </div>
        <slot name="head" />
      </div>
      {problem && (
        <Notice
          error
          title={problem}
          corner={<IconButton icon="close" label="Dismiss" onClick={() => setProblem(undefined)} />}
        />
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus */}
      <div key={tab} class="body" role="tabpanel" aria-label={tab} tabIndex={0}>
        {error !== undefined && <Notice error title={messageOf(error)} />}
        {!own ? (
          <slot name={tab} />
        ) : (
          state && Panel && <Panel thread={thread} state={state} exported={exported} report={report} />
        )}
        {tab === "Overview" && (
          <section>
            <slot name="overview" />
            <div class="actions">
              {!exported && (
                <Button onClick={save}>
                  <Icon name="download" /> Export this thread
                </Button>
              )}
              <FilePicker onPick={onOpen}>
                {(pick) => (
                  <Button kind="quiet" onClick={pick}>
                    Open an export
                  </Button>
                )}
              </FilePicker>
            </div>
          </section>
        )}
      </div>
    </>
  );
}
