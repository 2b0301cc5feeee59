// What makes a Preact view a custom element.

import { type ComponentChild, render } from "preact";
import { demand } from "../../kernel/base/checks.ts";
import type { Thread } from "../../kernel/contracts/thread.ts";
import { keepFocus } from "./focus.ts";

interface Definition<Element> {
  css: string;
  /** Setting one draws the element again. */
  properties: (keyof Element & string)[];
  /** Boolean attributes, each with a property of the same name. */
  flags?: (keyof Element & string)[];
  view(element: Element): ComponentChild;
}

/** Registers an element. It does nothing on a server, or if the name is taken, as after a hot reload. */
export function defineElement(name: string, makeClass: () => CustomElementConstructor): void {
  if (globalThis.customElements && !customElements.get(name)) customElements.define(name, makeClass());
}

export function elementClass<Element extends HTMLElement>({
  css,
  properties,
  flags = [],
  view,
}: Definition<Element>): new () => Element & { redraw(): void } {
  // A Content Security Policy refuses a style tag, but not a constructed sheet.
  let sheet: CSSStyleSheet | undefined;

  class Defined extends HTMLElement {
    static observedAttributes = [...flags, "lang"];
    readonly #root = this.attachShadow({ mode: "open" });
    readonly #values = new Map<string, unknown>();
    #scheduled = false;

    constructor() {
      super();
      if (!sheet) {
        sheet = new CSSStyleSheet();
        sheet.replaceSync(css);
      }
      this.#root.adoptedStyleSheets = [sheet];
      this.#root.addEventListener("click", ignoreSecondClick, { capture: true });
      keepFocus(this.#root);
      // What a page set before this module had loaded would hide the accessors.
      for (const [key, value] of Object.entries(this)) {
        if (!(key in new.target.prototype)) continue;
        Reflect.deleteProperty(this, key);
        Reflect.set(this, key, value);
      }
    }

    static {
      const define = (key: string, accessors: PropertyDescriptor & ThisType<Defined>) =>
        Object.defineProperty(Defined.prototype, key, accessors);
      for (const key of properties) {
        define(key, {
          get() {
            return this.#values.get(key);
          },
          set(value) {
            if (key === "thread" && value) checkThread(this.localName, value);
            this.#values.set(key, value ?? undefined);
            this.redraw();
          },
        });
      }
      for (const key of flags) {
        define(key, {
          get() {
            return this.hasAttribute(key);
          },
          // A framework gives a bare attribute as an empty string.
          set(value) {
            this.toggleAttribute(key, value === "" || Boolean(value));
          },
        });
      }
    }

    connectedCallback() {
      this.redraw();
    }
    disconnectedCallback() {
      this.redraw();
    }
    attributeChangedCallback() {
      this.redraw();
    }

    /** It waits a microtask, so that several changes are drawn once, and a move in the page loses nothing. */
    redraw() {
      if (this.#scheduled) return;
      this.#scheduled = true;
      queueMicrotask(() => {
        this.#scheduled = false;
        render(this.isConnected ? view(this as unknown as Element) : null, this.#root);
      });
    }
  }
  return Defined as never;
}

function checkThread(element: string, thread: Partial<Thread>): void {
  demand(
    typeof thread.subscribe === "function",
    `The thread of <${element}> must be what agent.thread(id) gives.`,
  );
}

/** The second half of a double click would repeat the action, or land on whichever button has taken its place. */
function ignoreSecondClick(event: Event): void {
  const target = event.target as HTMLElement;
  const isOurs = target.getRootNode() === event.currentTarget;
  if ((event as MouseEvent).detail < 2 || !isOurs || !target.closest("button:not([aria-expanded])")) return;
  event.preventDefault();
  event.stopPropagation();
}
