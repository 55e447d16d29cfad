/** Completes keys and values from the engine's schema. */

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { namesOf } from "../edit/json.ts";
import { settablePaths } from "../edit/paths.ts";
import { engine, profiles, shapeOf } from "../engine.ts";
import type { Shape } from "../forms/shape.ts";
import { scenario } from "../state/work.ts";
import { findPathAt } from "./locations.ts";
import { isJsonText } from "./source.ts";

const ENTRY_TYPES = new Map([
  ["clients", "Client"],
  ["services", "Service"],
  ["faults", "Fault"],
]);

function findShape(path: string[]): Shape | undefined {
  const entryType = path.length > 1 ? ENTRY_TYPES.get(path[0] ?? "") : undefined;
  return path
    .slice(entryType ? 2 : 0)
    .reduce<Shape | undefined>(
      (shape, part) => (/^\d+$/.test(part) ? shape?.item : shape?.keys?.[part]),
      shapeOf(entryType ?? "Scenario"),
    );
}

/** The schema's help marks code with backticks, and a tooltip is plain text. */
const formatHelp = (help: string | undefined): string | undefined => help?.replaceAll("`", "") || undefined;

function listKeys(path: string[]): Completion[] {
  if (path[0] === "variants" && path[2] === "set" && path.length === 3)
    return [...settablePaths(scenario.peek()).keys()].map((label) => ({ label }));
  return Object.entries(findShape(path)?.keys ?? {}).map(([label, { help }]) => ({
    label,
    info: formatHelp(help),
  }));
}

function listValues(path: string[]): Completion[] {
  const key = path.findLast((part) => !/^\d+$/.test(part));
  if (key === "target") {
    const clients = path[0] === "faults" ? namesOf(scenario.peek(), "clients") : [];
    return [...namesOf(scenario.peek(), "services"), ...clients].map((label) => ({ label }));
  }
  if (key === "profile" || key === "retry") return profiles().map(({ name }) => ({ label: name }));
  if (key === "policy") return engine.policyNames().map((label) => ({ label }));
  const shape = findShape(path);
  const flags = shape?.isBoolean ? [{ label: "true" }, { label: "false" }] : [];
  return [
    ...(shape?.words ?? []).map(({ word, help }) => ({ label: word, info: formatHelp(help) })),
    ...flags,
  ];
}

export function completeFromSchema(context: CompletionContext): CompletionResult | null {
  const { state, pos } = context;
  const [text, line] = [state.doc.toString(), state.doc.lineAt(pos)];
  const from = context.matchBefore(/[\w.@-]+/)?.from ?? pos;
  const before = text.slice(line.from, from);
  if ((from === pos && !context.explicit) || /(^|\s)#/.test(before)) return null;
  const isQuoted = before.endsWith('"');
  const isKey = !/:\s*"?$/.test(before);
  const rest = /^[\w.@-]*"?/.exec(text.slice(pos, line.to))?.[0] ?? "";
  const path = findPathAt(text, { from: from - Number(isQuoted), to: pos + rest.length }, isKey);
  if (!path) return null;
  const options = (isKey ? listKeys(path) : listValues(path)).map((option): Completion => {
    const needsQuotes = !isQuoted && isJsonText(text) && option.label !== "true" && option.label !== "false";
    const word = needsQuotes ? JSON.stringify(option.label) : option.label;
    const needsColon = isKey && !isQuoted && !/^\s*:/.test(text.slice(pos + rest.length, line.to));
    return { ...option, apply: needsColon ? `${word}: ` : word };
  });
  return { from, options, validFor: /^[\w.@-]*$/ };
}
