/** @jsxImportSource preact */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../elements/ui/controls.tsx";
import { count } from "../elements/ui/format.ts";

const PAGE = 200;

interface Props<Row> {
  rows: readonly Row[];
  class: string;
  /** Gives an `li` with a key. */
  children(row: Row): ComponentChildren;
}

/** The end of a long list, and a button for what came before. */
export function Paged<Row>({ rows, class: name, children }: Props<Row>) {
  const [limit, setLimit] = useState(PAGE);
  return (
    <>
      {rows.length > limit && (
        <div class="actions">
          <Button onClick={() => setLimit(limit * 2)}>Show earlier ({count(rows.length - limit)})</Button>
        </div>
      )}
      <ol class={name}>{rows.slice(-limit).map(children)}</ol>
    </>
  );
}
