import type { Comparison, FigureSettings, ScenarioDocument } from "../generated/types.ts";
import { isCancelled } from "../runtime/errors.ts";
import { Latest } from "../runtime/latest.ts";
import type { Runtime } from "../runtime/load.ts";
import { ChartGroup } from "./chart-group.ts";
import { element } from "./dom.ts";
import { Slider } from "./slider.ts";
import { SmallMultiples } from "./small-multiples.ts";
import { ComparisonTable } from "./table.ts";

export interface Figure {
  scenario: ScenarioDocument;
  settings: FigureSettings;
  /** Something that the reader must be told, such as that the link is from another model version. */
  notice?: string | null;
}

export interface FigureResult extends Comparison {
  /** As it was run, sliders included. */
  scenario: ScenarioDocument;
}

/** A run that ends within this is drawn though the slider has moved on, so that a drag shows something. */
const PATIENCE_MS = 200;

/**
 * A whole figure: sliders, charts, table and a link to the lab. It is laid out at once, at its final
 * height, and runs only while it is active. It needs `figureRoom` around it.
 */
export class FigureView {
  readonly element: HTMLElement;
  onResult?: (result: FigureResult) => void;
  /** Runs when a slider moves or is reset. */
  onSliderChange?: () => void;
  /** The value of each slider that has been moved, by path. */
  readonly sliderValues = new Map<string, number>();
  readonly #runtime: Runtime;
  readonly #figure: Figure;
  readonly #labUrl: string;
  readonly #multiples: SmallMultiples[];
  readonly #table = new ComparisonTable();
  readonly #latest = new Latest();
  readonly #status = element("span", { class: "rsl-unseen", role: "status" });
  readonly #problem = element("p", { class: "problem", role: "alert" });
  readonly #progress = element("div", { class: "progress" });
  readonly #reset = element("button", { type: "button", hidden: "" }, "Reset");
  readonly #link = element("a", { target: "_blank", rel: "noopener" }, "Open in the lab");
  #scenario: ScenarioDocument;
  #shown?: ScenarioDocument;
  #running?: { scenario: ScenarioDocument; sinceMs: number };
  #isActive = false;
  #timer?: ReturnType<typeof setTimeout>;

  /** Throws if the scenario or the settings are wrong. `initialValues` moves the sliders at those paths. */
  constructor(runtime: Runtime, figure: Figure, labUrl: string, initialValues?: ReadonlyMap<string, number>) {
    const { scenario, settings, notice } = figure;
    this.#runtime = runtime;
    this.#figure = figure;
    this.#labUrl = labUrl;
    this.#scenario = scenario;
    const { title, caption, variants, charts } = runtime.engine.outlineFigure(scenario, settings);
    const group = new ChartGroup();
    this.#multiples = charts.map((choice) => new SmallMultiples(choice, variants, group));
    const outcome = { text: "", tone: "plain" } as const;
    this.#table.update({ columns: [], rows: variants.map((name) => ({ name, outcome, cells: [] })) });
    const credit = element("span", {}, "Simulated by Retry Storm Lab");
    this.element = element(
      "figure",
      { class: `figure rsl-tokens ${settings.theme ?? "auto"}` },
      this.#progress,
      element(
        "figcaption",
        {},
        title && element("div", { class: "title" }, title),
        caption && element("p", {}, caption),
        notice && element("p", { class: "rsl-unsure" }, notice),
      ),
      this.#sliders(initialValues),
      this.#problem,
      ...this.#multiples.map((multiples) => multiples.element),
      settings.table !== false && this.#table.element,
      element("div", { class: "foot" }, credit, this.#reset, this.#link),
      this.#status,
    );
    this.#pointLink();
  }

  /** The figure's scenario with `sliderValues` applied. */
  get scenario(): ScenarioDocument {
    return this.#scenario;
  }

  /** A figure out of sight gives up the worker, which others on the page share. */
  setActive(isActive: boolean): void {
    this.#isActive = isActive;
    if (isActive) this.#refresh();
    else this.#latest.cancel();
  }

  destroy(): void {
    this.setActive(false);
    for (const multiples of this.#multiples) multiples.destroy();
    this.element.remove();
  }

  #sliders(initialValues?: ReadonlyMap<string, number>): HTMLElement {
    const { engine } = this.#runtime;
    const { scenario, settings } = this.#figure;
    const states =
      settings.controls?.length === 0 ? [] : engine.figureSliders(scenario, settings.controls ?? []);
    const sliders = states.map((state) => {
      const applyValue = (value: number): void => {
        this.sliderValues.set(state.path, value);
        this.#change(engine.setValue(this.#scenario, state.path, value));
      };
      const slider = new Slider(applyValue);
      const initialValue = initialValues?.get(state.path);
      slider.update({ ...state, value: initialValue ?? state.value });
      if (initialValue !== undefined) applyValue(initialValue);
      this.#reset.addEventListener("click", () => slider.update(state));
      return slider.element;
    });
    this.#reset.addEventListener("click", () => {
      this.#link.focus();
      this.sliderValues.clear();
      this.#change(scenario);
    });
    return element("div", { class: sliders.length > 4 ? "sliders many" : "sliders" }, ...sliders);
  }

  #change(scenario: ScenarioDocument): void {
    this.#scenario = scenario;
    this.#reset.hidden = scenario === this.#figure.scenario;
    this.#pointLink();
    this.#refresh();
    this.onSliderChange?.();
  }

  #pointLink(): void {
    try {
      this.#link.href = `${this.#labUrl}#${this.#runtime.engine.encodeLink(this.#scenario, this.#figure.settings)}`;
    } catch {
      // Too large for a link.
      this.#link.hidden = true;
    }
  }

  #refresh(): void {
    clearTimeout(this.#timer);
    if (!this.#isActive || this.#scenario === (this.#running?.scenario ?? this.#shown)) return;
    const waitMs = this.#running ? this.#running.sinceMs + PATIENCE_MS - performance.now() : 0;
    if (waitMs > 0) this.#timer = setTimeout(() => this.#refresh(), waitMs);
    else void this.#run(this.#scenario);
  }

  async #run(scenario: ScenarioDocument): Promise<void> {
    const running = { scenario, sinceMs: performance.now() };
    this.#running = running;
    this.element.setAttribute("aria-busy", "true");
    const onProgress = (share: number): void => this.#progress.style.setProperty("scale", `${share} 1`);
    try {
      const options = { signal: this.#latest.next(), onProgress };
      this.#show(
        scenario,
        await this.#runtime.pool.call("runFigure", [scenario, this.#figure.settings], options),
      );
      this.#shown = scenario;
    } catch (error) {
      if (!isCancelled(error)) {
        const stale = this.#shown ? "\nThe charts show the last run that worked." : "";
        this.#problem.textContent = (error as Error).message + stale;
        this.#shown = scenario;
      }
    }
    if (this.#running !== running) return;
    this.#running = undefined;
    this.element.removeAttribute("aria-busy");
    onProgress(0);
    this.#refresh();
  }

  #show(scenario: ScenarioDocument, comparison: Comparison): void {
    this.#problem.textContent = "";
    for (const multiples of this.#multiples) multiples.update(comparison);
    this.#table.update(comparison.table);
    // A figure that starts as the reader scrolls by should not interrupt them.
    if (this.#shown) this.#status.textContent = comparison.sentence;
    this.onResult?.({ ...comparison, scenario });
  }
}
