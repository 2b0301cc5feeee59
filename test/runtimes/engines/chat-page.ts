// Drives a page that has `<sele-chat>` and axe in it, as a person would, in a frame that can be loaded again.

async function until<T>(find: () => T): Promise<T> {
  for (;;) {
    const found = find();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
}

async function open(html: string) {
  document.querySelector("iframe")?.remove();
  const src = URL.createObjectURL(new Blob([html], { type: "text/html" }));
  const frame = Object.assign(document.createElement("iframe"), { src, width: 360, height: 600 });
  document.body.append(frame);
  const root = await until(() => frame.contentDocument?.querySelector("sele-chat")?.shadowRoot);
  const button = (name: string) =>
    until(() =>
      [...root.querySelectorAll("button")].find((each) => (each.ariaLabel ?? each.textContent) === name),
    );
  const faults = async () =>
    (await frame.contentWindow.axe.run()).violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  return { root, button, faults };
}

/** Asks, reloads while the approval waits, and approves. Gives the answer, and all that axe found on the way. */
export async function approveInChat(html: string, message: string) {
  const first = await open(html);
  const box = await until(() => first.root.querySelector<HTMLTextAreaElement>("[aria-label=Message]"));
  box.value = message;
  box.dispatchEvent(new Event("input"));
  (await first.button("Send")).click();
  await first.button("Approve");
  const faults = await first.faults();

  const { root, button, faults: laterFaults } = await open(html);
  (await button("Approve")).click();
  await button("Retry");
  const { bottom } = root.querySelector(".composer").getBoundingClientRect();
  return {
    answer: root.querySelector(".reply .prose").textContent,
    fits: bottom <= 600,
    faults: [...faults, ...(await laterFaults())],
  };
}
