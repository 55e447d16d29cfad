import { expect, test } from "vitest";
import { host } from "#host";
import { isCancelled } from "./errors.ts";
import { compile } from "./load.ts";
import { Pool } from "./pool.ts";
import type { Reply, StartThread, Thread } from "./protocol.ts";

const module = compile();
const small = { baseline_rps: 100 };
const long = { baseline_rps: 100_000, server_capacity_rps: 1e6 };

/** A pool of real workers, whose replies can be changed or dropped on the way. */
function watchedPool(change: (reply: Reply) => Reply | undefined = (reply) => reply, size = 1) {
  const threads: Thread[] = [];
  const start: StartThread = (hear) => {
    const thread = host.startWorker((reply) => {
      const changed = change(reply);
      if (changed) hear(changed);
    });
    threads.push(thread);
    return thread;
  };
  return { pool: new Pool(module, start, size), threads };
}

test("cancelling a run keeps its worker", async () => {
  const { pool, threads } = watchedPool();
  for (let move = 0; move < 3; move++) {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort() };
    expect(await pool.call("simulate", [long], options).catch(isCancelled)).toBe(true);
  }
  await pool.call("simulate", [small]);
  expect(threads).toHaveLength(1);
});

test("a call does not wait behind a slow one while another worker is free", async () => {
  const { pool } = watchedPool(undefined, 2);
  const controller = new AbortController();
  const slow = pool.call("simulate", [{ ...long, duration_s: 3000 }], { signal: controller.signal });
  const quick = Promise.all([1, 2, 3].map(() => pool.call("simulate", [small])));
  expect(await Promise.race([slow, quick])).toHaveLength(3);
  controller.abort();
});

test("a worker that dies is replaced, and its run is made again", async () => {
  const { pool, threads } = watchedPool();
  const report = await pool.call("simulate", [long], { onProgress: () => threads[0]?.end() });
  expect(report.requests).toBe(6_000_000);
  expect(threads).toHaveLength(2);
});

test("a run that kills two workers is given up, and the pool goes on", async () => {
  const { pool, threads } = watchedPool();
  const deadly = pool.call("simulate", [long], { onProgress: () => threads.at(-1)?.end() });
  await expect(deadly).rejects.toThrow("crashed");
  expect((await pool.call("simulate", [small])).requests).toBe(6000);
  expect(threads).toHaveLength(3);
});

test("a call that throws fails alone, and its worker is replaced", async () => {
  const { pool, threads } = watchedPool();
  const innocent = pool.call("simulate", [long], { background: true });
  await expect(pool.call("missing" as "presets", [])).rejects.toThrow("crashed");
  expect((await innocent).requests).toBe(6_000_000);
  expect(threads).toHaveLength(2);
});

test("a worker that has grown large is replaced after its call", async () => {
  const { pool, threads } = watchedPool((reply) =>
    "result" in reply ? { ...reply, memoryBytes: 2 ** 30 } : reply,
  );
  await pool.call("simulate", [small]);
  await pool.call("simulate", [small]);
  expect(threads).toHaveLength(2);
});

test("runs that take much memory go one at a time", async () => {
  const told: number[] = [];
  const { pool } = watchedPool((reply) => ("share" in reply ? { ...reply, memoryBytes: 2 ** 30 } : reply), 2);
  await Promise.all([0, 1].map((run) => pool.call("simulate", [long], { onProgress: () => told.push(run) })));
  expect(told.filter((run, index) => run !== told[index - 1])).toHaveLength(2);
});

test("a worker that does not answer a cancellation is replaced", async () => {
  const { pool, threads } = watchedPool((reply) =>
    threads.length > 1 || reply.kind === "ready" ? reply : undefined,
  );
  const controller = new AbortController();
  const stuck = pool.call("simulate", [small], { signal: controller.signal }).catch(isCancelled);
  controller.abort();
  expect((await pool.call("simulate", [small])).requests).toBe(6000);
  expect(await stuck).toBe(true);
});

test("where workers are blocked, calls run on this thread", async () => {
  const blocked: StartThread = (hear) => {
    queueMicrotask(() => hear({ kind: "crashed", message: "blocked" }));
    return { send() {}, end() {} };
  };
  const pool = new Pool(module, blocked, 4);
  const reports = await Promise.all([1, 2, 3, 4, 5].map(() => pool.call("simulate", [small])));
  expect(reports.map((report) => report.requests)).toEqual([6000, 6000, 6000, 6000, 6000]);
});
