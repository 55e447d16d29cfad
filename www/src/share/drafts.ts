/** The dialog's state for each scenario, kept from one opening to the next. */

import type { Figure } from "../figure/figure-view.ts";
import type { FigureSettings } from "../generated/types.ts";
import type { FigureText } from "./choices.ts";
import type { Form } from "./forms.ts";

export interface ShareDraft {
  text: FigureText;
  settings: FigureSettings;
  sliderValues: ReadonlyMap<string, number> | undefined;
  form: Form;
}

/** Keyed by the scenario's JSON. `sourceSettings` are those that the dialog was opened with. */
const drafts = new Map<string, { draft: ShareDraft; sourceSettings: FigureSettings }>();

export function saveDraft(source: Figure, draft: ShareDraft): void {
  drafts.set(JSON.stringify(source.scenario), { draft, sourceSettings: source.settings });
}

/** A setting of `source` that has changed since the save, such as the page's selected chart, overrides the draft's. */
export function loadDraft(source: Figure): ShareDraft | undefined {
  const saved = drafts.get(JSON.stringify(source.scenario));
  if (!saved) return undefined;
  const { draft, sourceSettings } = saved;
  const keys = Object.keys({ ...sourceSettings, ...source.settings }) as (keyof FigureSettings)[];
  const overrides = keys
    .filter((key) => JSON.stringify(source.settings[key]) !== JSON.stringify(sourceSettings[key]))
    .map((key) => [key, source.settings[key]]);
  return { ...draft, settings: { ...draft.settings, ...Object.fromEntries(overrides) } };
}
