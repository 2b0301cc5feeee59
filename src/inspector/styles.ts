export const INSPECTOR = /* css */ `
.root { font-size: var(--sele-font-size, 0.875em); font-variant-numeric: tabular-nums; }
.root > .notice { margin: 12px 16px 0; }
.head { display: flex; flex: none; align-items: center; min-height: 44px; padding-inline: 6px; border-bottom: 1px solid var(--_line); }
[role="tablist"] { display: flex; flex: 1; align-self: stretch; overflow-x: auto; scrollbar-width: none; }
[role="tab"] { flex: none; padding-inline: clamp(6px, 2.4cqi, 12px); color: var(--_muted); font-weight: 500; }
[role="tab"]:hover { color: var(--_ink); }
[role="tab"][aria-selected="true"] {
  background: linear-gradient(var(--_accent) 0 0) bottom / calc(100% - 16px) 2px no-repeat;
  color: var(--_ink);
}
.source { flex: none; min-height: 34px; padding-inline: 16px 6px; border-radius: 0; background: var(--_tint); }
.nothing { display: grid; flex: 1; place-content: center; justify-items: center; gap: 12px; padding: 32px 16px; }

.body { position: relative; flex: 1; min-height: 0; overflow-y: auto; }
section:not([hidden]) { display: grid; gap: 10px; padding: 16px max(16px, 50cqi - 30em); }
section:not([hidden]) + section { border-top: 1px solid var(--_line); }
h2 { display: flex; flex: 1; align-items: baseline; justify-content: space-between; gap: 12px; font-size: 1em; font-weight: 600; }
h2 small { font-weight: 400; }
.view-head { display: flex; align-items: center; gap: 6px; }
.view-head > .icon-button:first-child { margin-inline-start: -8px; }
.switch { display: flex; padding: 2px; border-radius: 8px; background: var(--_tint); font-size: 0.92em; }
.switch button { padding: 3px 10px; border-radius: 6px; color: var(--_muted); }
.switch [aria-pressed="true"] { background: var(--_paper); color: var(--_ink); box-shadow: 0 0 0 1px var(--_line); }

.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(6.6em, 1fr)); gap: 12px 8px; }
.figures dt { color: var(--_muted); font-size: 0.85em; }
.figures dd { font-size: 1.35em; font-weight: 600; line-height: 1.3; letter-spacing: -0.02em; }
table { border-collapse: collapse; }
th, td { padding: 3px 0; text-align: end; }
th { color: var(--_muted); font-size: 0.85em; font-weight: 400; }
:is(th, td):first-child { text-align: start; }
.todos { display: grid; gap: 4px; }
.todos li { display: flex; gap: 8px; }
.todos [role="img"] { display: grid; flex: none; align-items: center; height: 1.5em; color: var(--_tone, var(--_muted)); }
.todos .in_progress { font-weight: 600; }

.meter { position: relative; display: flex; align-items: end; gap: 2px; height: 88px; margin-top: 4px; border-bottom: 1px solid var(--_edge); }
.limit { position: absolute; inset-inline: 0; border-top: 1px dashed var(--_muted); }
.bar {
  display: flex;
  flex: 0 1 32px;
  flex-direction: column;
  align-items: center;
  gap: 3px;
  padding-top: 4px;
  border-radius: 3px 3px 0 0;
  background: linear-gradient(to top, var(--_accent) var(--_cached), color-mix(in srgb, var(--_accent) 24%, var(--_paper)) 0);
}
.legend { display: flex; flex-wrap: wrap; gap: 2px 14px; }
.dot { display: inline-block; flex: none; width: 8px; height: 8px; margin-inline: 2px; background: var(--_ink); }
.cached { background: var(--_accent); }
.evicted { rotate: 45deg; }
.summarised { border-radius: 50%; }

.steps, .journal, .files, .pieces { margin-inline: -6px; }
.pieces .pieces { margin-inline: 0; }
.body .line { padding-inline: 6px; }
.body button.line:hover { background: var(--_tint); }
.line > .icon { color: var(--_muted); }
.line > :is(.seq, .amount, b:not(.excerpt)) { flex: none; }
.seq { min-width: 2em; }
.line > .name { flex: 0 1 auto; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.line > b.grow { flex: 1; color: var(--_ink); }
code.name, .journal { font-family: var(--_mono); font-size: 0.9em; }
.journal .code { font-size: 0.94em; }
.inside { display: grid; gap: 4px; padding: 2px 6px 8px; }
.steps > li:has(.icon-chat):not(:first-child) { margin-top: 8px; padding-top: 8px; border-top: 1px solid var(--_line); }
.model { padding-block: 4px; line-height: 1.35; }
.model > .icon-thought { color: var(--_accent); }
.title { display: flex; gap: 6px; }
.title .excerpt, .file .excerpt { color: var(--_tone, var(--_ink)); }
.files li { display: flex; }
.viewer select { width: auto; }
.viewer h2 { font-family: var(--_mono); font-size: 0.92em; overflow-wrap: anywhere; }
.viewer .code { max-height: none; }
.viewer iframe { width: 100%; height: 75dvh; border: 0; }
`;
