import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Candidate, Tuning } from "../../generated/types.ts";
import { VariantPicker } from "../compare/VariantPicker.tsx";
import { applyAsVariant } from "../edit/applying.ts";
import type { JsonObject } from "../edit/json.ts";
import { withValues } from "../edit/variants.ts";
import { study } from "../engine.ts";
import { Prose } from "../forms/Row.tsx";
import { useFollowUp } from "../state/follow-up.ts";
import { chosenScenario } from "../state/results.ts";
import { listCallers, TARGETS, tuneOptions } from "../state/tuning.ts";
import { hop, library, tunesServer } from "../state/view.ts";
import { Button } from "../ui/Button.tsx";
import { Picker } from "../ui/Choice.tsx";
import { Progress } from "../ui/Progress.tsx";
import { ConfigBox } from "./ConfigBox.tsx";
import { TradeOff } from "./TradeOff.tsx";
import { CandidateTable, StressTable } from "./TuneTables.tsx";

const LISTED = 8;

function Findings({ tuning, scenario }: { tuning: Tuning; scenario: JsonObject }): JSX.Element | null {
  const [picked, pick] = useState<Candidate>();
  const [best] = tuning.candidates;
  const chosen = picked ?? best;
  const tuned = useMemo(() => withValues(scenario, chosen?.set ?? {}), [scenario, chosen]);
  if (!chosen) return null;
  const finished = tuning.candidates.filter((candidate) => !candidate.stopped_early);
  const shortlist = new Set([
    ...tuning.candidates.slice(0, 1),
    ...finished.filter((candidate) => candidate.on_frontier),
    ...finished,
  ]);
  const elsewhere = Object.keys(chosen.set).filter((path) => !path.startsWith(tuning.layer));
  return (
    <>
      <section class="card stack" aria-label="Trade-off">
        <TradeOff
          candidates={tuning.candidates}
          named={[
            [chosen === best && tuning.recommended ? "recommended" : "chosen", chosen],
            ["as it is", tuning.current],
          ]}
          onPick={pick}
        />
        <CandidateTable
          listed={[...new Set([...[...shortlist].slice(0, LISTED), chosen])]}
          chosen={chosen}
          onPick={pick}
        />
      </section>
      <section class="card stack" aria-labelledby="candidate-title">
        <div class="card-head">
          <h2 id="candidate-title">{chosen.description}</h2>
          <Button look="primary" onClick={() => applyAsVariant("tuned", chosen.set)}>
            Add to the comparison
          </Button>
        </div>
        <StressTable
          stresses={tuning.stresses.map(({ name }) => name)}
          current={tuning.current}
          chosen={chosen}
        />
        <ConfigBox scenario={tuned} tunedLayer={tuning.layer} />
        {elsewhere.length > 0 && (
          <p class="caveat">
            It also needs{" "}
            {elsewhere.map((path) => `${path} = ${JSON.stringify(chosen.set[path])}`).join("; ")}.
          </p>
        )}
      </section>
    </>
  );
}

export function TuneView(): JSX.Element {
  const [document, options] = [chosenScenario.value ?? {}, tuneOptions.value];
  const task = useFollowUp(useMemo(() => study({ study: "tune", document, options }), [document, options]));
  const tuning = task.isStale ? undefined : task.result;
  const [advice, ...reasons] = tuning?.sentence.split(/(?<=\.) (?=[A-Z])/) ?? [];
  const callers = listCallers(document);
  return (
    <>
      <section class="card stack" aria-label="Recommendation">
        <div class="wrap">
          <VariantPicker />
          {callers.length > 1 && (
            <Picker
              label="Hop"
              value={options.caller ?? ""}
              options={[["", "the main client"], ...callers]}
              onChange={(caller) => {
                hop.value = caller || undefined;
              }}
            />
          )}
          <Picker
            label="Keep to"
            value={options.library ?? ""}
            options={[["", "any setting"], ...Object.entries(TARGETS)]}
            onChange={(next) => {
              library.value = next;
            }}
          />
          <label class="check">
            <input
              type="checkbox"
              checked={options.server === true}
              onChange={(event) => {
                tunesServer.value = event.currentTarget.checked;
              }}
            />
            Try server settings too
          </label>
        </div>
        <Progress task={task} doing="Trying policies against each stress" />
        {advice && <p class="lead">{advice}</p>}
        {reasons.length > 0 && <p>{reasons.join(" ")}</p>}
        {tuning && (
          <p class="hint">
            <Prose text={tuning.notes.join(" ")} />
          </p>
        )}
      </section>
      {tuning && <Findings tuning={tuning} scenario={document} />}
    </>
  );
}
