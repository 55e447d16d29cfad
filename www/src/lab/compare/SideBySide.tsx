import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { ChartKind, Comparison } from "../../generated/types.ts";
import { turnTaker } from "../../runtime/turns.ts";
import { withListedVariants } from "../edit/variants.ts";
import { study } from "../engine.ts";
import { sentence } from "../forms/labels.ts";
import { useFollowUp } from "../state/follow-up.ts";
import { chosenIndex, type Shown, settled } from "../state/results.ts";
import { CHART_KINDS, chartKind, variantIndex } from "../state/view.ts";
import { Segments } from "../ui/Choice.tsx";
import { ChartKey, FigureTable, LiveChart, useFewAtATime } from "../ui/figures.tsx";
import { Progress } from "../ui/Progress.tsx";

const KINDS = CHART_KINDS.map((kind): [ChartKind, string] => [kind, sentence(kind)]);
const SEEDS = 5;
const afterFrame = turnTaker();

function SmallMultiples({ comparison: { rows, table } }: { comparison: Comparison }): JSX.Element {
  const ready = useFewAtATime(rows.length);
  // For the benchmark, which times navigation and slider moves up to the end of the frame that shows them.
  useLayoutEffect(() => {
    const mark = (): void => afterFrame(() => performance.mark("comparison-drawn"));
    const frame = requestAnimationFrame(() => rows.length <= ready && mark());
    return () => cancelAnimationFrame(frame);
  }, [rows, ready]);
  return (
    <div class={`multiples ${[3, 5, 6].includes(rows.length) || rows.length > 8 ? "in-threes" : ""}`}>
      {rows.map(({ name, charts: [chart] }, index) => (
        <div key={index}>
          {chart && index < ready && (
            <LiveChart chart={chart} heading={name} note={table.rows[index]?.outcome} />
          )}
        </div>
      ))}
    </div>
  );
}

/** Whether other seeds tell the same story as the one that is drawn. */
function OtherSeeds(): JSX.Element {
  const document = settled.value;
  const task = useFollowUp(
    useMemo(
      () => document && study({ study: "compare", document: withListedVariants(document), seeds: SEEDS }),
      [document],
    ),
  );
  const answer = task.isStale ? undefined : task.result;
  const agree = answer?.rows.every(({ spread }) => spread?.agreeing === spread?.seeds);
  return (
    <div class="other-seeds hint">
      <Progress task={task} doing={`Checking ${SEEDS} seeds`} />
      {answer && (
        <p>
          {[agree && `All ${SEEDS} seeds agree on each outcome.`, ...answer.caveats]
            .filter(Boolean)
            .join(" ")}
        </p>
      )}
    </div>
  );
}

export function SideBySide({ shown: { comparison, estimate } }: { shown: Shown }): JSX.Element {
  const charts = comparison.rows.flatMap((row) => row.charts);
  return (
    <section class="card" aria-label="Comparison">
      <div class="card-head">
        <h2>
          {charts[0]?.title}
          <span class="measure">, {charts[0]?.measure}</span>{" "}
          {estimate && <span class="badge warn">estimate</span>}
        </h2>
        <Segments
          label="What the charts show"
          value={chartKind.value}
          options={KINDS}
          onChange={(kind) => {
            chartKind.value = kind;
          }}
        />
      </div>
      <SmallMultiples comparison={comparison} />
      <ChartKey charts={charts} />
      <FigureTable
        table={comparison.table}
        selected={chosenIndex.value}
        onSelect={(row) => {
          variantIndex.value = row;
        }}
      />
      <p class="summary">{comparison.sentence}</p>
      {estimate ? <p class="hint">{estimate}</p> : <OtherSeeds />}
    </section>
  );
}
