import "sele/elements";
import { render } from "preact";
import { App } from "./app.tsx";
import { ignoreDoubleClicks } from "./ui/once.ts";

ignoreDoubleClicks();
render(<App />, document.getElementById("app") as HTMLElement);
