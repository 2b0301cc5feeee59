/**
 * Keeps in `lost` the errors of the promises that failed with nothing to catch them, since QuickJS drops those.
 * `watch` must be shown each promise that is made without `then` or a method of `Promise`.
 */
export const PROMISES = `() => {
  const { prototype } = Promise;
  const { then } = prototype;
  const lost = new Map();
  const handled = new WeakSet();

  // Both await and then ask a promise for its constructor, and await does nothing else that could be seen.
  Object.defineProperty(prototype, "constructor", {
    get() {
      handled.add(this);
      lost.delete(this);
      return Promise;
    },
  });

  function watch(promise) {
    if (!(promise instanceof Promise)) return promise;
    then.call(promise, undefined, (error) => handled.has(promise) || lost.set(promise, error));
    handled.delete(promise);
    return promise;
  }

  prototype.then = function (onValue, onError) {
    return watch(then.call(this, onValue, onError));
  };
  for (const name of ["all", "any", "race", "reject", "try"]) {
    const make = Promise[name];
    Promise[name] = function (...args) {
      return watch(make.apply(this, args));
    };
  }
  return { watch, lost };
}`;
