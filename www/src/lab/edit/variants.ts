import { engine } from "../engine.ts";
import { asList, asObject, type Json, type JsonObject } from "./json.ts";

/** The scenario's own variants. Without any, the policy as written and then the default ones, which each change it. */
export function variantsOf(document: JsonObject): JsonObject[] {
  const own = asList(document.variants).map(asObject);
  return own.length
    ? own
    : [{ name: "as written" }, ...engine.defaultVariants().map((policy) => ({ policy }))];
}

/** The scenario with the variants that the page compares, for whatever must show the same. */
export const withListedVariants = (document: JsonObject): JsonObject => ({
  ...document,
  variants: variantsOf(document),
});

/** One variant as a scenario of its own. */
export const withVariant = (document: JsonObject, variant: JsonObject): JsonObject =>
  asObject(engine.variants({ ...document, variants: [variant] })[0]?.[1]);

/** Sets dotted paths, in order; null removes one. */
export const withValues = (document: JsonObject, changes: Record<string, unknown>): JsonObject =>
  asObject(engine.setValues(document, Object.entries(changes) as [string, Json][]));
