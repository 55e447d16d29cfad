import { batch } from "@preact/signals";
import type { JsonObject } from "../edit/json.ts";
import { inFullForm } from "../engine.ts";
import { type Draft, newDraftId } from "./drafts.ts";
import { type Notice, notify } from "./notices.ts";
import { openDraft, saveNow } from "./saving.ts";
import { dialog, resetViewState, restoreViewState, selected, view } from "./view.ts";
import { open } from "./work.ts";

function begin(load: () => void, notice?: Notice): void {
  saveNow();
  batch(() => {
    resetViewState();
    load();
    notify(notice);
    selected.value = "";
    dialog.value = undefined;
    if (view.value === "gallery") view.value = "compare";
  });
}

/** A preset or link, which needs no draft until it is changed. */
export const openScenario = (given: JsonObject, notice?: Notice): void =>
  begin(() => open({ scenario: inFullForm(given) }), notice);

/** Something that the user made or brought, which is a draft from the start. `text` is the file that it came from. */
export const openOwn = (given: JsonObject, text?: string): void =>
  begin(() => {
    const scenario = inFullForm(given);
    open({ scenario, draftId: newDraftId(), source: text === undefined ? undefined : { text, scenario } });
    view.value = "compare";
  });

export const resume = (draft: Draft): void =>
  begin(() => {
    openDraft(draft);
    if (draft.view !== undefined) restoreViewState(draft.view);
  });
