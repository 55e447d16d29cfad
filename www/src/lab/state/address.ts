/**
 * The address holds the scenario and the view state, and the history entry the draft. Opening something, first
 * changing it and going to another view each add an entry; anything else updates the one in place.
 */

import { batch, effect } from "@preact/signals";
import type { FigureSettings } from "../../generated/types.ts";
import { asObject, type JsonObject } from "../edit/json.ts";
import { variantsOf } from "../edit/variants.ts";
import { engine, firstPreset, inFullForm, messageOf, unlessRefused } from "../engine.ts";
import { drafts, lastOpenDraft } from "./drafts.ts";
import { notify } from "./notices.ts";
import { openScenario, resume } from "./opening.ts";
import { published } from "./published.ts";
import { restoreViewState, view, viewState } from "./view.ts";
import { type Work, work } from "./work.ts";

/** Safari allows only a few changes of address a second. */
const UPDATE_AFTER_MS = 300;

/** `fragment` is the scenario's part of the address. */
let entry: { work: Work; view: string; viewState: string; fragment: string } | undefined;
let isBehind = false;

const getFragment = (): string => location.hash.slice(1).split("&")[0] ?? "";

function write(how: "pushState" | "replaceState"): void {
  if (!entry) return;
  isBehind = false;
  const { work, viewState } = entry;
  // One that is too large for a link is still in the draft, and Share says so.
  entry.fragment = unlessRefused(() => engine.encodeLink(published(work), null)) ?? "";
  const hash = entry.fragment && `#${[entry.fragment, viewState].filter(Boolean).join("&")}`;
  history[how]({ draftId: work.draftId, viewState }, "", hash || location.href.split("#")[0]);
}

/** The scenario with only the variants that a shared figure shows. */
function selectVariants(scenario: JsonObject, { variants: shownNames }: FigureSettings): JsonObject {
  const names = shownNames && unlessRefused(() => engine.variants(scenario))?.map(([name]) => name);
  const all = names && variantsOf(scenario).slice(-names.length);
  const variants = shownNames?.flatMap((name) => all?.[names?.indexOf(name) ?? -1] ?? []);
  return variants?.length ? { ...scenario, variants } : scenario;
}

/** Gives the view state that the link's figure stands for. */
function openLink(): string {
  try {
    const preset = new URLSearchParams(location.hash.slice(1)).get("preset");
    if (preset) {
      openScenario(asObject(engine.preset(preset)));
      return "";
    }
    const { scenario, figure, notice } = engine.decodeLink(`#${getFragment()}`);
    const shown = selectVariants(inFullForm(asObject(scenario)), figure);
    openScenario(shown, notice ? { tone: "info", text: notice } : undefined);
    return `chart=${figure.charts?.[0]?.split(".")[0] ?? ""}`;
  } catch (error) {
    if (!entry) openStart();
    notify({
      tone: "error",
      text: messageOf(error),
      details: ["What you see below is not the scenario from that link."],
    });
    return "";
  }
}

function openStart(): void {
  const last = lastOpenDraft();
  const afresh = (): void => openScenario(firstPreset());
  if (!last) {
    afresh();
    return;
  }
  resume(last);
  notify({
    tone: "info",
    text: "This is where you left off.",
    action: { label: "Start afresh", run: afresh },
  });
}

function read(): void {
  const state = history.state ?? {};
  const draft = drafts.peek().find(({ id }) => id === state.draftId);
  const isInHand =
    entry && state.draftId === entry.work.draftId && (state.draftId || getFragment() === entry.fragment);
  const parameters: string = state.viewState ?? location.hash.slice(1);
  batch(() => {
    let figureState = "";
    if (isInHand) {
      // Only the view differs.
    } else if (draft) resume(draft);
    else if (getFragment()) figureState = openLink();
    else if (history.state) openScenario(firstPreset());
    else openStart();
    if (history.state || getFragment())
      restoreViewState(history.state ? parameters : `${parameters}&${figureState}`);
    entry = { work: work.peek(), view: view.peek(), viewState: viewState.peek(), fragment: getFragment() };
  });
  // A link that could not be read stays in the address, so that a newer lab can open it.
  if (work.peek().draftId && (draft || isInHand || !location.hash)) write("replaceState");
  else history.replaceState({ viewState: viewState.peek() }, "");
  isBehind = false;
}

export function followAddress(): void {
  read();
  addEventListener("popstate", read);
  // Chromium drops the entry's state, and so the draft, if the address changes while a reload is in flight.
  addEventListener("beforeunload", () => {
    isBehind = false;
  });
  effect(() => {
    const next = { work: work.value, view: view.value, viewState: viewState.value };
    if (!entry || (entry.work === next.work && entry.viewState === next.viewState)) return;
    const isInPlace = entry.view === next.view && entry.work.opening === next.work.opening;
    const isNewEntry = !isInPlace || entry.work.draftId !== next.work.draftId;
    const hasViewChanged = entry.viewState !== next.viewState;
    if (isNewEntry && isBehind) write("replaceState");
    entry = { ...entry, ...next };
    if (!isInPlace) return write("pushState");
    // Making the link would hold up the first move of a slider, so it follows as after any edit.
    const state = { draftId: next.work.draftId, viewState: next.viewState };
    if (isNewEntry) history.pushState(state, "");
    else if (hasViewChanged) history.replaceState(state, "");
    isBehind = true;
    const timer = setTimeout(() => isBehind && write("replaceState"), UPDATE_AFTER_MS);
    return () => clearTimeout(timer);
  });
}
