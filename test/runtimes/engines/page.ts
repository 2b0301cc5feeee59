// What every engine runs, in a page and in a service worker. Export a function from `calls.ts` to make it callable.
import { takeCalls } from "../../support/take-calls.ts";
import * as calls from "./calls.ts";
import { approveInChat } from "./chat-page.ts";

takeCalls({ ...calls, approveInChat });
