/** The files that Export saves. Each is made from the scenario and the view state as they are when it is asked for. */

import { download, fileName, savePicture } from "../../share/index.ts";
import { ownSite } from "../../share/site.ts";
import { asObject, type JsonObject } from "../edit/json.ts";
import { withListedVariants } from "../edit/variants.ts";
import { engine, pool, runtime, study } from "../engine.ts";
import { currentTheme } from "../shell/theme.ts";
import { published } from "../state/published.ts";
import { chosenIndex, chosenRow, chosenScenario } from "../state/results.ts";
import type { Reporter } from "../state/task.ts";
import { configTarget, tuneOptions } from "../state/tuning.ts";
import { chartKind, mapX, mapY } from "../state/view.ts";
import { type Work, work } from "../state/work.ts";
import { formatJson, isJsonText } from "../text/source.ts";

export interface Format {
  name: string;
  help: string;
  /** Without it, there is nothing to save until the scenario has run. */
  isAlwaysReady?: boolean;
  /** It reads all state before its first `await`. */
  save: (reporter: Reporter<void>) => Promise<void>;
}

const getPinned = (current: Work): JsonObject => asObject(engine.pinned(published(current)));

/** Gives a function that saves under the names that the scenario and the selected variant have now. */
function prepareVariantFile(extension: string, type: string): (text: string) => void {
  const title = `${work.peek().scenario.name ?? "scenario"}`.slice(0, 30);
  const name = fileName({ name: `${title} ${chosenRow.peek()?.name}` } as JsonObject, extension);
  return (text) => download(name, new Blob([text], { type }));
}

const JSON_SCENARIO: Format = {
  name: "Scenario (JSON)",
  help: "Opens here and on the command line",
  isAlwaysReady: true,
  save: async () => {
    const scenario = getPinned(work.peek());
    download(fileName(scenario, "json"), new Blob([formatJson(scenario)], { type: "application/json" }));
  },
};

const YAML_SCENARIO: Format = {
  name: "Scenario (YAML)",
  help: "Your text, with its comments",
  isAlwaysReady: true,
  save: async () => {
    const current = work.peek();
    const { renderText } = await import("../text/current-text.ts");
    // It is not pinned, since a scenario without `version` is version 1.
    const text = renderText(current, published(current));
    download(fileName(current.scenario, "yaml"), new Blob([text], { type: "application/yaml" }));
  },
};

const createPictureSaver =
  (kind: "svg" | "png"): Format["save"] =>
  () =>
    savePicture(
      runtime,
      withListedVariants(published(work.peek())),
      { charts: [chartKind.peek()], theme: currentTheme() },
      kind,
    );

const RESULTS: Format[] = [
  {
    name: "Review note (Markdown)",
    help: "This variant's assumptions, verdict, limits and config",
    save: async ({ signal, update }) => {
      const saveText = prepareVariantFile("md", "text/markdown");
      const run = study({
        study: "note",
        document: withListedVariants(published(work.peek())),
        variant: chosenIndex.peek(),
        x: mapX.peek(),
        y: mapY.peek(),
        options: { ...tuneOptions.peek(), library: configTarget.peek() },
        site_url: ownSite() || undefined,
      });
      saveText((await run({ signal, update: (share) => update(share) })).markdown ?? "");
    },
  },
  {
    name: "Timeline (CSV)",
    help: "This variant, bucket by bucket",
    save: async ({ signal, update }) => {
      const [saveText, variant] = [prepareVariantFile("csv", "text/csv"), chosenRow.peek()?.name ?? null];
      saveText(
        await pool.call("timelineCsv", [chosenScenario.peek() ?? {}, variant], {
          signal,
          onProgress: update,
        }),
      );
    },
  },
  {
    name: "Report (JSON)",
    help: "Every figure of this variant",
    save: async ({ signal, update }) => {
      const [saveText, variant] = [
        prepareVariantFile("report.json", "application/json"),
        chosenRow.peek()?.name,
      ];
      const report = await pool.call("simulate", [chosenScenario.peek() ?? {}], {
        signal,
        onProgress: update,
      });
      saveText(JSON.stringify({ variant, ...report }));
    },
  },
  { name: "Picture (SVG)", help: "The comparison's charts and table", save: createPictureSaver("svg") },
  { name: "Picture (PNG)", help: "The same, for slides and chat", save: createPictureSaver("png") },
];

export function listFormats({ source }: Work): Format[] {
  return [...(source && !isJsonText(source.text) ? [YAML_SCENARIO] : []), JSON_SCENARIO, ...RESULTS];
}
