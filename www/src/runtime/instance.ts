// This thread's one instance of the wasm.

import * as glue from "#glue";
import type { Bindings, Steps } from "../generated/types.ts";

type Callable = Record<string, (...inputs: unknown[]) => unknown>;

export interface Instance {
  call(name: string, inputs: unknown[]): unknown;
  isSteps(result: unknown): result is Steps<unknown>;
  memoryBytes(): number;
  /** A trap leaves the instance in no known state; this starts it afresh. */
  reset(): void;
}

export function createInstance(module: WebAssembly.Module): Instance {
  // The asynchronous way asks whether this is a `Response`, which makes Node load its HTTP client.
  const { memory } = glue.initSync({ module });
  return {
    call(name, inputs) {
      const binding = (glue as unknown as Callable)[name];
      if (!binding) throw new TypeError(`this build has no binding "${name}"`);
      return binding(...inputs);
    },
    isSteps: (result): result is Steps<unknown> => result instanceof glue.Task,
    memoryBytes: () => memory.buffer.byteLength,
    reset: glue.__wbg_reset_state,
  };
}

/** The bindings as plain functions, which stay usable after a trap. */
export function directBindings(instance: Instance): Bindings {
  const direct =
    (name: string) =>
    (...inputs: unknown[]): unknown => {
      try {
        return instance.call(name, inputs);
      } catch (error) {
        if (error instanceof WebAssembly.RuntimeError) instance.reset();
        throw error;
      }
    };
  return Object.fromEntries(Object.keys(glue).map((name) => [name, direct(name)])) as unknown as Bindings;
}
