import { h } from "preact";
import { BASE } from "../elements/styles/base.ts";
import { defineElement, elementClass } from "../elements/ui/element.ts";
import { InspectorView } from "./inspector.tsx";
import { INSPECTOR } from "./styles.ts";
import type { SeleInspector } from "./types.ts";

export function defineInspector(): void {
  defineElement("sele-inspector", () =>
    elementClass<SeleInspector>({
      css: BASE + INSPECTOR,
      properties: ["thread", "exported", "tabs", "tab"],
      view: (element) => h(InspectorView, { element }),
    }),
  );
}
