/** A scenario under edit may be wrong in any way, so it is read as plain JSON, with care. */

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const asList = (value: unknown): Json[] => (Array.isArray(value) ? value : []);
export const asText = (value: unknown): string => (typeof value === "string" ? value : "");
export const asNumber = (value: unknown): number | undefined =>
  typeof value === "number" ? value : undefined;

export const join = (path: string, key: string | number): string => (path ? `${path}.${key}` : `${key}`);
export const isWithin = (path: string, outer: string): boolean =>
  path === outer || path.startsWith(`${outer}.`);

export type Section = "clients" | "services" | "faults";

export const entriesOf = (scenario: JsonObject, section: Section): [string, JsonObject][] =>
  Object.entries(asObject(scenario[section])).map(([name, entry]) => [name, asObject(entry)]);

export const namesOf = (scenario: JsonObject, section: Section): string[] =>
  Object.keys(asObject(scenario[section]));

/** `stem`, or `stem 2` and so on, whichever is free first. */
export function freeName(stem: string, taken: string[], separator = "-"): string {
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}${separator}${count}`;
  return name;
}

/** What someone means by the text in a box: a number, `true`, a list and so on, or else the text itself. */
export function readTyped(text: string): Json {
  const trimmed = text.trim();
  if (trimmed === "") return null;
  // Commas between whole groups of three digits are thousands, as providers print their limits.
  if (/^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(trimmed)) return Number(trimmed.replaceAll(",", ""));
  if (/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(trimmed)) {
    return Number.isFinite(Number(trimmed)) ? Number(trimmed) : trimmed;
  }
  try {
    return JSON.parse(trimmed);
  } catch {
    return trimmed;
  }
}

export const showTyped = (value: Json | undefined): string =>
  value === undefined || value === null ? "" : typeof value === "string" ? value : JSON.stringify(value);
