// One instance of QuickJS, with its own WebAssembly memory. A limit stops it by throwing through the WebAssembly
// stack, which no script can catch. That leaves the instance broken, so each script gets a new one.

import { QuickJSFFI } from "@jitl/quickjs-singlefile-browser-release-sync/ffi";
import {
  type EmscriptenModuleLoader,
  type QuickJSContext,
  type QuickJSEmscriptenModule,
  QuickJSWASMModule,
} from "quickjs-emscripten-core";
// See "imports" in package.json. The loader has the WebAssembly inside it, so there is no file to serve or to read.
// But workerd cannot compile bytes, so there the loader is bare, and the second import is a compiled module.
import loadEngine from "#sandbox/loader";
import imported from "#sandbox/quickjs.wasm";

const MB = 2 ** 20;
const PAGE = 2 ** 16;
const STACK_SIZE = 256 * 1024;
/** QuickJS counts down from this, in operations, to its next call of the interrupt handler. */
const ENGINE_INTERVAL = 10_000;
const INTERVAL = 100;
/** A regular expression has a countdown of its own, whose steps take about as long as this many operations. */
const REGEX_INTERVAL = 2000;

const compiled = imported instanceof WebAssembly.Module ? imported : undefined;

/** A Cloudflare isolate has 128 MB in all. */
export const DEFAULT_MEMORY = (compiled ? 80 : 256) * MB;

export interface Engine {
  vm: QuickJSContext;
  /** The last attempt to get more memory was refused. */
  readonly isFull: boolean;
}

/** `check` is called every so many operations, and after every host function. It throws to stop the script. */
export async function startEngine(maxMemory: number, check: (operations: number) => void): Promise<Engine> {
  // QuickJS's own memory limit does not hold in this build. The memory's maximum does.
  const memory = new WebAssembly.Memory({ initial: (16 * MB) / PAGE, maximum: Math.floor(maxMemory / PAGE) });
  let isFull = false;
  memory.grow = (pages) => {
    isFull = true;
    const before = WebAssembly.Memory.prototype.grow.call(memory, pages);
    isFull = false;
    return before;
  };

  const module = await (loadEngine as unknown as EmscriptenModuleLoader<QuickJSEmscriptenModule>)({
    wasmMemory: memory,
    instantiateWasm:
      compiled && ((imports, done) => void done(new WebAssembly.Instance(compiled, imports)) as never),
  });
  module.type = "sync";
  const runtime = new QuickJSWASMModule(module, new QuickJSFFI(module)).newRuntime();
  runtime.setMaxStackSize(STACK_SIZE);
  runtime.setInterruptHandler(() => false);
  const vm = runtime.newContext();

  // The library's own callbacks would turn a throw into an error that the script can swallow.
  const { callbacks } = module;
  const hurry = shortenInterval(memory, vm);
  module.callbacks = {
    ...callbacks,
    shouldInterrupt() {
      check(hurry());
      return 0;
    },
    callFunction(...args) {
      const result = callbacks.callFunction(...args);
      check(0);
      return result;
    },
  };
  return {
    vm,
    get isFull() {
      return isFull;
    },
  };
}

/**
 * One operation can be slow, such as a `split` of a large text, and 10,000 of those would outlast any time limit.
 * QuickJS has no setting for its countdown, so this finds it in the context's memory, just after it has been reset.
 * The function that it gives lowers the countdown, and tells how many operations have passed.
 */
function shortenInterval(memory: WebAssembly.Memory, vm: QuickJSContext): () => number {
  const address = (vm as unknown as { ctx: { value: number } }).ctx.value;
  let fields = new Int32Array();
  let countdown: number | undefined;
  return () => {
    // A view goes empty when the memory grows.
    if (!fields.length) fields = new Int32Array(memory.buffer, address, 256);
    countdown ??= fields.indexOf(ENGINE_INTERVAL);
    if (fields[countdown] !== ENGINE_INTERVAL) return REGEX_INTERVAL;
    fields[countdown] = INTERVAL;
    return INTERVAL;
  };
}
