import { useState } from "preact/hooks";
import { isCatchingUp, isCurrent, shown } from "./results.ts";
import { type Run, type Task, useTask } from "./task.ts";

/** Long enough to sit out the gaps in a slider's moves. */
const SETTLE_MS = 200;
/** After a comparison this slow, many more runs wait to be asked for. */
const HEAVY_MS = 4000;

/** Work that follows the comparison once the scenario holds still. */
export function useFollowUp<Result>(run: Run<Result> | undefined): Task<Result> {
  const [asked, ask] = useState<{ run?: Run<Result> }>({});
  const isOffered = (shown.value?.tookMs ?? 0) > HEAVY_MS && asked.run !== run;
  // It is about numbers that have since moved, and would take cores from the comparison.
  const isOutdated = isCatchingUp.value;
  const task = useTask(isOffered || isOutdated ? undefined : run, SETTLE_MS);
  const isStale = task.isStale || !isCurrent.value;
  if (run && isOffered) return { ...task, isStale, status: "offered", restart: () => ask({ run }) };
  return run && isOutdated ? { ...task, isStale, status: "running" } : { ...task, isStale };
}
