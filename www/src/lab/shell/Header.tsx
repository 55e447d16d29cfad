import type { JSX } from "preact";
import { offlineFileUrl } from "../../runtime/site.ts";
import { openShareDialog } from "../../share/index.ts";
import { withListedVariants } from "../edit/variants.ts";
import { messageOf, runtime } from "../engine.ts";
import { notify } from "../state/notices.ts";
import { published } from "../state/published.ts";
import { chosenRow } from "../state/results.ts";
import { chartKind, dialog, view, viewState } from "../state/view.ts";
import { canRedo, canUndo, redo, undo, work } from "../state/work.ts";
import { Button } from "../ui/Button.tsx";
import { switchTheme } from "./theme.ts";

/** The dialog chooses the chart and the variants, and a reader should open on results, not in the editor. */
function encodeSharedViewState(variantNames?: string[] | null): string {
  const parameters = new URLSearchParams(viewState.value);
  parameters.delete("chart");
  parameters.delete("editor");
  parameters.delete("view", "edit");
  if (variantNames) {
    const index = variantNames.indexOf(chosenRow.value?.name ?? "");
    if (index > 0) parameters.set("variant", String(index + 1));
    else parameters.delete("variant");
  }
  return parameters.toString();
}

function share(): void {
  try {
    const scenario = withListedVariants(published(work.value));
    openShareDialog(runtime, scenario, { charts: [chartKind.value] }, encodeSharedViewState);
  } catch (error) {
    notify({ tone: "error", text: "This scenario cannot be shared yet.", details: [messageOf(error)] });
  }
}

export function Header(): JSX.Element {
  return (
    <header class="top">
      <div class="brand">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path d="M2 15h20v6H2z" class="tone-first" />
          <path d="M7 14l3-11 4 7 3-3 5 7z" class="tone-retry" />
        </svg>
        Retry Storm Lab
      </div>
      <div class="actions tools">
        <Button look="quiet" icon="undo" label="Undo" disabled={!canUndo.value} onClick={undo} />
        <Button look="quiet" icon="redo" label="Redo" disabled={!canRedo.value} onClick={redo} />
        <Button look="quiet" icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      </div>
      <div class="actions files">
        {offlineFileUrl && (
          <a class="button quiet learn" href="article.html">
            Learn
          </a>
        )}
        <Button
          look="quiet"
          icon="grid"
          onClick={() => {
            view.value = "gallery";
          }}
        >
          Gallery
        </Button>
        <Button
          look="quiet"
          onClick={() => {
            dialog.value = "import";
          }}
        >
          Open
        </Button>
        <Button
          look="quiet"
          onClick={() => {
            dialog.value = "export";
          }}
        >
          Export
        </Button>
        <Button look="primary" icon="share" onClick={share}>
          Share
        </Button>
      </div>
    </header>
  );
}
