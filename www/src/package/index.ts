// The npm package. Everything is asynchronous, since the wasm is compiled on first use.

import { host } from "#host";
import type { Bindings, Problem, Report, ScenarioDocument, StudyRequest } from "../generated/types.ts";
import { compile, loadRuntime } from "../runtime/load.ts";
import type { AnswerTo, CallOptions, StudyOptions } from "../runtime/options.ts";
import { Pool } from "../runtime/pool.ts";
import { runStudy } from "../runtime/study.ts";

export type * from "../generated/types.ts";
export { isCancelled, isScenarioError, type ScenarioError } from "../runtime/errors.ts";
export type { AnswerTo, CallOptions, StudyOptions };

let thisThread: Pool | undefined;

/** Callers may change their object as soon as a call returns, as in a loop over seeds. */
function snapshot<Data>(data: Data): Data {
  try {
    return structuredClone(data);
  } catch {
    // The engine names the part that is not data.
    return data;
  }
}

/** Runs a full or short-form scenario. Bad input rejects with a {@link ScenarioError}. */
export async function simulate(scenario: ScenarioDocument, options?: CallOptions): Promise<Report> {
  const input = snapshot(scenario);
  const { pool } = await loadRuntime();

  // With no page to keep smooth, slices on this thread save starting a worker and copying the report.
  thisThread ??= new Pool(compile(), undefined, 1);
  return (host.hasPage ? pool : thisThread).call("simulate", [input], options);
}

/** Runs a comparison, a verdict, a map, the tuner or any other study, on every core. */
export async function study<Request extends StudyRequest>(
  request: Request,
  options?: StudyOptions<AnswerTo<Request>>,
): Promise<AnswerTo<Request>> {
  const input = snapshot(request);
  return runStudy(await loadRuntime(), input, options);
}

/** Everything that stops a scenario from running; empty if nothing does. */
export async function validate(scenario: unknown): Promise<Problem[]> {
  const input = snapshot(scenario);
  return (await loadEngine()).validate(input);
}

/** A ready-made scenario, by its name in any case. */
export async function preset(name: string): Promise<ScenarioDocument> {
  return (await loadEngine()).preset(name);
}

/** The synchronous functions: editing by path, profiles, the schema, links, importers and exporters. */
export async function loadEngine(): Promise<Bindings> {
  return (await loadRuntime()).engine;
}
