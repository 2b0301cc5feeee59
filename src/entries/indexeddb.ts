export { indexedDbStore } from "../stores/indexeddb.ts";
