// The conversation: messages, Markdown, steps and cards.

export const LOG = /* css */ `
.follow { position: relative; display: flex; flex: 1; min-height: 0; }
.scroller { position: relative; flex: 1; overflow-y: auto; overscroll-behavior: contain; }
.column, .dock { width: 100%; max-width: var(--sele-width, 48em); margin-inline: auto; padding-inline: clamp(12px, 4cqi, 24px); }
.column { display: flex; flex-direction: column; min-height: 100%; padding-block: 8px 12px; }
.column > :is(.notice, .aside), .approval { margin-top: 12px; }
.to-end {
  position: absolute;
  inset: auto calc(50% - 15px) 8px;
  border: 1px solid var(--_edge);
  border-radius: 50%;
  background: var(--_card);
}
.welcome { display: grid; justify-items: center; gap: 12px; margin: auto; padding: 32px 0; font-size: 1.15em; font-weight: 500; text-align: center; }
.welcome .icon { box-sizing: content-box; padding: 12px; border-radius: 50%; background: var(--_tint); color: var(--_accent); }
.group { display: flex; flex-direction: column; }
.group:nth-last-child(n + 3) { content-visibility: auto; contain-intrinsic-size: auto 60em; }

.asked { position: relative; display: flex; flex-direction: row-reverse; align-items: end; gap: 4px; margin-block: 12px; }
.bubble {
  display: grid;
  gap: 6px;
  max-width: min(85%, 100% - 34px);
  padding: 8px 14px;
  border-radius: calc(var(--_radius) * 1.5);
  border-end-end-radius: calc(var(--_radius) * 0.4);
  background: color-mix(in srgb, var(--_accent) 11%, var(--_paper));
}
.on-hover { display: flex; }
@media (hover: hover) { .asked:not(:hover, :focus-within) .on-hover { opacity: 0; } }
.reply { position: relative; display: grid; gap: 8px; margin-block: 6px; }
.remark { margin-block: 3px; color: var(--_ink); }
.rendered { margin-block: 6px; }
.end { display: flex; flex-wrap: wrap; align-items: center; gap: 0 2px; color: var(--_muted); font-size: 0.9em; }
.end > .icon-button:first-of-type { margin-inline-start: -7px; }
.facts { flex: 1; padding-inline: 4px; font-size: 0.92em; }
.facts:first-child { padding-inline: 0; }
.undone, .end > .card { flex-basis: 100%; margin-block: 4px; color: var(--_ink); }
.end > .card { font-size: 1.11em; }
.working { display: flex; align-items: center; gap: 8px; min-height: 28px; color: var(--_muted); font-size: 0.9em; }
.working .icon { width: 18px; }

.step { position: relative; color: var(--_muted); }
[role="log"] > .group > .step { font-size: 0.9em; }
/* A thin line from this step's mark down to the next. */
.step::before { content: ""; position: absolute; inset-block: 24px -4px; inset-inline-start: 8.5px; border-inline-start: 1px solid var(--_line); }
.step:not(:has(+ .step, > .inside))::before { display: none; }
.step:not(:has(+ .step))::before { bottom: 4px; }
.step > .line > .name { font-weight: 500; }
.step:is(.call, .plan, .plan-step, .trial, .tree) > .line > .name, button.line:hover { color: var(--_ink); }
.step:is(.note, .reasoning) > .line > .name { font-weight: 400; }
.step > div.line:has(.prose), .note > .line { align-items: start; padding-block: 3px; }
.mark { display: grid; flex: none; place-items: center; width: 18px; height: 1.5em; color: var(--_tone, var(--_muted)); }
.step > .inside { display: grid; gap: 4px; padding-block: 0 6px; padding-inline-start: 26px; }
.detailed .call > .line > .name { font-family: var(--_mono); font-size: 0.95em; font-weight: 600; }
.result::before { content: "→ "; content: "→ " / ""; color: var(--_good); }
.inside > .line { min-height: 24px; margin-top: -4px; }
.feedback, .reflection { padding: 6px 10px; border-radius: calc(var(--_radius) * 0.7); background: var(--_tint); }
.reflection { font-style: italic; }

.fields { display: grid; gap: 3px 14px; color: var(--_ink); }
dl.fields { grid-template-columns: fit-content(40%) 1fr; }
dl.fields > div { display: contents; }
.fields dt { color: var(--_muted); }
ul.fields > li:has(dl) + li { padding-top: 3px; border-top: 1px solid var(--_line); }
@container (width < 30em) {
  .fields dd:has(dl, pre) { grid-column: span 2; padding-inline-start: 10px; border-inline-start: 1px solid var(--_line); }
}

.card {
  display: grid;
  gap: 12px;
  width: 100%;
  padding: 14px;
  border: 1px solid var(--_line);
  border-radius: var(--_radius);
  background: var(--_card);
}
.approval {
  border-color: color-mix(in srgb, var(--_accent) 55%, var(--_paper));
  box-shadow: 0 0 0 3px color-mix(in srgb, var(--_accent) 10%, transparent);
}
.card-head { display: grid; grid-template-columns: 1fr auto; }
.card-head .icon-button { margin: -4px -6px; }
.card-head p { grid-column: 1; }
.approval > :is(.fields, fieldset, .field, .plan-lines), .effects { font-size: 0.92em; }
.card fieldset, .plan-lines { display: grid; gap: 8px; }
.card fieldset fieldset { padding-inline-start: 10px; border-inline-start: 1px solid var(--_line); }
.field, .file-change { display: grid; gap: 3px; }
.field > span, legend { color: var(--_muted); }
.check, .plan-lines li { display: flex; align-items: center; gap: 8px; }
.ask-again { gap: 10px; }
.ask-again strong { color: var(--_ink); }
.effects { padding: 4px 10px; border-radius: calc(var(--_radius) * 0.7); background: var(--_tint); }

.prose > * { margin-block: 0; }
.prose > * + *, .prose :is(li, blockquote) > * + * { margin-top: 0.7em; }
.prose li > :is(ul, ol), .prose li + li { margin-top: 0.2em; }
.prose :is(h1, h2, h3, h4, h5, h6) { font-size: 1em; font-weight: 600; line-height: 1.3; }
.prose :is(h1, h2) { font-size: 1.15em; }
.prose :is(ul, ol) { padding-inline-start: 1.4em; list-style: revert; }
.prose a { color: var(--_accent); text-underline-offset: 2px; }
.prose code { padding: 0.1em 0.35em; border-radius: 5px; background: var(--_tint); font-size: 0.87em; }
.prose blockquote { padding-inline-start: 0.9em; border-inline-start: 3px solid var(--_line); color: var(--_muted); }
.prose hr { border: 0; border-top: 1px solid var(--_line); }
.prose table { display: block; overflow-x: auto; border-collapse: collapse; font-size: 0.93em; }
.prose :is(th, td) { padding: 0.35em 0; border-bottom: 1px solid var(--_line); }
.prose :is(th, td):not(:last-child) { padding-inline-end: 1.6em; }
.prose th { color: var(--_muted); font-weight: 500; }
.prose th:not([align]) { text-align: start; }
.prose tbody tr:last-child td { border: 0; }
.listing { display: flex; align-items: start; padding: 4px; border-radius: calc(var(--_radius) * 0.7); background: var(--_tint); }
.listing pre { flex: 1; padding: 4px 0 4px 8px; white-space: pre-wrap; }
.listing code { padding: 0; }
`;
