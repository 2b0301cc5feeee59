// When the control that has the focus goes away, the focus moves to what is nearest, and not to the top of the page.

const buttonsIn = (list: Element) => [...list.querySelectorAll<HTMLElement>("li > button:last-of-type")];

export function keepFocus(root: ShadowRoot): void {
  /** The focused control and all around it, innermost first, and its row if it is in a list. */
  let last: { path: HTMLElement[]; row: number } | undefined;

  root.addEventListener("focusin", (event) => {
    const path = event.composedPath().slice(0, event.composedPath().indexOf(root)) as HTMLElement[];
    const row = path[0]?.closest?.("li");
    last = { path, row: row ? [...(row.parentElement?.children ?? [])].indexOf(row) : 0 };
  });
  root.addEventListener("focusout", ({ target }) => {
    // A browser may say this just before it removes the control.
    queueMicrotask(() => {
      if (last?.path[0] === target && last.path[0].isConnected) last = undefined;
    });
  });

  new MutationObserver(() => {
    if (!last || last.path[0]?.isConnected || document.activeElement !== document.body) return;
    const { path, row } = last;
    last = undefined;
    for (const around of path.filter(({ isConnected }) => isConnected)) {
      const rows = around.matches("ul") ? buttonsIn(around) : [];
      const next =
        rows[Math.min(row, rows.length - 1)] ??
        around.querySelector<HTMLElement>(":scope > [data-takes-focus], :scope > * > [data-takes-focus]") ??
        (around.hasAttribute("tabindex") && around);
      if (next) return next.focus({ preventScroll: true });
    }
  }).observe(root, { childList: true, subtree: true });
}
