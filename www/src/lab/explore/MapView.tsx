import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { AxisRequest, MapAxis } from "../../generated/types.ts";
import { VariantPicker } from "../compare/VariantPicker.tsx";
import { applyToScenario } from "../edit/applying.ts";
import { readTyped, showTyped } from "../edit/json.ts";
import { settablePaths } from "../edit/paths.ts";
import { study } from "../engine.ts";
import { spaced } from "../forms/labels.ts";
import { Errors, Prose, TextBox } from "../forms/Row.tsx";
import { Key } from "../requests/Key.tsx";
import { useFollowUp } from "../state/follow-up.ts";
import { chosenScenario } from "../state/results.ts";
import { sliders } from "../state/sliders.ts";
import { mapX, mapY } from "../state/view.ts";
import { Picker } from "../ui/Choice.tsx";
import { Progress } from "../ui/Progress.tsx";
import { type Cell, MapGrid } from "./MapGrid.tsx";

interface AxisProps {
  label: string;
  asked: AxisRequest;
  axis?: MapAxis;
  values?: number[];
  onChange: (asked: AxisRequest) => void;
}

function AxisForm({ label, asked, axis, values = [], onChange }: AxisProps): JSX.Element {
  const scenario = chosenScenario.value;
  const numeric = useMemo(
    () => [...settablePaths(scenario ?? {})].filter(([, { value }]) => typeof value === "number"),
    [scenario],
  );
  const path = asked.path ?? axis?.path ?? "";
  const options = new Map(sliders.value.map((slider) => [slider.path, slider.label]));
  for (const other of [path, ...numeric.map(([each]) => each)]) {
    if (!options.has(other)) options.set(other, (other === axis?.path && axis.label) || other || "default");
  }
  const [invalidKey, setInvalidKey] = useState<string>();
  const changeEnd = (key: "low" | "high", text: string): void => {
    const value = readTyped(text) ?? undefined;
    const isValid = value === undefined || typeof value === "number";
    setInvalidKey(isValid ? undefined : key);
    if (isValid) onChange({ ...asked, path: path || undefined, [key]: value });
  };
  const end = (key: "low" | "high", word: string, usual?: number): JSX.Element => (
    <TextBox
      aria-label={`${label}: ${word}`}
      inputMode="decimal"
      text={showTyped(asked[key])}
      placeholder={showTyped(usual)}
      aria-invalid={invalidKey === key}
      onText={(text) => changeEnd(key, text)}
    />
  );
  return (
    <div class="axis-form" onFocusOut={() => setInvalidKey(undefined)}>
      <Picker
        label={label}
        value={path}
        options={[...options]}
        onChange={(next) => onChange({ path: next || undefined })}
      />
      {end("low", "from", values[0])} to {end("high", "to", values.at(-1))}
      <Errors messages={invalidKey ? ["must be a number, such as 1,500 or 0.5"] : []} />
    </div>
  );
}

export function MapView(): JSX.Element {
  const document = chosenScenario.value;
  const [x, y] = [mapX.value, mapY.value];
  const task = useFollowUp(
    useMemo(() => study({ study: "map", document, x, y }, "progressive"), [document, x, y]),
  );
  const map = task.result;
  const limits = task.isStale ? undefined : map?.limits;
  const outcomes = [...new Set(map?.outcome.flat())].filter((outcome) => outcome !== null);
  const open = ({ column, row }: Cell): void => {
    if (map && !task.isStale)
      applyToScenario({ ...map.set, [map.x_axis.path]: map.x[column], [map.y_axis.path]: map.y[row] });
  };
  return (
    <section
      class="card stack"
      aria-label="Stability map"
      aria-busy={task.isStale && task.status === "running"}
    >
      <div class="wrap">
        <VariantPicker />
        <AxisForm
          label="Across"
          asked={x}
          axis={map?.x_axis}
          values={map?.x}
          onChange={(next) => {
            mapX.value = next;
          }}
        />
        <AxisForm
          label="Up"
          asked={y}
          axis={map?.y_axis}
          values={map?.y}
          onChange={(next) => {
            mapY.value = next;
          }}
        />
      </div>
      <div class="map-answer">
        <Progress task={task} doing="Mapping" />
        {limits && <p class="lead">{limits.sentence}</p>}
      </div>
      {map && <MapGrid map={map} onOpen={open} />}
      <Key entries={Object.fromEntries(outcomes.map((outcome) => [outcome, spaced(outcome)]))} />
      <p class="hint">
        <Prose text={["Choose any cell to open it as a run.", ...(limits?.notes ?? [])].join(" ")} />
      </p>
    </section>
  );
}
