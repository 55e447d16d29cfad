/** Turns an answer (a remedy, a tuned policy, a cell of the map) into exactly the run that it describes. */

import { batch } from "@preact/signals";
import { unlessRefused } from "../engine.ts";
import { chosenIndex, chosenRow, chosenScenario, settled, shown } from "../state/results.ts";
import { variantIndex, view } from "../state/view.ts";
import { edit, scenario } from "../state/work.ts";
import { difference, isSame } from "./difference.ts";
import { freeName, type JsonObject } from "./json.ts";
import { describeValues } from "./variant-names.ts";
import { variantsOf, withValues, withVariant } from "./variants.ts";

type Changes = Record<string, unknown>;

const MAX_NAMED_VALUES = 3;

const getVariantNames = (): string[] => shown.value?.comparison.rows.map((row) => row.name) ?? [];

const changesTo = ({ variants: _, ...base }: JsonObject, wanted: JsonObject): JsonObject =>
  difference(base, wanted);

/** Adds the chosen variant with these changes to the comparison, unless it is there already, and shows it. */
export function applyAsVariant(name: string, changes: Changes): void {
  const [base, chosen] = [settled.value, chosenScenario.value];
  if (!base || !chosen) return;
  const wanted = withValues(chosen, changes);
  const variants = variantsOf(base);
  const existing = variants.findIndex((variant) => isSame(withVariant(base, variant), wanted));
  const isOfBase = Object.keys(changesTo(base, chosen)).length === 0;

  const added = {
    name: freeName(isOfBase ? name : `${chosenRow.value?.name} + ${name}`, getVariantNames(), " "),
    set: changesTo(base, wanted),
  };
  batch(() => {
    if (existing < 0) edit({ ...base, variants: [...variants, added] });
    variantIndex.value = existing < 0 ? variants.length : existing;
    view.value = "compare";
  });
}

/** Changes the scenario itself. A change that the chosen variant would override becomes a new variant, named for it. */
export function applyToScenario(changes: Changes): void {
  const [before, chosen] = [settled.value, chosenScenario.value];
  if (!before || !chosen) return;
  const wanted = withValues(chosen, changes);
  const variant = variantsOf(before)[chosenIndex.value] ?? {};
  const isInherited = ([path, value]: [string, unknown]): boolean =>
    unlessRefused(() => {
      const changed = withValues(before, { [path]: value });
      withVariant(changed, {});
      return isSame(withVariant(changed, variant), withValues(chosen, { [path]: value }));
    }) ?? false;
  // A cell's axis can lie inside a fault that the map added, so the changes are tried together first.
  const whole = unlessRefused(() => withValues(before, changes));
  const isExact = whole && unlessRefused(() => isSame(withVariant(whole, variant), wanted));
  const inherited = Object.entries(changes).filter((change) => isExact || isInherited(change));
  const base = withValues(before, Object.fromEntries(inherited));
  const overridden = Object.keys(difference(withVariant(base, variant), wanted));
  batch(() => {
    edit(base);
    view.value = "compare";
    if (overridden.length === 0) return;
    const variants = variantsOf(scenario.peek());
    const set = changesTo(base, wanted);
    const name = freeName(
      describeValues(wanted, Object.keys(set).slice(0, MAX_NAMED_VALUES)) || "as written",
      getVariantNames(),
      " ",
    );
    const existing = variants.findIndex((other) => isSame(withVariant(base, other), wanted));
    if (existing < 0) edit({ ...scenario.peek(), variants: [...variants, { name, set }] });
    variantIndex.value = existing < 0 ? variants.length : existing;
  });
}
