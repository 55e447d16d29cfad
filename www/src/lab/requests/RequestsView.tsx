import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Report } from "../../generated/types.ts";
import { VariantPicker } from "../compare/VariantPicker.tsx";
import { type JsonObject, namesOf } from "../edit/json.ts";
import { pool } from "../engine.ts";
import { chosenScenario } from "../state/results.ts";
import { type Run, useTask } from "../state/task.ts";
import { Progress } from "../ui/Progress.tsx";
import { Playback } from "./Playback.tsx";
import { RequestStory } from "./RequestStory.tsx";
import { useRequestSelection } from "./selection.ts";

/** Over all clients: enough for a lively playback, and few enough to hand over without a stall. */
const TRACED_REQUESTS = 400;

function traced(scenario: JsonObject): Run<{ scenario: JsonObject; report: Report }> {
  const requests = Math.ceil(TRACED_REQUESTS / namesOf(scenario, "clients").length);
  const document: JsonObject = { ...scenario, trace: scenario.trace ?? { requests } };
  return async ({ signal, update }) => ({
    scenario,
    report: await pool.call("simulate", [document], { signal, onProgress: update, background: true }),
  });
}

function Trace({ report, scenario }: { report: Report; scenario: JsonObject }): JSX.Element {
  const selection = useRequestSelection(report);
  return (
    <>
      <Playback report={report} scenario={scenario} selection={selection} />
      <RequestStory report={report} scenario={scenario} selection={selection} />
    </>
  );
}

export function RequestsView(): JSX.Element {
  const scenario = chosenScenario.value;
  const task = useTask(useMemo(() => scenario && traced(scenario), [scenario]));
  return (
    <>
      <div class="wrap">
        <VariantPicker />
        <Progress task={task} doing="Tracing requests" />
      </div>
      {task.result && <Trace {...task.result} />}
    </>
  );
}
