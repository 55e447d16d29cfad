import { computed } from "@preact/signals";
import type { Slider } from "../../generated/types.ts";
import { asNumber } from "../edit/json.ts";
import { engine, messageOf, problemsIn } from "../engine.ts";
import { opening, scenario } from "./work.ts";

let last = { basis: "", sliders: [] as Slider[] };

const result = computed((): { sliders?: Slider[]; error?: string } => {
  try {
    return { sliders: engine.figureSliders(scenario.value, []) };
  } catch (error) {
    return problemsIn(scenario.value).length > 0 ? {} : { error: messageOf(error) };
  }
});

/** The error in the `controls` of an otherwise valid scenario, which still runs. */
export const controlsError = computed(() => result.value.error);

/** A range made from the value would run away from the thumb, so each keeps its first for as long as the value fits. */
export const sliders = computed((): Slider[] => {
  const basis = JSON.stringify([opening.value, scenario.value.controls]);
  const earlier = basis === last.basis ? last.sliders : [];
  // While the scenario is wrong the sliders stay, since one of them may be the way back.
  const described =
    result.value.sliders ??
    earlier.map((slider) => ({
      ...slider,
      value: asNumber(engine.getValue(scenario.value, slider.path)) ?? null,
    }));
  const steady = described.map((slider) => {
    const kept = earlier.find(({ path }) => path === slider.path);
    const fits = kept && (slider.value === null || (slider.value >= kept.min && slider.value <= kept.max));
    return fits ? { ...kept, value: slider.value } : slider;
  });
  last = { basis, sliders: steady };
  return steady;
});
