// The box to write in, and what is docked above it.

export const DOCK = /* css */ `
.dock { display: flex; flex: none; flex-direction: column; gap: 8px; padding-bottom: clamp(12px, 2cqi, 16px); }
.panel {
  max-height: min(12em, 25dvh);
  padding: 2px 10px;
  overflow-y: auto;
  border: 1px solid var(--_line);
  border-radius: var(--_radius);
  font-size: 0.87em;
}
.panel .name { font-weight: 500; }
.panel .line > :is(.icon, small, [role="timer"]) { flex: none; color: var(--_muted); }
.panel .icon-button { margin-inline-end: -8px; }
.panel .checklist { padding-bottom: 6px; }

.composer {
  display: flex;
  flex-wrap: wrap;
  align-items: end;
  gap: 4px;
  padding: 6px;
  border: 1px solid var(--_edge);
  border-radius: calc(var(--_radius) * 1.9);
  background: var(--_card);
  box-shadow: 0 2px 10px -4px #0002;
}
.composer:has(textarea:focus) { border-color: var(--_accent); outline: 1px solid var(--_accent); }
.composer textarea { flex: 1; width: 0; min-height: 34px; padding: calc(17px - 0.75em) 2px; border: 0; outline: 0; background: none; }
.composer .chips { flex-basis: 100%; padding: 2px; }
.round, .attach { display: grid; flex: none; place-items: center; width: 34px; height: 34px; border-radius: 50%; outline-offset: 2px; }
.stop { border: 1px solid var(--_edge); }
.stop:hover { background: var(--_tint); }
.send { border: 1px solid transparent; background: var(--_accent); color: var(--_on-accent); }
.send[aria-disabled="true"] { background: var(--_tint); color: var(--_muted); cursor: default; }
.send .icon { stroke-width: 2.3; }

.chips { display: flex; flex-wrap: wrap; align-items: start; gap: 6px; }
.chip {
  display: flex;
  align-items: center;
  gap: 6px;
  max-width: 100%;
  min-height: 30px;
  padding-inline: 10px;
  border: 1px solid var(--_line);
  border-radius: var(--_radius);
  background: var(--_paper);
  font-size: 0.85em;
}
.chip .excerpt { color: inherit; }
.chip small { flex: none; }
.chip .icon-button { margin-inline-end: -10px; border-radius: inherit; }
.attachment:has(canvas:not([hidden])) { padding: 0; overflow: hidden; }
.attachment canvas { max-width: min(100%, 240px); }
.attachment canvas:not([hidden]) ~ * { display: none; }
`;
