import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Remedy, RemedyEffect } from "../../generated/types.ts";
import { study } from "../engine.ts";
import { Prose } from "../forms/Row.tsx";
import { useFollowUp } from "../state/follow-up.ts";
import { chosenRow, chosenScenario, shown } from "../state/results.ts";
import { Button } from "../ui/Button.tsx";
import { Progress } from "../ui/Progress.tsx";
import { useApplyVariant } from "./useApplyVariant.ts";
import { VariantPicker } from "./VariantPicker.tsx";

const EFFECTS: Record<RemedyEffect, [label: string, tone: string]> = {
  cures: ["cures it", "good"],
  helps: ["helps", "good"],
  trade_off: ["trade-off", "warn"],
  no_help: ["no help", ""],
  worse: ["worse", "bad"],
};

const Effect = ({ effect }: { effect: RemedyEffect }): JSX.Element => (
  <span class={`badge ${EFFECTS[effect][1]}`}>{EFFECTS[effect][0]}</span>
);

function AllRemedies({
  remedies,
  onApply,
}: {
  remedies: Remedy[];
  onApply: (remedy: Remedy) => void;
}): JSX.Element {
  return (
    <ul class="remedies" aria-label="Every change that was simulated">
      {remedies.map((remedy) => (
        <li key={remedy.name}>
          <Effect effect={remedy.effect} />
          <div>
            <p>{remedy.sentence}</p>
            <p class="hint">{remedy.price}</p>
          </div>
          <Button label={`Apply: ${remedy.name}`} onClick={() => onApply(remedy)}>
            Apply
          </Button>
        </li>
      ))}
    </ul>
  );
}

export function VerdictCard(): JSX.Element {
  const document = chosenScenario.value;
  const task = useFollowUp(useMemo(() => document && study({ study: "verdict", document }), [document]));
  const [isOpen, setOpen] = useState(false);
  const applyVariant = useApplyVariant();
  const applyRemedy = ({ name, set }: Remedy): void => {
    setOpen(false);
    applyVariant(name.charAt(0).toLowerCase() + name.slice(1), set);
  };
  // Advice for numbers that have since moved could be wrong, so it goes at once.
  const verdict = task.isStale ? undefined : task.result;
  const best = verdict?.remedies.slice(0, verdict.best_count) ?? [];
  return (
    <section class="card first verdict" aria-label="Verdict">
      <div class="verdict-head">
        <VariantPicker label="Verdict on" />
        {shown.value?.estimate && <span class="badge warn">estimate</span>}
      </div>
      <p class="lead" aria-live="polite">
        {verdict?.warning} {chosenRow.value?.sentence}
      </p>
      <div class="advice">
        <Progress task={task} doing="Simulating remedies" />
        {verdict && (
          <span class="hint">
            {best.length
              ? "Apply a remedy"
              : (verdict.findings[0] ?? "None of the changes tried improves on this.")}
          </span>
        )}
        {best.map((remedy) => (
          <button
            key={remedy.name}
            type="button"
            class="button plain chip"
            title={`${remedy.sentence} ${remedy.price}`}
            onClick={() => applyRemedy(remedy)}
          >
            {remedy.name} <Effect effect={remedy.effect} />
          </button>
        ))}
        {verdict && verdict.remedies.length + verdict.findings.length > 0 && (
          <button type="button" class="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            Results and drawbacks
          </button>
        )}
      </div>
      {verdict?.caveats.map((caveat) => (
        <p key={caveat} class="caveat">
          <Prose text={caveat} />
        </p>
      ))}
      {verdict && isOpen && (
        <>
          <p>{verdict.findings.join(" ")}</p>
          <AllRemedies remedies={verdict.remedies} onApply={applyRemedy} />
        </>
      )}
    </section>
  );
}
