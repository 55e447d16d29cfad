/** The comparison of the scenario in hand. The last good one stays up until another replaces it. */

import { batch, computed, effect, signal } from "@preact/signals";
import type { Comparison } from "../../generated/types.ts";
import { isCancelled, Latest, problemsOf } from "../../runtime/index.ts";
import { runStudy } from "../../runtime/study.ts";
import type { JsonObject } from "../edit/json.ts";
import { variantsOf, withListedVariants, withVariant } from "../edit/variants.ts";
import { runtime } from "../engine.ts";
import type { Task } from "./task.ts";
import { readingProblems, refusal } from "./validity.ts";
import { chartKind, variantIndex } from "./view.ts";
import { opening, scenario } from "./work.ts";

export interface Shown {
  scenario: JsonObject;
  opening: number;
  comparison: Comparison;
  /** Says how it was estimated, while the exact result is still to come. */
  estimate?: string;
  /** What one run of every variant took. It decides what more can be run unasked. */
  tookMs: number;
}

/** A run younger than this may finish first, or a dragged slider would show nothing until it stopped. */
const GRACE_MS = 150;

export const shown = signal<Shown | undefined>(undefined);
export const comparing = signal<Pick<Task<Comparison>, "status" | "share">>({ status: "running", share: 0 });

export const whyNoEstimate = signal("");

/** The scenario of the exact result on show, which the slower answers follow. */
export const settled = computed(() => (shown.value?.estimate ? undefined : shown.value?.scenario));
export const isCurrent = computed(() => settled.value === scenario.value);

export const isCatchingUp = computed(() => !isCurrent.value && comparing.value.status === "running");

export const chosenIndex = computed(() =>
  Math.min(variantIndex.value, (shown.value?.comparison.rows.length ?? 1) - 1),
);
export const chosenRow = computed(() => shown.value?.comparison.rows[chosenIndex.value]);

/** The chosen variant as a scenario of its own. */
export const chosenScenario = computed(
  () => settled.value && withVariant(settled.value, variantsOf(settled.value)[chosenIndex.value] ?? {}),
);

const latest = new Latest();
let startedMs: number | undefined;
let queued: ReturnType<typeof setTimeout> | undefined;

async function compare(): Promise<void> {
  clearTimeout(queued);
  queued = undefined;
  const signal = latest.next();
  const asked = { scenario: scenario.peek(), opening: opening.peek() };
  const [document, charts] = [withListedVariants(asked.scenario), [chartKind.peek()]];
  const fromMs = performance.now();
  startedMs = fromMs;
  const onProgress = (share: number): void => {
    if (share - comparing.value.share >= 0.01 && performance.now() - fromMs > GRACE_MS)
      comparing.value = { status: "running", share };
  };
  comparing.value = { status: "running", share: 0 };
  try {
    // It answers at once, with nothing, unless the run is very large.
    const quick = await runStudy(runtime, { study: "estimate", document, charts }, { signal });
    if (quick.comparison)
      shown.value = { ...asked, comparison: quick.comparison, estimate: quick.label, tookMs: 0 };
    else whyNoEstimate.value = quick.label;
    const comparison = await runStudy(
      runtime,
      { study: "compare", document, charts },
      { signal, onProgress },
    );
    batch(() => {
      shown.value = { ...asked, comparison, tookMs: performance.now() - fromMs };
      comparing.value = { status: "done", share: 1 };
    });
  } catch (error) {
    if (isCancelled(error)) return;
    refusal.value = { scenario: asked.scenario, problems: problemsOf(error) };
    comparing.value = { status: "idle", share: 0 };
  }
  startedMs = undefined;
  if (queued) void compare();
}

function stop(status: "idle" | "cancelled"): void {
  clearTimeout(queued);
  queued = startedMs = undefined;
  latest.cancel();
  comparing.value = { status, share: 0 };
}

export const cancelComparing = (): void => stop("cancelled");
export const compareAgain = (): void => void compare();

export function keepComparing(): void {
  let lastOpening = 0;
  effect(() => {
    void [scenario.value, chartKind.value];
    if (lastOpening !== opening.value) {
      // Another scenario's figures must not stand under this one's name.
      stop("idle");
      shown.value = undefined;
      whyNoEstimate.value = "";
      lastOpening = opening.value;
    }
    const graceMs = startedMs === undefined ? 0 : startedMs + GRACE_MS - performance.now();
    if (readingProblems.value.length > 0) stop("idle");
    else if (graceMs > 0) queued ??= setTimeout(compare, graceMs);
    else queueMicrotask(compare);
  });
}
