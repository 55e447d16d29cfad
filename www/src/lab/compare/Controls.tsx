import type { JSX } from "preact";
import { setValue } from "../edit/actions.ts";
import { asObject, isWithin, showTyped } from "../edit/json.ts";
import { variantsOf } from "../edit/variants.ts";
import { engine } from "../engine.ts";
import { chosenIndex, chosenRow } from "../state/results.ts";
import { controlsError, sliders } from "../state/sliders.ts";
import { scenario } from "../state/work.ts";
import { Button } from "../ui/Button.tsx";
import { SliderInput } from "../ui/figures.tsx";

export function Controls(): JSX.Element {
  const changed = Object.keys(asObject(variantsOf(scenario.value)[chosenIndex.value]?.set));
  const overridden = sliders.value.filter((slider) => changed.some((path) => isWithin(slider.path, path)));
  return (
    <section class="card controls" aria-label="Controls">
      <div class="sliders">
        {sliders.value.map((slider) => (
          <SliderInput key={slider.path} slider={slider} onInput={(value) => setValue(slider.path, value)} />
        ))}
      </div>
      {controlsError.value && <p class="error">A path in controls is invalid. {controlsError.value}</p>}
      {overridden.length > 0 && (
        <p class="hint">
          "{chosenRow.value?.name}" sets its own{" "}
          {overridden.map(({ label }) => label.toLowerCase()).join(", ")}.
        </p>
      )}
      <div class="seed">
        Seed {showTyped(scenario.value.seed ?? 1)}
        <Button look="quiet" icon="shuffle" onClick={() => setValue("seed", engine.newSeed())}>
          New seed
        </Button>
      </div>
    </section>
  );
}
