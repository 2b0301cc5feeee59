// Tells Preact's JSX about Sele's two elements.
import type { HTMLAttributes } from "preact";
import type { SeleChat } from "sele/elements";
import type { SeleInspector } from "sele/inspector";

type Props<Element extends HTMLElement> = HTMLAttributes<Element> & Partial<Omit<Element, keyof HTMLElement>>;

declare module "preact" {
  namespace JSX {
    interface IntrinsicElements {
      "sele-chat": Props<SeleChat>;
      "sele-inspector": Props<SeleInspector> & {
        ontabchange?(event: { currentTarget: SeleInspector }): void;
      };
    }
  }
}
