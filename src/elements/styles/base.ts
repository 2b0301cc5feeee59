// What both elements look like. The colours are mixed from the page's own two, so they follow its `color-scheme`.

export const BASE = /* css */ `
:host {
  display: flex;
  height: 100%;
  max-height: 100dvh;
  min-height: 0;
}
:host([hidden]) { display: none; }

.root {
  /* Of all that the page would pass down, only these get in. */
  all: initial;
  color-scheme: inherit;
  visibility: inherit;
  font-family: inherit;
  font-size: var(--sele-font-size, 1em);

  --_paper: var(--sele-background, Canvas);
  --_ink: var(--sele-text, color-mix(in srgb, CanvasText 90%, Canvas));
  --_muted: var(--sele-muted, color-mix(in srgb, var(--_ink) 70%, var(--_paper)));
  --_line: var(--sele-border, color-mix(in srgb, var(--_ink) 15%, var(--_paper)));
  --_edge: color-mix(in srgb, var(--_ink) 28%, var(--_paper));
  --_card: var(--sele-surface, color-mix(in srgb, white 4%, var(--_paper)));
  --_tint: color-mix(in srgb, var(--_ink) 6%, var(--_paper));
  --_accent: var(--sele-accent, color-mix(in srgb, #3d6bf5 76%, var(--_ink)));
  --_on-accent: var(--sele-on-accent, var(--_paper));
  --_good: color-mix(in srgb, #16a355 64%, var(--_ink));
  --_bad: color-mix(in srgb, #ee3b43 70%, var(--_ink));
  --_radius: var(--sele-radius, 12px);
  --_mono: var(--sele-mono, ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace);

  position: relative;
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
  container-type: inline-size;
  contain-intrinsic-inline-size: 360px;
  border-radius: inherit;
  background: var(--_paper);
  color: var(--_ink);
  line-height: 1.5;
  overflow-wrap: break-word;
  accent-color: var(--_accent);
  scrollbar-color: var(--_edge) transparent;
}
.root * { box-sizing: border-box; min-width: 0; scrollbar-width: thin; }
:where(p, pre, ul, ol, dl, dd, h2, h3, figure, fieldset, legend, blockquote) { margin: 0; padding: 0; }
:where(ul, ol) { list-style: none; }
:where(button, input, textarea, select) { margin: 0; color: inherit; font: inherit; }
:where(button) { padding: 0; border: 0; background: none; text-align: start; cursor: pointer; }
:where(fieldset) { border: 0; }
b, strong { font-weight: 600; }
small, .aside { color: var(--_muted); font-size: 0.85em; }
code, pre { font-family: var(--_mono); }
:focus-visible { outline: 2px solid var(--_accent); outline-offset: -2px; }
::placeholder { color: var(--_muted); opacity: 1; }

.good { --_tone: var(--_good); }
.bad { --_tone: var(--_bad); }
.active { --_tone: var(--_accent); }
.plain { white-space: pre-wrap; }
.grow { flex: 1; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); user-select: none; }
.excerpt { overflow: hidden; color: var(--_muted); text-overflow: ellipsis; white-space: nowrap; }

.icon {
  flex: none;
  width: 1.1em;
  height: 1.1em;
  fill: none;
  stroke: currentColor;
  stroke-width: 1.9;
  stroke-linecap: round;
  stroke-linejoin: round;
}
.icon-stop { fill: currentColor; }
@keyframes spin { to { rotate: 1turn; } }
@media (prefers-reduced-motion: no-preference) {
  .icon-spinner { animation: spin 0.9s linear infinite; }
  .icon-chevron { transition: rotate 0.15s; }
}

.actions { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 6px; }
.button {
  display: inline-flex;
  align-items: center;
  gap: 6px;
  min-height: 34px;
  padding: 4px 13px;
  border: 1px solid var(--_edge);
  border-radius: calc(var(--_radius) * 0.7);
  background: var(--_card);
  font-size: 0.9em;
  font-weight: 500;
  outline-offset: 2px;
}
.button:hover { background: var(--_tint); }
.button.primary { border-color: transparent; background: var(--_accent); color: var(--_on-accent); font-weight: 600; }
.button.primary:hover { background: color-mix(in srgb, var(--_accent) 86%, var(--_ink)); }
.button.quiet { padding-inline: 6px; border-color: transparent; color: var(--_muted); }
.button.quiet:not(:hover) { background: none; }
.button.pill { min-height: 30px; border-radius: 15px; }
.icon-button {
  display: inline-grid;
  flex: none;
  place-items: center;
  width: 30px;
  height: 30px;
  border-radius: calc(var(--_radius) * 0.6);
  color: var(--_muted);
}
.icon-button:hover { background: var(--_tint); color: var(--_ink); }

textarea, select, input:not([type="checkbox"]) {
  width: 100%;
  padding: 6px 10px;
  border: 1px solid var(--_edge);
  border-radius: calc(var(--_radius) * 0.7);
  background: var(--_paper);
}
textarea { max-height: min(14em, 35dvh); field-sizing: content; resize: none; }
/* Smaller text makes iOS zoom in on focus. */
@media (pointer: coarse) { textarea, input { font-size: max(1em, 16px); } }

.tag {
  flex: none;
  padding: 0 8px;
  border-radius: 1em;
  background: color-mix(in srgb, var(--_tone, var(--_muted)) 10%, var(--_paper));
  color: var(--_tone, var(--_muted));
  font-size: 0.85em;
  font-weight: 500;
  white-space: nowrap;
}

.line { position: relative; display: flex; align-items: center; gap: 8px; width: 100%; min-height: 28px; border-radius: 6px; }
.line > .name { flex: 0 1 auto; }
.line > .excerpt { flex: 1 1 0; max-width: max-content; }
.line > .grow { max-width: none; }
.line > .icon-chevron { width: 0.85em; color: var(--_muted); }
.line:dir(rtl) > .icon-chevron { scale: -1 1; }
.line[aria-expanded="true"] > .icon-chevron { rotate: 90deg; scale: 1; }

.notice {
  display: flex;
  gap: 10px;
  padding: 10px 12px;
  border: 1px solid color-mix(in srgb, var(--_tone, var(--_accent)) 30%, var(--_paper));
  border-radius: var(--_radius);
  background: color-mix(in srgb, var(--_tone, var(--_accent)) 6%, var(--_paper));
  font-size: 0.9em;
}
.notice > .icon { height: 1.5em; color: var(--_tone, var(--_accent)); }
.notice > div { flex: 1; }
.notice > .icon-button { margin: -4px -6px; }
.notice :is(p, .line) { color: var(--_muted); }
.notice .actions { margin-top: 8px; font-size: 1.1em; }

.code {
  max-height: 22em;
  padding: 8px 10px;
  overflow: auto;
  border-radius: calc(var(--_radius) * 0.7);
  background: var(--_tint);
  color: var(--_ink);
  font-size: 0.85em;
  line-height: 1.55;
  white-space: pre-wrap;
}
.diff { padding-inline: 0; }
.diff > * { display: block; padding: 0 10px 0 calc(10px + 2ch); text-decoration: none; text-indent: -2ch; }
.diff ins { background: color-mix(in srgb, var(--_good) 16%, var(--_paper)); }
.diff del { background: color-mix(in srgb, var(--_bad) 14%, var(--_paper)); }
canvas { max-width: 100%; }

.drop {
  position: absolute;
  inset: 8px;
  display: grid;
  place-items: center;
  border: 2px dashed var(--_accent);
  border-radius: var(--_radius);
  background: color-mix(in srgb, var(--_paper) 94%, transparent);
  font-weight: 600;
  pointer-events: none;
}
`;
