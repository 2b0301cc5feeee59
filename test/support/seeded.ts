/** Draws whole numbers below a bound. One seed always gives the same numbers. */
export function seeded(seed) {
  let state = seed * 2654435761;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % below;
  };
}
