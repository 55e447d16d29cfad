import { element } from "./dom.ts";
import { exactFigure } from "./numbers.ts";
import { guardRangeTouch } from "./range-touch.ts";

export interface SliderState {
  label: string;
  /** Null means unlimited or not set. */
  value: number | null;
  min: number;
  max: number;
  step: number;
  unit: string;
}

function withUnit(value: number, unit: string): string {
  if (unit === "ms" && value >= 1000) return withUnit(value / 1000, "s");
  return exactFigure(value) + (unit === "s" || unit === "ms" ? ` ${unit}` : unit);
}

/** A labelled range input that shows its value. */
export class Slider {
  readonly element: HTMLElement;
  readonly #label = element("span", { class: "rsl-slider-label" });
  readonly #value = element("span", { class: "rsl-slider-value", "aria-hidden": "true" });
  readonly #input = element("input", { type: "range" });
  #unit = "";

  /** `onInput` runs at every move, and `onCommit` when the handle is let go. */
  constructor(onInput: (value: number) => void, onCommit?: (value: number) => void) {
    this.element = element("label", { class: "rsl-slider" }, this.#label, this.#value, this.#input);
    guardRangeTouch(this.#input);
    this.#input.addEventListener("input", () => {
      this.#show(this.#input.valueAsNumber);
      onInput(this.#input.valueAsNumber);
    });
    this.#input.addEventListener("change", () => onCommit?.(this.#input.valueAsNumber));
  }

  /** A value off the steps or outside the range is shown as it is, and stays so until the handle moves. */
  update({ label, value, min, max, step, unit }: SliderState): void {
    this.#label.textContent = label;
    this.#unit = unit;
    Object.assign(this.#input, { min: Math.min(min, value ?? min), max: Math.max(max, value ?? max), step });
    this.#input.valueAsNumber = value ?? max;
    this.#show(value);
  }

  #show(value: number | null): void {
    const text = value === null ? "not set" : withUnit(value, this.#unit);
    const [min, max] = [Number(this.#input.min), Number(this.#input.max)];
    this.#value.textContent = text;
    this.#input.setAttribute("aria-valuetext", text);
    this.#input.style.setProperty("--rsl-filled", `${(100 * ((value ?? max) - min)) / (max - min || 1)}%`);
  }
}
