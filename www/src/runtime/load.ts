import { host } from "#host";
import type { Bindings } from "../generated/types.ts";
import { createInstance, directBindings } from "./instance.ts";
import { Pool } from "./pool.ts";

export interface Runtime {
  /** Synchronous, on this thread: for light calls such as editing, validation and links. */
  engine: Bindings;
  /** In workers: for anything that simulates, or reads a large file. */
  pool: Pool;
}

/** More would gain little and cost memory. */
const MOST_WORKERS = 8;

let module: Promise<WebAssembly.Module> | undefined;
let runtime: Promise<Runtime> | undefined;

export function compile(): Promise<WebAssembly.Module> {
  module ??= host.compile().catch((error: unknown) => {
    module = runtime = undefined;
    throw error;
  });
  return module;
}

/**
 * The page's one runtime, loaded on first use; the first call's options hold. It rejects where
 * WebAssembly is not allowed, and the caller should then offer a link.
 */
export function loadRuntime({
  workers = Math.min(host.cores, MOST_WORKERS),
  warm = 0,
} = {}): Promise<Runtime> {
  runtime ??= start(workers, warm);
  return runtime;
}

async function start(workers: number, warm: number): Promise<Runtime> {
  const pool = new Pool(compile(), host.startWorker, workers);
  pool.warm(warm);
  return { engine: directBindings(createInstance(await compile())), pool };
}
