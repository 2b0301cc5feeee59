// Taking turns, and waiting.

export type Limiter = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs at most `max` pieces of work at once, starting them in the order given. */
export function limiter(max: number): Limiter {
  const waiting: (() => void)[] = [];
  let active = 0;
  return async (work) => {
    if (active < max) active++;
    else await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else active--;
    }
  };
}

/** For work that runs side by side: each outcome is held back until those of earlier work are out. */
export function keepOrder(): <T>(work: Promise<T>) => Promise<T> {
  const queue: { leave?: () => void }[] = [];
  return (work) =>
    new Promise((resolve) => {
      const place: (typeof queue)[number] = {};
      queue.push(place);
      const settled = () => {
        place.leave = () => resolve(work);
        while (queue[0]?.leave) queue.shift()?.leave?.();
      };
      work.then(settled, settled);
    });
}

export const ignore = (): void => {};

/** `setTimeout` fires at once when given more than this, which is 24.8 days. */
const MAX_TIMEOUT = 2 ** 31 - 1;

/** Calls `work` after any number of milliseconds. Returns the function that cancels this. */
export function later(delay: number, work: () => void): () => void {
  let timer: ReturnType<typeof setTimeout>;
  const wait = (left: number) => {
    timer = left > MAX_TIMEOUT ? setTimeout(wait, MAX_TIMEOUT, left - MAX_TIMEOUT) : setTimeout(work, left);
  };
  wait(delay);
  return () => clearTimeout(timer);
}

export const isPromise = <T>(value: T | Promise<T>): value is Promise<T> =>
  typeof (value as Promise<T> | undefined)?.then === "function";

/** As `then`, but at once if the value is no promise. Most hooks have nothing to wait for, and a step has many. */
export const andThen = <T, Next>(
  value: T | Promise<T>,
  next: (value: T) => Next | Promise<Next>,
): Next | Promise<Next> => (isPromise(value) ? Promise.resolve(value).then(next) : next(value));

/** For each signal, the waits that it cuts short. One listener serves them all, however many there are. */
const racers = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

function listenTo(signal: AbortSignal): Set<(reason: unknown) => void> {
  const waiting = new Set<(reason: unknown) => void>();
  racers.set(signal, waiting);
  signal.addEventListener("abort", () => {
    for (const reject of waiting) reject(signal.reason);
  });
  return waiting;
}

/** Waits for `work`, but rejects as soon as the signal fires. */
export function race<T>(work: T | Promise<T>, signal: AbortSignal): T | Promise<T> {
  if (!isPromise(work) && !signal.aborted) return work;
  const waiting = racers.get(signal) ?? listenTo(signal);
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    waiting.add(reject);
    Promise.resolve(work).then(
      (value) => {
        waiting.delete(reject);
        resolve(value);
      },
      (error) => {
        waiting.delete(reject);
        reject(error);
      },
    );
  });
}

/** Waits for `ms`, or until someone calls `sleeper.wake`. It rejects when the signal fires. */
export async function pause(ms: number, signal: AbortSignal, sleeper = { wake: ignore }): Promise<void> {
  let stop = ignore;
  const woken = new Promise<void>((resolve) => {
    sleeper.wake = resolve;
    stop = later(ms, resolve);
  });
  try {
    await race(woken, signal);
  } finally {
    stop();
  }
}
