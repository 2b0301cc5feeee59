import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { usePage } from "../page.ts";
import { Icon } from "../ui/icon.tsx";

interface Props {
  /** For the browser's tab. */
  title: string;
  children?: ComponentChildren;
  actions?: ComponentChildren;
}

export function TopBar({ title, children, actions }: Props) {
  const { connection, worker, chooseModel } = usePage();
  const tone = connection.remote ? worker : connection.model && "up";
  useEffect(() => {
    document.title = `${title} · Sele`;
  }, [title]);
  return (
    <header class="top-bar">
      <button type="button" class="icon-button when-sidebar-hides" popovertarget="sidebar" aria-label="Menu">
        <Icon name="menu" />
      </button>
      <div class="top-title">{children}</div>
      <button type="button" class={`model-button ${tone ?? ""}`} title="Choose a model" onClick={chooseModel}>
        <span>
          {tone === "down" && "Offline: "}
          {connection.label}
        </span>
        <Icon name="chevron" />
      </button>
      {actions}
    </header>
  );
}
