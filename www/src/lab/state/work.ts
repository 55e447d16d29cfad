/** The scenario in hand, and the steps to undo. */

import { batch, computed, signal } from "@preact/signals";
import type { JsonObject } from "../edit/json.ts";
import { updateVariantNames } from "../edit/variant-names.ts";
import type { Source } from "../text/source.ts";
import { newDraftId } from "./drafts.ts";

export interface Work {
  scenario: JsonObject;
  /** Absent until the first edit: a preset or link can always be opened again. */
  draftId?: string;
  /** The last text of the user's own that could be read. */
  source?: Source;
  /** What the text view holds while it cannot be read. */
  unreadText?: string;
  /** Tells one opened scenario from the next, through all its edits. */
  opening: number;
}

const UNDO_STEPS = 200;
/** Edits of one value that come closer together than this are one step. */
const GESTURE_MS = 1000;

export const work = signal<Work>({ scenario: {}, opening: 0 });
export const scenario = computed(() => work.value.scenario);
export const opening = computed(() => work.value.opening);

const past = signal<Work[]>([]);
const future = signal<Work[]>([]);
export const canUndo = computed(() => past.value.length > 0);
export const canRedo = computed(() => future.value.length > 0);

let gesture = { name: "", at: 0 };
let openings = 0;

function step(next: Work, name = ""): void {
  const continues = name !== "" && name === gesture.name && performance.now() - gesture.at < GESTURE_MS;
  gesture = { name, at: performance.now() };
  batch(() => {
    if (!continues && work.value.opening > 0) past.value = [...past.value.slice(1 - UNDO_STEPS), work.value];
    future.value = [];
    work.value = next;
  });
}

/** Starts on another scenario. The one in hand stays among the drafts, and undo returns to it. */
export function open(next: Omit<Work, "opening">): void {
  step({ ...next, opening: ++openings });
}

export function edit(next: JsonObject, gestureName?: string): void {
  const scenario = updateVariantNames(work.value.scenario, next);
  step({ ...work.value, scenario, draftId: work.value.draftId ?? newDraftId() }, gestureName);
}

/** What the text view holds: a scenario, or text that is not one yet. */
export function editText(read: Pick<Work, "scenario" | "source" | "unreadText">): void {
  step(
    { ...work.value, unreadText: undefined, ...read, draftId: work.value.draftId ?? newDraftId() },
    "text",
  );
}

function travel(from: typeof past, to: typeof past): void {
  const next = from.value.at(-1);
  if (!next) return;
  gesture.name = "";
  batch(() => {
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, work.value];
    work.value = next;
  });
}

export const undo = (): void => travel(past, future);
export const redo = (): void => travel(future, past);
