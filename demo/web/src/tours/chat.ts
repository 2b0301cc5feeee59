// The agent of a thread of the visitor's own.
import { askUser } from "sele";
import { longTermMemory } from "../store.ts";
import { deskTools, listProducts, onlyBuiltins } from "./shop.ts";
import type { Options } from "./tour.ts";

const ASSISTANT = "You are a helpful assistant at a climbing shop.";

export const chatOptions: Options = {
  system: ASSISTANT,
  tools: [...deskTools, listProducts, askUser],
  // Without a rule of its own, write_file would be held by the one on edit_file.
  interruptOn: { change_order: true, write_file: false, edit_file: true, delete_file: true },
  ...longTermMemory,
};

/** A model in the tab reads slowly, so it gets fewer tools. */
export const smallChatOptions: Options = {
  system: ASSISTANT,
  builtins: onlyBuiltins("ls", "read_file", "write_file"),
};
