// @vitest-environment happy-dom
import { createElement, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { useThread } from "sele/react";
import { expect, test, vi } from "vitest";
import { PLACES, setUp } from "./kit.ts";

test.each(PLACES)(
  "useThread on a %s thread uses the latest note and tools, until it unmounts",
  async (place) => {
    const thread = setUp(place).tab().thread("t");
    const [moves, seen] = [[], {}];
    function View({ selected }) {
      const move = ({ id }) => moves.push(`${id} ${selected}`) && "Moved.";
      Object.assign(seen, useThread(thread, { note: () => selected, tools: { move } }));
      return selected;
    }
    const container = document.createElement("div");
    const root = createRoot(container);
    async function select(selected) {
      root.render(createElement(StrictMode, null, createElement(View, { selected })));
      await vi.waitFor(
        () => expect([container.textContent, seen.state.status === "loading"]).toEqual([selected, false]),
        20_000,
      );
    }

    await select("one");
    expect((await seen.run("move a")).text).toBe("Moved.");
    await select("two");
    await seen.retry();
    await seen.replace(thread.state.messages[0].seq, "move b");
    await seen.run("Hi.", { note: "own" });
    expect(moves).toEqual(["a one", "a two", "b two"]);
    const notes = thread.state.events.flatMap((event) => (event.type === "run_start" ? event.note : []));
    expect(notes).toEqual(["one", "one", "two", "own"]);

    root.unmount();
    expect((await thread.run("move c")).status).toBe("paused");
  },
);
