/** The page's handle on the Rust code. `main` loads it before anything is drawn. */

import type { Bindings, Problem, StudyRequest } from "../generated/types.ts";
import { loadRuntime, type Pool, problemsOf, type Runtime } from "../runtime/index.ts";
import type { AnswerTo } from "../runtime/options.ts";
import { runStudy } from "../runtime/study.ts";
import { asObject, isObject, type JsonObject } from "./edit/json.ts";
import { readShapes, type Shape } from "./forms/shape.ts";
import { once } from "./once.ts";
import type { Reporter } from "./state/task.ts";

/** One for each variant of a usual comparison. */
const FIRST_WORKERS = 4;

export let runtime: Runtime;
/** On this thread, for light calls only. */
export let engine: Bindings;
export let pool: Pool;

export async function loadEngine(): Promise<void> {
  runtime = await loadRuntime({ warm: FIRST_WORKERS });
  ({ engine, pool } = runtime);
}

export const presets = once(() => engine.presets().map(asObject));
export const profiles = once(() => engine.profiles());
export const firstPreset = (): JsonObject => asObject(engine.preset("Never recovers"));
const shapes = once(() => readShapes(asObject(engine.schema())));
export const shapeOf = (type: string): Shape => shapes()(type);

export const problemsIn = (scenario: JsonObject): Problem[] => engine.validate(scenario);

export const messageOf = (error: unknown): string =>
  problemsOf(error)
    .map(({ path, message }) => (path ? `${path}: ${message}` : message))
    .join("\n");

/** For what is shown only when it can be had; the scenario's own problems already say why not. */
export function unlessRefused<Value>(ask: () => Value): Value | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}

/** The forms and the diagram know only the full form. */
export const inFullForm = (scenario: JsonObject): JsonObject =>
  "baseline_rps" in scenario
    ? asObject(unlessRefused(() => engine.expanded(scenario)) ?? scenario)
    : scenario;

export const resolvedPolicy = (layer: JsonObject): JsonObject =>
  asObject(unlessRefused(() => engine.resolvedPolicy(layer)) ?? layer);

export function readScenarioText(text: string): JsonObject {
  const read = engine.readScenarioFile(new TextEncoder().encode(text));
  if (!isObject(read)) throw new Error("a scenario is an object with `clients` and `services`");
  return read;
}

/** A study as a task. It gives way to the comparison, so that sliders stay quick. */
export function study<Request extends StudyRequest>(
  request: Request,
  told: "progressive" | "at the end" = "at the end",
): (reporter: Reporter<AnswerTo<Request>>) => Promise<AnswerTo<Request>> {
  return ({ signal, update }) =>
    runStudy(runtime, request, {
      signal,
      background: true,
      onProgress: (share) => update(share),
      onUpdate: told === "progressive" ? (answer, share) => update(share, answer) : undefined,
    });
}
