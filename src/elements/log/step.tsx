/** @jsxImportSource preact */

import type { ComponentChildren } from "preact";
import { Fold, type Tone } from "../ui/controls.tsx";
import { Icon, type IconName } from "../ui/icon.tsx";

interface Props {
  /** The name of its `::part`, and its class. */
  kind: string;
  icon: IconName;
  tone?: Tone;
  name: string;
  excerpt?: string;
  tag?: ComponentChildren;
  open?: boolean;
  /** What opening it shows. */
  children?: false | (() => ComponentChildren);
  /** What shows below it, open or not. */
  below?: ComponentChildren;
}

/** One quiet line about something that the agent did. */
export function Step({ kind, icon, tone = "", name, excerpt, tag, open, children, below }: Props) {
  const summary = (
    <>
      <span class={`mark ${tone}`}>
        <Icon name={icon} />
      </span>
      <span class="name">{name}</span>
      {excerpt && <span class="excerpt">{excerpt}</span>}
      {tag}
    </>
  );
  return (
    <div class={`step ${kind}`} part={`step ${kind}`}>
      <Fold summary={summary} open={open}>
        {children}
      </Fold>
      {below && <div class="inside">{below}</div>}
    </div>
  );
}
