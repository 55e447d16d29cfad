/** The dialog's left side: what the figure shows. */

import { element } from "../figure/dom.ts";
import type { Figure } from "../figure/figure-view.ts";
import type { Bindings, FigureSettings, Theme } from "../generated/types.ts";

interface Option {
  value: string;
  label: string;
  isChosen: boolean;
}

export interface Choices {
  element: HTMLElement;
  read(): Figure;
  readText(): FigureText;
}

export interface FigureText {
  title: string;
  caption: string;
  /** Whether the user has typed in the caption. */
  isCaptionEdited: boolean;
}

function group(legend: string, type: "checkbox" | "radio", options: Option[]): [HTMLElement, () => string[]] {
  const inputs = options.map(({ value, isChosen }) =>
    Object.assign(element("input", { type, name: legend, value }), { checked: isChosen }),
  );
  const labels = options.map(({ label }, index) =>
    element("label", {}, inputs[index], element("span", {}, label)),
  );
  const fieldset = element("fieldset", { class: type }, element("legend", {}, legend), ...labels);
  return [fieldset, () => inputs.filter(({ checked }) => checked).map(({ value }) => value)];
}

export function field(label: string, input: HTMLElement): HTMLElement {
  return element("label", { class: "field" }, element("span", {}, label), input);
}

/** Throws if the scenario is wrong. Settings that no longer fit it are dropped. `text` restores typed text. */
export function choices(engine: Bindings, { scenario, settings }: Figure, text?: FigureText): Choices {
  const outline = engine.outlineFigure(scenario, { charts: [] });
  const fitting = <T>(read: () => T[]): T[] => {
    try {
      return read();
    } catch {
      return [];
    }
  };
  const givenCharts = fitting(() => engine.outlineFigure(scenario, { charts: settings.charts }).charts);
  const areChartsValid = givenCharts.length > 0 || settings.charts?.length === 0;
  const shownCharts = areChartsValid ? givenCharts : engine.outlineFigure(scenario, {}).charts;
  const ownSliders = fitting(() => engine.figureSliders(scenario, []));
  const shownSliders = settings.controls
    ? settings.controls.flatMap((path) => fitting(() => engine.figureSliders(scenario, [path])))
    : ownSliders.slice(0, 2);
  const allSliders = new Map([...ownSliders, ...shownSliders].map(({ path, label }) => [path, label]));
  const shownVariants = outline.variants.filter((name) => settings.variants?.includes(name));

  const title = element("input", { type: "text", value: text?.title ?? outline.title });
  const caption = element("textarea", { rows: "4" }, text?.caption);
  const [variantsGroup, variants] = group(
    "Variants",
    "checkbox",
    outline.variants.map((value) => ({
      value,
      label: value,
      isChosen: shownVariants.length === 0 || shownVariants.includes(value),
    })),
  );
  const [chartsGroup, charts] = group("Charts", "checkbox", [
    ...engine.chartChoices(scenario).map(({ id, title }) => ({
      value: id,
      label: title,
      isChosen: shownCharts.some((shown) => shown.id === id),
    })),
    { value: "table", label: "Table of figures", isChosen: settings.table !== false },
  ]);
  const [slidersGroup, sliders] = group(
    "Sliders",
    "checkbox",
    [...allSliders].map(([value, label]) => ({
      value,
      label,
      isChosen: shownSliders.some(({ path }) => path === value),
    })),
  );
  const [themeGroup, theme] = group(
    "Theme",
    "radio",
    ["Auto", "Light", "Dark"].map((label) => ({
      value: label.toLowerCase(),
      label,
      isChosen: label.toLowerCase() === (settings.theme ?? "auto"),
    })),
  );

  // The scenario's own words describe all of its variants.
  let isCaptionOwn = !text?.isCaptionEdited;
  const updateDefaultCaption = (): void => {
    if (isCaptionOwn) caption.value = variants().length === outline.variants.length ? outline.caption : "";
  };
  updateDefaultCaption();
  caption.addEventListener("input", () => {
    isCaptionOwn = false;
  });
  variantsGroup.addEventListener("input", (event) => {
    if (variants().length === 0) (event.target as HTMLInputElement).checked = true;
    updateDefaultCaption();
  });

  const read = (): Figure => {
    const titled = engine.setValue(scenario, "name", title.value.trim() || null);
    const chosen: FigureSettings = { charts: charts().filter((id) => id !== "table"), controls: sliders() };
    if (variants().length < outline.variants.length) chosen.variants = variants();
    if (theme()[0] !== "auto") chosen.theme = theme()[0] as Theme;
    if (!charts().includes("table")) chosen.table = false;
    return { scenario: engine.setValue(titled, "about", caption.value.trim() || null), settings: chosen };
  };
  const parts = [
    field("Title", title),
    field("Caption", caption),
    variantsGroup,
    chartsGroup,
    slidersGroup,
    themeGroup,
  ];
  const readText = (): FigureText => ({
    title: title.value,
    caption: caption.value,
    isCaptionEdited: !isCaptionOwn,
  });
  return { element: element("div", { class: "choices" }, ...parts), read, readText };
}
