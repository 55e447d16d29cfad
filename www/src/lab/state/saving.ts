/** Keeps the work in hand among the drafts. */

import { effect } from "@preact/signals";
import { type Draft, markLastOpen, newDraftId, readDraft, writeDraft, writeDraftView } from "./drafts.ts";
import { notify } from "./notices.ts";
import { viewState } from "./view.ts";
import { open, type Work, work } from "./work.ts";

const SAVE_AFTER_MS = 250;

/** Each draft as this tab last read or wrote it. */
const seen = new Map<string, Draft>();
let unsaved: { work: Work; view: string } | undefined;
let isRefused = false;

export function openDraft(draft: Draft): void {
  seen.set(draft.id, draft);
  open({ scenario: draft.scenario, source: draft.source, unreadText: draft.unreadText, draftId: draft.id });
}

export function saveNow(): void {
  const [pending, view = ""] = [unsaved?.work, unsaved?.view];
  unsaved = undefined;
  if (!pending?.draftId) return;
  const { scenario, source, unreadText, draftId } = pending;
  const known = seen.get(draftId);
  if (known?.scenario === scenario && known.source === source && known.unreadText === unreadText) {
    writeDraftView(draftId, view);
    return;
  }
  // Another tab has changed this draft, so both versions are kept.
  const isContested = (readDraft(draftId)?.savedAt ?? 0) > (known?.savedAt ?? 0);
  const draft = {
    id: isContested ? newDraftId() : draftId,
    savedAt: Date.now(),
    scenario,
    source,
    unreadText,
    view,
  };
  seen.set(draft.id, draft);
  const wasRefused = isRefused;
  isRefused = !writeDraft(draft);
  if (isRefused && !wasRefused) {
    notify({
      tone: "error",
      text: "This browser will not store your changes. Save the scenario as a file from Export, or keep its link.",
    });
  }
  if (isContested && work.peek() === pending) work.value = { ...pending, draftId: draft.id };
}

export function keepSaving(): void {
  effect(() => {
    const current = { work: work.value, view: viewState.value };
    if (unsaved?.work.draftId !== current.work.draftId) saveNow();
    unsaved = current;
    const timer = setTimeout(saveNow, SAVE_AFTER_MS);
    return () => clearTimeout(timer);
  });
  let lastOpen: string | undefined | null = null;
  effect(() => {
    if (lastOpen !== work.value.draftId) markLastOpen(work.value.draftId);
    lastOpen = work.value.draftId;
  });
  addEventListener("visibilitychange", saveNow);
  addEventListener("beforeunload", (event) => {
    saveNow();
    if (isRefused) event.preventDefault();
  });
}
