/** Adding, linking, renaming and removing clients, services and faults, with nothing left dangling. */

import {
  asList,
  asNumber,
  asObject,
  asText,
  entriesOf,
  freeName,
  isObject,
  isWithin,
  type Json,
  type JsonObject,
  namesOf,
  type Section,
} from "./json.ts";
import { follow, mapChanges, moved, renumbered, withoutItem } from "./references.ts";

export interface Edited {
  scenario: JsonObject;
  /** The path of the part to select afterwards. */
  selected: string;
}

const NEW_POLICY = { max_attempts: 3, backoff: "full_jitter", base_ms: 100, timeout_ms: 1000 };

function withEntry(scenario: JsonObject, section: Section, name: string, entry: JsonObject): JsonObject {
  return { ...scenario, [section]: { ...asObject(scenario[section]), [name]: entry } };
}

/** Clients and services share the diagram and a fault's `target`, so they share one set of names. */
export const takenNames = (scenario: JsonObject, section: Section): string[] =>
  section === "faults"
    ? namesOf(scenario, section)
    : [...namesOf(scenario, "clients"), ...namesOf(scenario, "services")];

export function add(
  scenario: JsonObject,
  section: Section,
  target = namesOf(scenario, "services")[0],
): Edited {
  const name = freeName(section.slice(0, -1), takenNames(scenario, section));
  const durationS = asNumber(scenario.duration_s) ?? 60;
  const aimed: JsonObject = target === undefined ? {} : { target };
  const entry: JsonObject = {
    clients: { ...aimed, rps: 50, retry: NEW_POLICY },
    services: { workers: 20, work: { dist: "exponential", mean_ms: 10 } },
    faults: {
      ...aimed,
      at_s: Math.floor(durationS / 4),
      for_s: Math.ceil(durationS / 12),
      fail_percent: 100,
    },
  }[section];
  return { scenario: withEntry(scenario, section, name, entry), selected: `${section}.${name}` };
}

/** Points a client at a service, or adds a call from one service to another. */
export function link(scenario: JsonObject, from: string, target: string): Edited {
  const [section, name] = from.split(".") as [Section, string];
  const entry = asObject(asObject(scenario[section])[name]);
  if (section === "clients")
    return { scenario: withEntry(scenario, section, name, { ...entry, target }), selected: from };
  const calls = [...asList(entry.calls), { target, retry: NEW_POLICY }];
  const numbered =
    calls.length === 2
      ? follow(
          scenario,
          renumbered(`${from}.calls`, (index) => index),
        )
      : scenario;
  return {
    scenario: withEntry(numbered, section, name, { ...entry, calls }),
    selected: `${from}.calls.${calls.length - 1}`,
  };
}

export function unlink(scenario: JsonObject, service: string, index: number): JsonObject {
  const { calls, ...entry } = asObject(asObject(scenario.services)[service]);
  const kept = asList(calls).filter((_, place) => place !== index);
  const changed = withEntry(scenario, "services", service, kept.length ? { ...entry, calls: kept } : entry);
  return follow(changed, withoutItem(`services.${service}.calls`, index));
}

/** Whether a `target` at this path names a client. Only a fault with `load_factor` does. */
function aimsAtClient(scenario: JsonObject, path: string, holder: JsonObject, changes: JsonObject): boolean {
  const [section, fault = ""] = path.split(".");
  const original = asObject(asObject(scenario.faults)[fault]);
  const loadFactor = holder.load_factor ?? changes[`faults.${fault}.load_factor`] ?? original.load_factor;
  return section === "faults" && loadFactor !== undefined;
}

/** `value` with each `target` that names `from` changed to `to`. */
function retarget(scenario: JsonObject, section: Section, from: string, to: string) {
  const visit = (path: string, value: Json, changes: JsonObject = {}, holder: JsonObject = {}): Json => {
    if (Array.isArray(value)) return value.map((item, index) => visit(`${path}.${index}`, item, changes));
    if (isObject(value)) {
      return Object.fromEntries(
        Object.entries(value).map(([key, inner]) => [key, visit(`${path}.${key}`, inner, changes, value)]),
      );
    }
    const named = aimsAtClient(scenario, path, holder, changes) ? "clients" : "services";
    return value === from && path.endsWith(".target") && named === section ? to : value;
  };
  return visit;
}

export function rename(scenario: JsonObject, section: Section, from: string, to: string): JsonObject {
  const visit = retarget(scenario, section, from, to);
  const next = { ...mapChanges(scenario, (path, value, changes) => [path, visit(path, value, changes)]) };
  for (const key of ["clients", "services", "faults"]) {
    if (next[key] !== undefined) next[key] = visit(key, next[key]);
  }
  next[section] = Object.fromEntries(
    entriesOf(next, section).map(([name, entry]) => [name === from ? to : name, entry]),
  );
  return follow(next, moved(`${section}.${from}`, `${section}.${to}`));
}

/** Also removes the faults that target it. The callers of a service are reconnected to its callees. */
export function remove(scenario: JsonObject, section: Section, name: string): JsonObject {
  const visit = retarget(scenario, section, name, "");
  const aimsAtIt = (path: string, value: Json, changes?: JsonObject) =>
    JSON.stringify(visit(path, value, changes)) !== JSON.stringify(value);
  let next = scenario;
  for (const [fault, entry] of entriesOf(scenario, "faults")) {
    if (aimsAtIt(`faults.${fault}`, entry)) next = remove(next, "faults", fault);
  }
  if (section === "services") next = bypass(next, name);
  next = mapChanges(next, (path, value, changes) => {
    // A fault that a variant builds key by key goes whole.
    const ownFault = path.split(".", 2).join(".");
    const isOrphaned =
      isWithin(path, "faults") &&
      !namesOf(scenario, "faults").includes(ownFault.slice("faults.".length)) &&
      aimsAtIt(`${ownFault}.target`, changes[`${ownFault}.target`] ?? null, changes);
    return isOrphaned || aimsAtIt(path, value, changes) ? null : [path, value];
  });
  const kept = entriesOf(next, section).filter(([other]) => other !== name);
  return follow({ ...next, [section]: Object.fromEntries(kept) }, moved(`${section}.${name}`, null));
}

const getCalls = (scenario: JsonObject, service: string): Json[] =>
  asList(asObject(asObject(scenario.services)[service]).calls);

/** Replaces call `index` of `service` by one call for each of `targets`, all with that call's retry policy. */
function redirectCall(scenario: JsonObject, service: string, index: number, targets: string[]): JsonObject {
  if (targets.length === 0) return unlink(scenario, service, index);
  const entry = asObject(asObject(scenario.services)[service]);
  const calls = getCalls(scenario, service);
  const redirected = targets.map((target) => ({ ...asObject(calls[index]), target }));
  const changed = withEntry(scenario, "services", service, {
    ...entry,
    calls: calls.toSpliced(index, 1, ...redirected),
  });
  if (targets.length === 1) return changed;
  const getNewIndex = (oldIndex: number): number => oldIndex + (oldIndex > index ? targets.length - 1 : 0);
  return follow(changed, renumbered(`services.${service}.calls`, getNewIndex));
}

function bypass(scenario: JsonObject, gone: string): JsonObject {
  const others = namesOf(scenario, "services").filter((service) => service !== gone);
  const getTargets = (source: JsonObject, service: string): string[] =>
    getCalls(source, service).map((call) => asText(asObject(call).target));
  const callees = [...new Set(getTargets(scenario, gone))].filter((target) => others.includes(target));
  let next = scenario;
  for (const [service, entry] of entriesOf(scenario, "services")) {
    const calls = asList(entry.calls);
    for (let index = calls.length - 1; index >= 0; index--) {
      if (asObject(calls[index]).target !== gone) continue;
      const excluded = [service, ...getTargets(next, service)];
      const targets = callees.filter((callee) => !excluded.includes(callee));
      next = redirectCall(next, service, index, targets);
    }
  }
  // A client has one target. The diagram flags any other callee that is left unreachable.
  const heir = callees[0] ?? others[0];
  for (const [client, { target, ...entry }] of entriesOf(scenario, "clients")) {
    if (target === gone)
      next = withEntry(next, "clients", client, heir === undefined ? entry : { target: heir, ...entry });
  }
  return next;
}
