import { asText, type JsonObject } from "../edit/json.ts";
import { once } from "../once.ts";
import type { Draft } from "../state/drafts.ts";

/** Made on first use, since it loads the locale data. */
const when = once(
  () =>
    new Intl.DateTimeFormat(undefined, {
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
    }),
);

export const titleOf = (scenario: JsonObject): string => asText(scenario.name).trim() || "Your scenario";
export const savedWhen = (draft: Draft): string => when().format(draft.savedAt);
export const draftTitle = (draft: Draft): string => `${titleOf(draft.scenario)} (${savedWhen(draft)})`;
