// What every library is given. The models are scripted and instant, so only the library's own work is timed.

export const RESULT = "The quick brown fox jumps over the lazy dog. ".repeat(23).slice(0, 1024);

export const TOOL = {
  name: "lookup",
  description: "Look up a record.",
  schema: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
};

/** Deltas arrive one at a time, as they do from a socket. */
export async function* words(count) {
  for (let index = 0; index < count; index++) yield "word ";
}
