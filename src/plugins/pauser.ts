// Long work on a page's own thread has to let the page handle its events.

const BUSY_MILLISECONDS = 50;

/** Gives a function to await between pieces of work. It waits a moment if they have gone on for a while. */
export function pauser(): () => Promise<void> | undefined {
  let pausedAt = Date.now();
  return () => {
    if (Date.now() - pausedAt <= BUSY_MILLISECONDS) return;
    return new Promise((resolve) => setTimeout(resolve)).then(() => {
      pausedAt = Date.now();
    });
  };
}
