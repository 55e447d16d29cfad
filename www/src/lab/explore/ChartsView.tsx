import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { VariantPicker, variantOptions } from "../compare/VariantPicker.tsx";
import { namesOf } from "../edit/json.ts";
import { variantsOf } from "../edit/variants.ts";
import { study } from "../engine.ts";
import { chosenIndex, settled } from "../state/results.ts";
import { useTask } from "../state/task.ts";
import { chartOpponent, chartSubject } from "../state/view.ts";
import { Picker } from "../ui/Choice.tsx";
import { LiveChart, useFewAtATime } from "../ui/figures.tsx";
import { Progress } from "../ui/Progress.tsx";

const KINDS = ["load", "work", "queue", "success", "latency", "guards"];
/** With more clients and services than this, the page starts with one of them. */
const SUBJECTS_AT_ONCE = 6;

export function ChartsView(): JSX.Element {
  const [document, index] = [settled.value ?? {}, chosenIndex.value];
  const subjects = [...new Set([...namesOf(document, "clients"), ...namesOf(document, "services")])];
  const requested = chartSubject.value ?? "";
  const subject = subjects.includes(requested)
    ? requested
    : subjects.length > SUBJECTS_AT_ONCE
      ? (subjects[0] ?? "")
      : "";
  const others = variantOptions().filter(([other]) => other !== `${index}`);
  const against = chartOpponent.value;
  const other =
    against === "" ? "" : ((others.find(([value]) => value === against) ?? others.at(-1))?.[0] ?? "");
  const task = useTask(
    useMemo(() => {
      const variants = [index, ...(other ? [Number(other)] : [])].flatMap(
        (place) => variantsOf(document)[place] ?? [],
      );
      const charts = subject ? KINDS.map((kind) => `${kind}.${subject}`) : ["all"];
      return study({ study: "compare", document: { ...document, variants }, charts });
    }, [document, index, other, subject]),
  );
  const rows = task.result?.rows ?? [];
  const drawn = rows.flatMap((row) => row.charts).filter((chart) => chart.series.length > 0);
  const ids = [...new Set(drawn.map(({ id }) => id))];
  const ready = useFewAtATime(ids.length, 1);
  return (
    <section class="card" aria-label="Charts">
      <div class="wrap toolbar">
        <VariantPicker />
        <Picker
          label="Against"
          value={other}
          options={[["", "nothing"], ...others]}
          onChange={(next) => {
            chartOpponent.value = next;
          }}
        />
        <Picker
          label="Show"
          value={subject}
          options={[
            ...(subjects.length > SUBJECTS_AT_ONCE ? [] : [["", "everything"] as const]),
            ...subjects.map((name) => [name, name] as const),
          ]}
          onChange={(next) => {
            chartSubject.value = next || undefined;
          }}
        />
      </div>
      <p class="hint">Point at a chart to read them all; drag across one to zoom.</p>
      <div class={`chart-pairs ${rows.length > 1 ? "paired" : ""}`}>
        {rows.length > 1 && rows.map(({ name }, column) => <h2 key={column}>{name}</h2>)}
        {ids.slice(0, ready).flatMap((id) =>
          rows.map(({ name, charts }, column) => {
            const chart = charts.find((each) => each.id === id && each.series.length > 0);
            return (
              <div key={`${id} ${column}`}>
                {rows.length > 1 && <p class="whose">{name}</p>}
                {chart ? (
                  <LiveChart chart={chart} />
                ) : (
                  <p class="empty hint">Nothing of this kind in "{name}".</p>
                )}
              </div>
            );
          }),
        )}
      </div>
      <Progress task={task} doing="Drawing every tier" />
    </section>
  );
}
