/** The scenario as text, and what typing in that text does. This part loads on demand, with the YAML library. */

import { isSame } from "../edit/difference.ts";
import type { JsonObject } from "../edit/json.ts";
import { mergeScenarios } from "../edit/merge.ts";
import { inFullForm, readScenarioText, unlessRefused } from "../engine.ts";
import { notify } from "../state/notices.ts";
import { edit, editText, type Work, work } from "../state/work.ts";
import { patchText } from "./patch.ts";
import { formatJson } from "./source.ts";

/** `scenario` in the layout and with the comments of the work's own text. */
export function renderText({ source }: Work, scenario: JsonObject): string {
  if (!source) return formatJson(scenario);
  const text = unlessRefused(() => patchText(source, scenario, readScenarioText));
  const isExact =
    text !== undefined && unlessRefused(() => isSame(inFullForm(readScenarioText(text)), scenario));
  if (text !== undefined && isExact) return text;
  // The text uses YAML that cannot be patched. It is kept, as a comment, under the scenario.
  return `# Rewritten for edits made outside this text. The original is below.\n${formatJson(scenario)}${source.text.replace(/^/gm, "# ")}\n`;
}

/** `previousText` is what the editor held before this change. */
export function typeText(text: string, previousText: string): void {
  const current = work.peek();
  // The editor lacks the forms' edits while its text is unreadable, and until a merge is rendered.
  const isInSync = current.unreadText === undefined && current.source?.text !== previousText;
  const source = isInSync ? { text: previousText, scenario: current.scenario } : current.source;
  const typed = unlessRefused(() => inFullForm(readScenarioText(text)));
  if (!typed) {
    editText({ scenario: current.scenario, source, unreadText: text });
    return;
  }
  // While the text could not be read, the forms may have changed the scenario.
  const base = source?.scenario ?? current.scenario;
  const { scenario, conflicts } = mergeScenarios(base, typed, current.scenario);
  editText({ scenario, source: { text, scenario: typed } });
  if (conflicts.length === 0) return;
  const useFormValues = (): void => {
    edit(mergeScenarios(base, current.scenario, work.peek().scenario).scenario);
    notify(undefined);
  };
  notify({
    tone: "info",
    text: `The text and your edits outside it both changed ${conflicts.join(", ")}. The text's value is in use.`,
    action: { label: "Use my other edit", run: useFormValues },
  });
}
