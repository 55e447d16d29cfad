// Runs calls in short slices, so that its thread hears of a cancellation or more urgent work between them.

import type { Steps } from "../generated/types.ts";
import { isScenarioError } from "./errors.ts";
import { createInstance, type Instance } from "./instance.ts";
import type { Order, Reply, Start, Thread } from "./protocol.ts";
import { turnTaker } from "./turns.ts";

const SLICE_MS = 6;
/** About a millisecond. Short steps also let V8 swap in optimised code, which it does only between calls. */
const STEP_EVENTS = 10_000;
const PROGRESS_EVERY_MS = 50;

interface Running extends Start {
  steps?: Steps<unknown>;
  reportedAtMs: number;
}

export class Executor implements Thread {
  private instance?: Instance;
  private running: Running[] = [];
  private isScheduled = false;
  private readonly later = turnTaker();

  constructor(private readonly reply: (reply: Reply) => void) {}

  send(order: Order): void {
    if (order.kind === "load") this.load(order.module);
    else if (order.kind === "cancel") this.cancel(order.id);
    else this.running.push({ ...order, reportedAtMs: performance.now() });
    this.schedule();
  }

  end(): void {
    this.running = [];
  }

  private load(module: WebAssembly.Module): void {
    try {
      this.instance = createInstance(module);
    } catch (error) {
      this.reply({ kind: "crashed", message: String(error) });
      return;
    }
    this.reply({ kind: "ready" });
  }

  private schedule(): void {
    if (this.isScheduled || !this.instance || this.running.length === 0) return;
    this.isScheduled = true;
    this.later(() => this.slice());
  }

  private cancel(id: number): void {
    const call = this.running.find((call) => call.id === id);
    if (call) this.reply({ kind: "cancelled", ...this.remove(call) });
  }

  private remove(call: Running): { id: number; memoryBytes: number } {
    call.steps?.free();
    this.running = this.running.filter((other) => other !== call);
    return { id: call.id, memoryBytes: this.instance?.memoryBytes() ?? 0 };
  }

  private slice(): void {
    this.isScheduled = false;
    const call = this.running.find((call) => !call.background) ?? this.running[0];
    if (!call || !this.instance) return;
    try {
      this.work(call, this.instance);
    } catch (error) {
      if (isScenarioError(error)) {
        this.reply({
          kind: "refused",
          problems: error.problems,
          message: error.message,
          ...this.remove(call),
        });
      } else {
        this.end();
        this.instance.reset();
        this.reply({ kind: "crashed", id: call.id, message: String(error) });
      }
    }
    this.schedule();
  }

  private work(call: Running, instance: Instance): void {
    const endMs = performance.now() + SLICE_MS;
    if (!call.steps) {
      const result = instance.call(call.name, call.inputs);
      if (!instance.isSteps(result)) {
        this.reply({ kind: "done", result, ...this.remove(call) });
        return;
      }
      call.steps = result;
    }
    const { steps } = call;
    while (!steps.advance(STEP_EVENTS)) {
      const nowMs = performance.now();
      if (nowMs < endMs) continue;
      if (nowMs - call.reportedAtMs >= PROGRESS_EVERY_MS) {
        call.reportedAtMs = nowMs;
        this.reply({
          kind: "progress",
          id: call.id,
          share: steps.progress(),
          memoryBytes: instance.memoryBytes(),
        });
      }
      return;
    }
    // Finishing frees it, even when it fails.
    call.steps = undefined;
    this.reply({ kind: "done", result: steps.finish(), ...this.remove(call) });
  }
}
