// Checklists, and the drawings of plans and search trees.

export const STRUCTURES = /* css */ `
.checklist { display: grid; gap: 2px; color: var(--_ink); }
.checklist li { display: flex; gap: 8px; }

.graph-frame {
  padding: 6px;
  border: 1px solid var(--_line);
  border-radius: var(--_radius);
  background: radial-gradient(var(--_line) 1px, transparent 1.3px) 0 0 / 14px 14px;
  color: var(--_ink);
}
.graph-frame figcaption {
  position: sticky;
  bottom: 8px;
  display: flex;
  padding: 4px;
  border: 1px solid var(--_edge);
  border-radius: calc(var(--_radius) * 0.7);
  background: var(--_card);
}
.graph-frame figcaption p { flex: 1; padding: 4px 8px; }
.graph { position: relative; display: grid; grid-auto-rows: 1fr; direction: ltr; }
.graph > svg { position: absolute; width: 100%; height: 100%; }
.graph path { fill: none; stroke: var(--_tone, var(--_muted)); stroke-width: 1.5; vector-effect: non-scaling-stroke; }
.graph path.active { stroke-width: 2.5; }
.graph path.pruned { stroke-dasharray: 3 4; }
.graph ul { display: grid; grid-auto-columns: minmax(0, 1fr); grid-auto-flow: column; }
.graph li { display: grid; grid-template-columns: minmax(0, 18em); align-items: center; justify-content: center; padding: 16px 5px; }
.sideways { grid-auto-columns: minmax(0, 1fr); grid-auto-flow: column; }
.sideways ul { grid-auto-flow: row; grid-auto-rows: 1fr; }
.sideways li { padding: 5px clamp(4px, 5cqi - 12px, 32px); }
.wrapped { grid-auto-rows: auto; }
.wrapped ul { grid-template-columns: repeat(auto-fit, minmax(8em, 1fr)); grid-auto-flow: row; }
.wrapped ul + ul { margin-top: 5px; padding-top: 5px; border-top: 1px dashed var(--_muted); }
.wrapped li { grid-template-columns: minmax(0, 1fr); align-items: stretch; padding: 4px; }

.node {
  position: relative;
  display: grid;
  align-content: start;
  padding: 5px 8px;
  border: 1px solid color-mix(in srgb, var(--_tone, var(--_muted)) 50%, var(--_card));
  border-radius: calc(var(--_radius) * 0.7);
  background: var(--_card);
  font-size: 0.92em;
  line-height: 1.35;
}
.node.active { box-shadow: 0 0 0 3px color-mix(in srgb, var(--_accent) 14%, transparent); }
.node.pruned { border-style: dashed; background: var(--_paper); color: var(--_muted); }
.node[aria-expanded="true"] { outline: 2px solid var(--_ink); }
.node-head { display: flex; justify-content: space-between; gap: 6px; color: var(--_tone, var(--_muted)); font-size: 0.88em; }
.node-text {
  display: -webkit-box;
  overflow: hidden;
  overflow-wrap: anywhere;
  white-space: pre-line;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 4;
}
`;
