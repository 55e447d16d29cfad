import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { MapAxis, StabilityMap } from "../../generated/types.ts";
import { spaced } from "../forms/labels.ts";
import { Button } from "../ui/Button.tsx";
import { clamp, count, percentOf, success, ticks, withUnit } from "../ui/format.ts";

export interface Cell {
  column: number;
  row: number;
}

const MOVES: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** How far along an axis a value lies, from 0 to 1, with each listed value at the middle of its cell. */
function shareOf(values: number[], value: number): number {
  const below = clamp(
    values.findLastIndex((each) => each <= value),
    0,
    Math.max(0, values.length - 2),
  );
  const [low = 0, high = low + 1] = values.slice(below);
  return (below + (value - low) / (high - low) + 0.5) / values.length;
}

function describe(map: StabilityMap, { column, row }: Cell): string {
  const place = (axis: MapAxis, value = 0): string => `${axis.label} ${withUnit(value, axis.unit)}`;
  const at = <Value,>(grid: Value[][]): Value | null => grid[row]?.[column] ?? null;
  const [outcome, percent, recoveryS] = [at(map.outcome), at(map.success_percent), at(map.recovery_seconds)];
  const told = [
    spaced(outcome ?? "not known") + (recoveryS ? ` in ${count(recoveryS)} s` : ""),
    percent === null ? outcome && "judging by the runs around it" : `${success(percent)} succeed`,
  ];
  return `${place(map.x_axis, map.x[column])}, ${place(map.y_axis, map.y[row])}: ${told.filter(Boolean).join(", ")}.`;
}

/** One path for each outcome, which stays light however fine the map is. */
function Cells({ map }: { map: StabilityMap }): JSX.Element {
  const paths = new Map<string, string>();
  for (const [row, outcomes] of map.outcome.entries()) {
    for (const [column, outcome] of outcomes.entries()) {
      if (outcome)
        paths.set(outcome, `${paths.get(outcome) ?? ""}M${column} ${map.y.length - 1 - row}h1v1h-1z`);
    }
  }
  return (
    <svg viewBox={`0 0 ${map.x.length} ${map.y.length}`} preserveAspectRatio="none" aria-hidden="true">
      {[...paths].map(([outcome, d]) => (
        <path key={outcome} class={`tone-${outcome}`} d={d} />
      ))}
      <path
        class="map-lines"
        d={[
          ...map.x.map((_, column) => `M${column} 0V${map.y.length}`),
          ...map.y.map((_, row) => `M0 ${row}H${map.x.length}`),
        ].join("")}
      />
    </svg>
  );
}

function Ticks({
  values,
  axis,
  side,
}: {
  values: number[];
  axis: MapAxis;
  side: "left" | "bottom";
}): JSX.Element {
  const marks = values.length <= 6 ? values : ticks(values[0] ?? 0, values.at(-1) ?? 0, 6);
  return (
    <div class={`map-ticks along-${side}`} aria-hidden="true">
      {marks.map((value) => (
        <span key={value} style={{ [side]: percentOf(shareOf(values, value)) }}>
          {withUnit(value, axis.unit)}
        </span>
      ))}
    </div>
  );
}

const scrollIntoView = (element: HTMLElement | null): void => element?.scrollIntoView({ block: "nearest" });

export function MapGrid({ map, onOpen }: { map: StabilityMap; onOpen: (cell: Cell) => void }): JSX.Element {
  const [columns, rows] = [map.x.length, map.y.length];
  const [hereX, hereY] = [
    shareOf(map.x, map.x_axis.here ?? Number.NaN),
    shareOf(map.y, map.y_axis.here ?? Number.NaN),
  ];
  const isHereVisible = [hereX, hereY].every((share) => share >= 0 && share <= 1);
  const within = (column: number, row: number): Cell => ({
    column: clamp(Math.floor(column), 0, columns - 1),
    row: clamp(Math.floor(row), 0, rows - 1),
  });
  const [pointed, point] = useState<Cell>();
  // A finger cannot hover, so a tap only selects a cell, and a button opens it.
  const [isTouch, setIsTouch] = useState(false);
  const cell = pointed
    ? within(pointed.column, pointed.row)
    : within(hereX * columns || 0, hereY * rows || 0);
  const under = (event: MouseEvent & { currentTarget: HTMLElement }): Cell => {
    const { left, bottom, width, height } = event.currentTarget.getBoundingClientRect();
    return within(((event.clientX - left) / width) * columns, ((bottom - event.clientY) / height) * rows);
  };
  return (
    <div class="map">
      <strong class="map-title-y">{map.y_axis.label}</strong>
      <Ticks values={map.y} axis={map.y_axis} side="bottom" />
      <button
        type="button"
        class={`map-grid ${isTouch && pointed ? "tapped" : ""}`}
        aria-label={`Stability map${isHereVisible ? ', with a "you are here" marker' : ""}. Arrow keys move between cells, and Enter opens one as a run.`}
        aria-describedby="map-readout"
        onPointerDown={(event) => setIsTouch(event.pointerType !== "mouse")}
        onPointerMove={(event) => event.pointerType !== "touch" && point(under(event))}
        onClick={(event) => {
          if (event.detail === 0) onOpen(cell);
          else if (isTouch) point(under(event));
          else onOpen(under(event));
        }}
        onKeyDown={(event) => {
          const move = MOVES[event.key];
          if (!move) return;
          event.preventDefault();
          point(within(cell.column + move[0], cell.row + move[1]));
        }}
      >
        {useMemo(
          () => (
            <Cells map={map} />
          ),
          [map],
        )}
        <span
          class="map-cell"
          style={{
            left: percentOf(cell.column / columns),
            bottom: percentOf(cell.row / rows),
            width: percentOf(1 / columns),
            height: percentOf(1 / rows),
          }}
        />
        {isHereVisible && (
          <span
            class={`map-here ${hereX > 0.6 ? "leftwards" : ""}`}
            style={{ left: percentOf(hereX), bottom: percentOf(hereY) }}
          >
            <span>you are here</span>
          </span>
        )}
      </button>
      <Ticks values={map.x} axis={map.x_axis} side="left" />
      <strong class="map-title-x">{map.x_axis.label}</strong>
      <p id="map-readout" role="status">
        {describe(map, cell)}
      </p>
      {isTouch && pointed && (
        <div class="map-actions" ref={scrollIntoView}>
          <Button look="primary" onClick={() => onOpen(cell)}>
            Open as a run
          </Button>
        </div>
      )}
    </div>
  );
}
