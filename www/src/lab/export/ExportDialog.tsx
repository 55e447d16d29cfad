import type { JSX } from "preact";
import { VariantPicker } from "../compare/VariantPicker.tsx";
import { ConfigBox } from "../explore/ConfigBox.tsx";
import { chosenScenario, isCurrent } from "../state/results.ts";
import { work } from "../state/work.ts";
import { Dialog } from "../ui/Dialog.tsx";
import { ExportJobs, startExport } from "./ExportJobs.tsx";
import { listFormats } from "./formats.ts";

export function ExportDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const variant = isCurrent.value ? chosenScenario.value : undefined;
  return (
    <Dialog title="Export" onClose={onClose}>
      <div class="stack">
        {variant ? <VariantPicker /> : <p class="hint">Results can be exported once the scenario has run.</p>}
        <ul class="profiles">
          {listFormats(work.value).map((format) => (
            <li key={format.name}>
              <button
                type="button"
                disabled={!variant && !format.isAlwaysReady}
                onClick={() => void startExport(format)}
              >
                <strong>{format.name}</strong> <span class="hint">{format.help}</span>
              </button>
            </li>
          ))}
        </ul>
        <ExportJobs />
        {variant && <ConfigBox scenario={variant} />}
      </div>
    </Dialog>
  );
}
