/** Edited scenarios, kept in the browser. Each has its own key, so tabs never write over each other. */

import { signal } from "@preact/signals";
import { isObject, type JsonObject } from "../edit/json.ts";
import type { Source } from "../text/source.ts";

export interface Draft {
  id: string;
  savedAt: number;
  scenario: JsonObject;
  source?: Source;
  /** The view state, as URL parameters. */
  view?: string;
  /** What was typed in the text view but could not be read yet. */
  unreadText?: string;
}

const VERSION = 1;
const PREFIX = "retry-storm-lab:draft:";
const LAST_OPEN = "retry-storm-lab:last-open";

/** Storage throws when it is full, and in a sandboxed frame. */
export function stored<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function readDraft(id: string): Draft | undefined {
  const record = stored((storage) => JSON.parse(storage.getItem(PREFIX + id) ?? "null"));
  if (record?.version !== VERSION || !isObject(record.scenario)) return undefined;
  return {
    id,
    savedAt: Number(record.savedAt) || 0,
    scenario: record.scenario,
    source:
      typeof record.source?.text === "string" && isObject(record.source.scenario) ? record.source : undefined,
    view: typeof record.view === "string" ? record.view : undefined,
    unreadText: record.unreadText,
  };
}

function readAll(): Draft[] {
  const keys = (stored(Object.keys) ?? []).filter((key) => key.startsWith(PREFIX));
  return keys
    .flatMap((key) => readDraft(key.slice(PREFIX.length)) ?? [])
    .sort((a, b) => b.savedAt - a.savedAt);
}

/** Newest first. */
export const drafts = signal(readAll());
addEventListener("storage", () => {
  drafts.value = readAll();
});

export const newDraftId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Says whether the browser took it. */
export function writeDraft(draft: Draft): boolean {
  const { id, ...record } = draft;
  const isKept = stored((storage) => {
    storage.setItem(PREFIX + id, JSON.stringify({ version: VERSION, ...record }));
    return true;
  });
  // Listed even when refused, so that it can be reopened for as long as this tab lives.
  drafts.value = [draft, ...drafts.value.filter((other) => other.id !== id)];
  return isKept ?? false;
}

/** Changes nothing else, since another tab may have edited the draft. */
export function writeDraftView(id: string, view: string): void {
  const draft = readDraft(id);
  if (!draft || draft.view === view) return;
  const { id: _, ...record } = draft;
  stored((storage) => storage.setItem(PREFIX + id, JSON.stringify({ version: VERSION, ...record, view })));
  drafts.value = drafts.value.map((other) => (other.id === id ? { ...other, view } : other));
}

export function deleteDraft(id: string): void {
  stored((storage) => storage.removeItem(PREFIX + id));
  drafts.value = drafts.value.filter((draft) => draft.id !== id);
}

export const lastOpenDraft = (): Draft | undefined =>
  readDraft(stored((storage) => storage.getItem(LAST_OPEN)) ?? "");
export const markLastOpen = (id: string | undefined): void =>
  stored((storage) => storage.setItem(LAST_OPEN, id ?? ""));
