import "sele/elements";
import { render } from "preact";
import { App } from "./app.tsx";
import { hearOtherTabs } from "./models/saved-settings.ts";
import { ignoreDoubleClicks } from "./ui/once.ts";

ignoreDoubleClicks();
hearOtherTabs();
render(<App />, document.getElementById("app") as HTMLElement);
