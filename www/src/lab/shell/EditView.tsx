import type { JSX } from "preact";
import { DiagramEditor } from "../diagram/DiagramEditor.tsx";
import { FaultTimeline } from "../diagram/FaultTimeline.tsx";
import { ControlsEditor } from "../forms/ControlsEditor.tsx";
import { Inspector } from "../forms/Inspector.tsx";

import { VariantsEditor } from "../forms/VariantsEditor.tsx";
import { chosenIndex, chosenRow, isCurrent, shown } from "../state/results.ts";
import { editor, variantIndex } from "../state/view.ts";
import { TextView } from "../text/TextView.tsx";
import { Segments } from "../ui/Choice.tsx";
import { FigureTable, LiveChart } from "../ui/figures.tsx";
import { ProblemList } from "./Notices.tsx";

/** The effect of each edit, without leaving the editor. */
function Preview(): JSX.Element {
  const [row, table] = [chosenRow.value, shown.value?.comparison.table];
  return (
    <>
      {editor.value !== "text" && <ProblemList />}
      {row && table && (
        <section class="card stack results" aria-label="Result" aria-busy={!isCurrent.value}>
          {row.charts[0] && (
            <LiveChart chart={row.charts[0]} heading={`${row.charts[0].title}: ${row.name}`} />
          )}
          <FigureTable
            table={table}
            selected={chosenIndex.value}
            onSelect={(index) => {
              variantIndex.value = index;
            }}
          />
        </section>
      )}
    </>
  );
}

export function EditView(): JSX.Element {
  const options = [
    ["design", "Design"],
    ["variants", "Variants and sliders"],
    ["text", "Text"],
  ] as const;
  return (
    <div class="stack">
      <Segments
        label="Editor"
        value={editor.value}
        options={options}
        onChange={(next) => {
          editor.value = next;
        }}
      />
      {editor.value === "design" ? (
        <div class="columns editing">
          <div class="stack side">
            <DiagramEditor />
            <FaultTimeline />
            <Preview />
          </div>
          <div class="stack">
            <Inspector />
          </div>
        </div>
      ) : (
        <div class="columns halves">
          <div class="stack">
            {editor.value === "text" ? <TextView /> : <VariantsEditor />}
            {editor.value === "variants" && <ControlsEditor />}
          </div>
          <div class="stack side">
            <Preview />
          </div>
        </div>
      )}
    </div>
  );
}
