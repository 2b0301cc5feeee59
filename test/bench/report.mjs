export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const figure = (value, unit) =>
  value === undefined ? "" : `${Number(value.toPrecision(3)).toLocaleString("en")} ${unit}`;

export function table(head, rows) {
  for (const cells of [head, head.map(() => "---"), ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}

/** The median time of `work`, in milliseconds. `prepare` is not timed. */
export async function time(work, { prepare = () => {}, rounds = 5 } = {}) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    const prepared = await prepare(round);
    const started = performance.now();
    await work(prepared);
    times.push(performance.now() - started);
  }
  return median(times);
}
