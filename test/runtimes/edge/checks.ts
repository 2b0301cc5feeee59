import { storeChecks } from "../../../src/entries/testing.ts";

/** Runs the check that a request to `/check/<index>` names, and answers with what went wrong. */
export const runCheck = (request: Request, store) =>
  storeChecks()
    [request.url.split("/").at(-1)].run(store)
    .then(
      () => new Response("passed"),
      (error) => new Response(error.message),
    );
