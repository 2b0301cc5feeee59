// The page that `sele inspect` serves: an export's conversation, beside the inspector. The build bundles it.

import "../entries/elements.ts";
import "../entries/inspector.ts";
import { openExport } from "./open-export.ts";

const chat = document.querySelector("sele-chat") as HTMLElementTagNameMap["sele-chat"];
const inspector = document.querySelector("sele-inspector") as HTMLElementTagNameMap["sele-inspector"];

function show(file: File): void {
  document.title = `${file.name} · Sele`;
  inspector.exported = file;
  // The inspector says what is wrong with a file.
  openExport(file).then(
    ({ thread }) => (chat.thread = thread),
    () => (chat.thread = undefined),
  );
}

inspector.addEventListener("open", () => show(inspector.exported as File));
const response = await fetch("thread.json");
show(new File([await response.blob()], decodeURIComponent(response.headers.get("file-name") ?? "")));
