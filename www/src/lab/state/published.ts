import { isSame } from "../edit/difference.ts";
import { asObject, type JsonObject } from "../edit/json.ts";
import { engine, presets, unlessRefused } from "../engine.ts";
import type { Work } from "./work.ts";

const pin = (scenario: JsonObject): JsonObject => asObject(unlessRefused(() => engine.pinned(scenario)));

/** A preset's `about` tells what its own numbers show, which an edit may have made untrue. */
export function hasOutdatedAbout({ scenario }: Work): boolean {
  const preset = presets().find(({ about }) => about === scenario.about);
  return preset !== undefined && preset !== scenario && !isSame(pin(preset), pin(scenario));
}

/** The scenario as it goes into a link, figure or file. */
export function published(work: Work): JsonObject {
  const { about: _, ...rest } = work.scenario;
  return hasOutdatedAbout(work) ? rest : work.scenario;
}
