// Code that most runs never need is imported at its first use, so that a page starts sooner.

import { messageOf, SeleError } from "./errors.ts";

/** Waits for an `import()`. If that fails, so does the run or the command, and trying again imports it again. */
export const loaded = <Module>(importing: Promise<Module>): Promise<Module> =>
  importing.catch((cause) => {
    const message = `A part of Sele did not load: ${messageOf(cause)}. Try again, or reload the page first.`;
    throw new SeleError("load_failed", message, { cause });
  });
