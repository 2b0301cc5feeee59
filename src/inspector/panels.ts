// The tabs that load when one of them is first opened.

export { FileBrowser as Files } from "./files.tsx";
export { Journal } from "./journal.tsx";
export { Steps } from "./steps.tsx";
