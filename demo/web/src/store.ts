import { storeFiles } from "sele";
import { indexedDbStore } from "sele/indexeddb";

/** Every thread's journal and files. They outlast the tab, and other tabs follow them live. */
export const store = indexedDbStore("sele-demo");

/** Agent options for a memory file that all threads share. */
export const longTermMemory = {
  mounts: { "/memories/": storeFiles(store, "memories") },
  memory: ["/memories/preferences.md"],
};
