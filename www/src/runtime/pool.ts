// Spreads calls over workers, and replaces one that crashes, hangs or has grown large.

import type { Bindings, Steps } from "../generated/types.ts";
import { Executor } from "./executor.ts";
import type { CallOptions } from "./options.ts";
import type { Ending, Reply, Start, StartThread, Thread } from "./protocol.ts";

type Finished<Result> = Result extends Steps<infer Value> ? Value : Result;
export type ResultOf<Name extends keyof Bindings> = Finished<ReturnType<Bindings[Name]>>;

/**
 * Only one worker at a time may pass this, since a run can take over a gigabyte and several would end the
 * tab. It is replaced afterwards, as wasm memory never shrinks.
 */
const LARGE_BYTES = 256 * 2 ** 20;
/** A cancelled call that is not made of steps can only be stopped with its worker. */
const CANCEL_GRACE_MS = 1000;

interface Call extends CallOptions {
  order: Start;
  resolve(result: unknown): void;
  reject(error: unknown): void;
  lostWorkers: number;
  /** The most told so far, which holds while the call is made again. */
  share: number;
  /** It has run long enough to tell its progress. */
  isSlow?: boolean;
  isLarge?: boolean;
}

interface Member {
  thread: Thread;
  calls: Set<Call>;
  isReady: boolean;
  isRetiring: boolean;
}

const hasLargeCall = (member: Member): boolean => [...member.calls].some((call) => call.isLarge);

export class Pool {
  private members: Member[] = [];
  private readonly waiting = { urgent: new Set<Call>(), background: new Set<Call>() };
  private lastId = 0;

  /** Without `startWorker`, or where workers are blocked, calls run on this thread in slices. */
  constructor(
    private readonly module: Promise<WebAssembly.Module>,
    private startWorker: StartThread | undefined,
    private readonly mostWorkers: number,
  ) {}

  get size(): number {
    return this.startWorker ? this.mostWorkers : 1;
  }

  /** Starts workers ahead of need, even before the wasm is compiled. */
  warm(count: number): void {
    while (this.members.length < Math.min(count, this.size)) this.hire();
  }

  /** Calls a binding in a worker, and steps it to its end. */
  call<Name extends keyof Bindings>(
    name: Name,
    inputs: Parameters<Bindings[Name]>,
    options: CallOptions = {},
  ): Promise<ResultOf<Name>> {
    const { signal, background = false } = options;
    let cancel = (): void => {};
    return new Promise<ResultOf<Name>>((resolve, reject) => {
      signal?.throwIfAborted();
      const order: Start = { kind: "start", id: ++this.lastId, name, inputs, background };
      const call: Call = { ...options, order, resolve, reject, lostWorkers: 0, share: 0 };
      cancel = () => this.cancel(call);
      signal?.addEventListener("abort", cancel);
      this.queueOf(call).add(call);
      this.dispatch();
    }).finally(() => signal?.removeEventListener("abort", cancel));
  }

  private queueOf(call: Call): Set<Call> {
    return call.background ? this.waiting.background : this.waiting.urgent;
  }

  private dispatch(): void {
    for (const queue of [this.waiting.urgent, this.waiting.background]) {
      for (const call of queue) {
        if (call.isLarge && this.members.some(hasLargeCall)) continue;
        const member = this.memberFor(call);
        if (!member) break;
        queue.delete(call);
        try {
          member.thread.send(call.order);
          member.calls.add(call);
        } catch (error) {
          call.reject(error);
        }
      }
    }
    for (const { thread, calls } of this.members) thread.setBusy?.(calls.size > 0);
  }

  private memberFor(call: Call): Member | undefined {
    const isAhead = (other: Call): boolean =>
      !other.signal?.aborted && (call.background || !other.background);
    const ahead = (member: Member): Call[] => [...member.calls].filter(isAhead);
    const members = this.members.filter((member) => !member.isRetiring);
    const free = members.find((member) => ahead(member).length === 0);
    if (free) return free;
    if (this.members.length < this.size) return this.hire();
    // A second call in hand saves the wait for this thread, which matters only after a quick one.
    return members.find((member) => {
      const [first, second] = ahead(member);
      return !second && !first?.isSlow;
    });
  }

  private hire(): Member {
    const hear = (reply: Reply): void => {
      if (!this.members.includes(member)) return;
      this.hear(member, reply);
      this.dispatch();
    };
    const thread = this.startWorker?.(hear) ?? new Executor(hear);
    const member: Member = { thread, calls: new Set(), isReady: false, isRetiring: false };
    this.members.push(member);
    this.module.then(
      (module) => thread.send({ kind: "load", module }),
      () => thread.end(),
    );
    return member;
  }

  private hear(member: Member, reply: Reply): void {
    const call = [...member.calls].find((call) => "id" in reply && call.order.id === reply.id);
    if (reply.kind === "ready") member.isReady = true;
    else if (reply.kind === "crashed") this.crashed(member, reply.message, call);
    else if (call && reply.kind === "progress") this.progressed(member, call, reply.share, reply.memoryBytes);
    else if (call && reply.kind !== "progress") this.ended(member, call, reply);
  }

  private progressed(member: Member, call: Call, share: number, memoryBytes: number): void {
    call.isSlow = true;
    call.isLarge ||= memoryBytes > LARGE_BYTES;
    this.takeBackCallsBehind(call, member);
    if (call.isLarge && this.members.some((other) => other !== member && hasLargeCall(other)))
      this.dismiss(member);
    else if (share >= call.share && !call.signal?.aborted) {
      call.share = share;
      call.onProgress?.(share);
    }
  }

  /** Another worker may be free sooner. */
  private takeBackCallsBehind(slow: Call, member: Member): void {
    for (const call of member.calls) {
      if (call.isSlow || call.signal?.aborted || call.order.background !== slow.order.background) continue;
      member.calls.delete(call);
      member.thread.send({ kind: "cancel", id: call.order.id });
      // A new id, or the reply to that could end it.
      call.order = { ...call.order, id: ++this.lastId };
      this.queueOf(call).add(call);
    }
  }

  private ended(member: Member, call: Call, reply: Ending): void {
    member.calls.delete(call);
    if (reply.kind === "done") call.resolve(reply.result);
    if (reply.kind === "refused") {
      const { message, problems } = reply;
      call.reject(Object.assign(new Error(message), { name: "ScenarioError", problems }));
    }
    member.isRetiring ||= reply.memoryBytes > LARGE_BYTES;
    if (member.isRetiring && member.calls.size === 0) this.dismiss(member);
  }

  private crashed(member: Member, message: string, culprit?: Call): void {
    // A worker that never shook hands was blocked, as by a content security policy.
    const wasBlocked = !member.isReady && !(member.thread instanceof Executor);
    if (wasBlocked) this.startWorker = undefined;
    for (const call of member.calls) {
      if (call === culprit || (!culprit && !wasBlocked && ++call.lostWorkers > 1)) {
        member.calls.delete(call);
        call.reject(new Error(`The simulator crashed and was restarted (${message}).`));
      }
    }
    this.dismiss(member);
  }

  /** Ends a worker; its calls start again on another. */
  private dismiss(member: Member): void {
    member.thread.end();
    this.members = this.members.filter((other) => other !== member);
    for (const call of member.calls) if (!call.signal?.aborted) this.queueOf(call).add(call);
    member.calls.clear();
  }

  private cancel(call: Call): void {
    call.reject(call.signal?.reason);
    this.queueOf(call).delete(call);
    const member = this.members.find((member) => member.calls.has(call));
    if (!member) return;
    const timer = setTimeout(() => {
      if (!member.calls.has(call)) return;
      this.dismiss(member);
      this.dispatch();
    }, CANCEL_GRACE_MS);
    timer.unref?.();
    // Later, so that every call that shares the signal has left the queue before the pool refills.
    queueMicrotask(() => member.thread.send({ kind: "cancel", id: call.order.id }));
  }
}
