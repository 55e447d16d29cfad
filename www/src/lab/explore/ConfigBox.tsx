import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Exported, ExportTarget } from "../../generated/types.ts";
import { isWithin, type JsonObject } from "../edit/json.ts";
import { engine, messageOf, unlessRefused } from "../engine.ts";
import { Prose } from "../forms/Row.tsx";
import { configTarget, TARGETS } from "../state/tuning.ts";
import { hop, library } from "../state/view.ts";
import { CopyButton } from "../ui/Button.tsx";
import { Picker } from "../ui/Choice.tsx";

function exportOf(scenario: JsonObject, target: ExportTarget, layer: string): Exported | string {
  try {
    return engine.exportConfig(scenario, target, layer || null);
  } catch (error) {
    return messageOf(error);
  }
}

/** A scenario's retry policy as configuration to paste, with whatever the library cannot express. */
export function ConfigBox({
  scenario,
  tunedLayer,
}: {
  scenario: JsonObject;
  tunedLayer?: string;
}): JSX.Element {
  const layers = useMemo(() => unlessRefused(() => engine.retryLayers(scenario)) ?? [], [scenario]);
  const requested = tunedLayer ?? hop.value;
  const [layer = ""] = layers.find(([path]) => requested && isWithin(path, requested)) ?? layers[0] ?? [];
  const target = configTarget.value;
  const config = useMemo(() => exportOf(scenario, target, layer), [scenario, target, layer]);
  return (
    <section class="stack" aria-label="Config to paste">
      <div class="wrap">
        <Picker
          label="Config for"
          value={target}
          options={Object.entries(TARGETS) as [ExportTarget, string][]}
          onChange={(next) => {
            library.value = next;
          }}
        />
        {layers.length > 1 && !tunedLayer && (
          <Picker
            label="Layer"
            value={layer}
            options={layers.map(([path]) => [path, path])}
            onChange={(path) => {
              hop.value = path;
            }}
          />
        )}
        {typeof config !== "string" && <CopyButton text={config.text}>Copy config</CopyButton>}
      </div>
      {typeof config === "string" ? (
        <p class="hint">
          <Prose text={config} />
        </p>
      ) : (
        <>
          <textarea
            class="code"
            aria-label="Config text"
            readOnly
            wrap="off"
            rows={Math.min(18, config.text.split("\n").length)}
            value={config.text}
          />
          {config.gaps.map(({ key, wanted, instead }) => (
            <p key={key} class="caveat">
              {TARGETS[target]} cannot express <code>{key}</code>: the simulation has {wanted}, and the config{" "}
              {instead}.
            </p>
          ))}
          {config.notes.length > 0 && <p class="hint">{config.notes.join(" ")}</p>}
        </>
      )}
    </section>
  );
}
