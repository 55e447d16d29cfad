import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { cancelComparing, compareAgain, comparing, shown } from "../state/results.ts";
import { Progress } from "../ui/Progress.tsx";

const SLOW_MS = 500;

/** Floats over the page, and only once a run is slow enough to wait for, so that nothing shifts. */
export function RunStatus(): JSX.Element | null {
  const { status } = comparing.value;
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    if (status !== "running") return setSlow(status === "cancelled");
    const timer = setTimeout(setSlow, SLOW_MS, true);
    return () => clearTimeout(timer);
  }, [status]);
  if (status !== "cancelled" && !(status === "running" && isSlow)) return null;
  const task = { ...comparing.value, cancel: cancelComparing, restart: compareAgain };
  return (
    <div class="run-status">
      <Progress
        task={task}
        leaves={
          shown.value &&
          (shown.value.estimate
            ? "The figures are only the estimate."
            : "The figures are from before your last change.")
        }
        doing={shown.value?.estimate ? "Running the exact simulation" : "Simulating"}
      />
    </div>
  );
}
