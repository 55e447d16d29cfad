import { isSame } from "./difference.ts";
import { isObject, type Json, type JsonObject, join } from "./json.ts";

export interface Merged {
  scenario: JsonObject;
  /** The paths that both sides changed, each in its own way. */
  conflicts: string[];
}

/** Applies the changes from `base` to both `preferred` and `other`. In a conflict, `preferred` wins. */
export function mergeScenarios(base: JsonObject, preferred: JsonObject, other: JsonObject): Merged {
  const conflicts: string[] = [];
  const merge = (path: string, base?: Json, preferred?: Json, other?: Json): Json | undefined => {
    if (isSame(base ?? null, other ?? null) || isSame(preferred ?? null, other ?? null)) return preferred;
    if (isSame(base ?? null, preferred ?? null)) return other;
    if (!isObject(preferred) || !isObject(other)) {
      conflicts.push(path);
      return preferred;
    }
    const original = isObject(base) ? base : {};
    const entries = [...new Set([...Object.keys(preferred), ...Object.keys(other)])].flatMap((key) => {
      const value = merge(join(path, key), original[key], preferred[key], other[key]);
      return value === undefined ? [] : [[key, value]];
    });
    return Object.fromEntries(entries);
  };
  return { scenario: merge("", base, preferred, other) as JsonObject, conflicts };
}
