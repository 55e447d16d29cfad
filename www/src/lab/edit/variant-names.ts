/** Keeps a variant's name true when an edit changes the value that the name describes. */

import { engine, presets, unlessRefused } from "../engine.ts";
import { withUnit } from "../ui/format.ts";
import { difference } from "./difference.ts";
import { asList, asObject, asText, freeName, type Json, type JsonObject, showTyped } from "./json.ts";

/** Names that describe no value. */
const NEUTRAL_NAME = /^as (is|it is|written|imported)$/;

const isUnchanged = (variant: Json): boolean =>
  !asObject(variant).policy && Object.keys(asObject(asObject(variant).set)).length === 0;

function getLabel(scenario: JsonObject, path: string): { label: string; unit: string } {
  const [slider] = unlessRefused(() => engine.figureSliders(scenario, [path])) ?? [];
  return { label: (slider?.label ?? path.split(".").at(-1) ?? "").toLowerCase(), unit: slider?.unit ?? "" };
}

/** `attempts: 4, load: 150/s` */
export function describeValues(scenario: JsonObject, paths: string[]): string {
  const describe = (path: string): string => {
    const [{ label, unit }, value] = [getLabel(scenario, path), engine.getValue(scenario, path) as Json];
    return `${label}: ${typeof value === "number" ? withUnit(value, unit) : showTyped(value) || "default"}`;
  };
  return paths.map(describe).join(", ");
}

/** Whether `name` is a preset's or mentions the old value. Any other is the user's to keep. */
function describesValue(name: string, before: JsonObject, path: string): boolean {
  const isFromPreset = presets().some(({ variants }) =>
    asList(variants).some((variant) => asObject(variant).name === name),
  );
  const numbers: string[] = name.replaceAll(",", "").match(/\d+(\.\d+)?/g) ?? [];
  const isMentioned = numbers.includes(showTyped(engine.getValue(before, path) as Json));
  return isFromPreset || isMentioned;
}

/**
 * The variant without changes is named for how it differs from the others, such as "one retry". Once an edit
 * changes one of the values in which they differ, it is named by that value.
 */
export function updateVariantNames(before: JsonObject, after: JsonObject): JsonObject {
  const variants = asList(after.variants);
  const index = variants.findIndex(isUnchanged);
  const name = asText(asObject(variants[index]).name);
  if (!name || NEUTRAL_NAME.test(name) || variants.length < 2) return after;
  const edited = Object.keys(difference(before, after));
  if (edited.length === 0 || edited.some((path) => path.startsWith("variants"))) return after;
  const scenarios =
    unlessRefused(() => engine.variants(before))?.map(([, scenario]) => asObject(scenario)) ?? [];
  const compared = new Set(
    scenarios.flatMap((scenario) => Object.keys(difference(scenarios[index], scenario))),
  );
  const isNamed = (path: string): boolean =>
    name.includes(": ") && name.includes(`${getLabel(before, path).label}: `);
  const paths = edited.filter(
    (path) => isNamed(path) || (compared.has(path) && describesValue(name, before, path)),
  );
  if (paths.length === 0) return after;
  const stillNamed = [...compared].filter(isNamed);
  const taken = variants.toSpliced(index, 1).map((variant) => asText(asObject(variant).name));
  const next = freeName(describeValues(after, [...new Set([...stillNamed, ...paths])]), taken, " ");
  return { ...after, variants: variants.with(index, { ...asObject(variants[index]), name: next }) };
}
