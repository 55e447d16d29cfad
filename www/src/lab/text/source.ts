/** The user's own text for a scenario. */

import type { JsonObject } from "../edit/json.ts";

export interface Source {
  /** JSON or YAML, as it was typed or saved. */
  text: string;
  /** What it says. Edits in the forms since then are patched into it when it is next shown or saved. */
  scenario: JsonObject;
}

export const formatJson = (scenario: JsonObject): string => `${JSON.stringify(scenario, null, 2)}\n`;

export const isJsonText = (text: string): boolean => /^\s*\{\s*["}]/.test(text);
