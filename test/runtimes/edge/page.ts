export { connect } from "sele/http";
export { indexedDbStore } from "sele/indexeddb";
export { storeChecks } from "sele/testing";
export { shopAgent } from "./agent.ts";
