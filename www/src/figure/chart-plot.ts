/** Turns Rust's description of a chart into uPlot's options and data. */

import type uPlot from "uplot";
import type { Chart } from "../generated/types.ts";
import type { ChartGroup } from "./chart-group.ts";
import { type Drawing, paintLabels, paintShading, paintSpikes, STRIP_PX } from "./chart-marks.ts";
import { layers } from "./layers.ts";
import { amount, time } from "./numbers.ts";
import { colour } from "./palette.ts";

const TIME_STEPS_S = [0.01, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800].concat(
  [1, 2, 6, 12, 24, 120, 600, 2400, 12000].map((hours) => hours * 3600),
);

/** Two points for each step, so that a step beside a gap keeps its whole width. */
export function plotData(chart: Chart): uPlot.AlignedData {
  // `flatMap` is much slower.
  const twice = <T>(values: T[]): T[] => values.concat(values).map((_, index) => values[index >> 1] as T);
  return [twice(chart.edges_s).slice(1, -1), ...layers(chart).map(({ heights }) => twice(heights))];
}

/** Everything but the list of series is read at each draw, so new data needs no new plot. */
export function plotOptions(
  drawing: () => Drawing,
  group: ChartGroup,
): Omit<uPlot.Options, "width" | "height"> {
  const ink = (name: string) => (): string => colour(name, drawing().scheme);
  const ownTop = (): number => drawing().chart.ticks.at(-1)?.value ?? 1;
  const top = (): number => drawing().observed.reduce((most, [, value]) => Math.max(most, value), ownTop());
  const font = `11px ${drawing().font}`;
  const series = layers(drawing().chart).map(({ series: { role, shape } }): uPlot.Series => {
    const look =
      shape === "area"
        ? { fill: ink(role), width: 0 }
        : {
            stroke: ink(role),
            width: shape === "line" ? 1.75 : 1.25,
            dash: shape === "line" ? [] : dashes(),
          };
    return { points: { show: false }, ...look };
  });
  return {
    padding: [STRIP_PX, 18, 0, 0],
    legend: { show: false },
    cursor: {
      x: false,
      y: false,
      points: { show: false },
      drag: { x: true, y: false, setScale: false, dist: 6 },
      bind: { dblclick: () => null },
    },
    scales: {
      x: { time: false, range: () => [...group.visible(drawing().chart.end_s || 1)] },
      y: { range: () => [0, top()] },
    },
    axes: [
      {
        font,
        stroke: ink("muted"),
        size: 22,
        gap: 2,
        space: 52,
        incrs: TIME_STEPS_S,
        grid: { show: false },
        ticks: { stroke: ink("rule"), width: 1, size: 4 },
        border: { show: true, stroke: ink("rule"), width: 1 },
        values: (_plot, splits, _axis, _space, stepS) => splits.map((timeS) => time(timeS, stepS)),
      },
      {
        font,
        stroke: ink("muted"),
        size: 44,
        gap: 5,
        space: 1,
        grid: { stroke: ink("grid"), width: 1 },
        ticks: { show: false },
        splits: () =>
          top() > ownTop() ? [0, top() / 2, top()] : drawing().chart.ticks.map(({ value }) => value),
        values: (_plot, splits) => {
          const { ticks, unit } = drawing().chart;
          return top() > ownTop()
            ? splits.map((value) => amount(value, unit).replace("/s", ""))
            : ticks.map(({ label }) => label);
        },
      },
    ],
    series: [{}, ...series],
    hooks: {
      drawClear: [(plot) => paintShading(plot, drawing())],
      drawAxes: [(plot) => paintSpikes(plot, drawing())],
      draw: [(plot) => paintLabels(plot, drawing())],
      setSelect: [
        (plot) => {
          const { left, width } = plot.select;
          plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
          const [fromS, toS] = [plot.posToVal(left, "x"), plot.posToVal(left + width, "x")];
          if (width > 0) group.setZoom([fromS, Math.max(toS, fromS + drawing().chart.end_s / 500)]);
        },
      ],
    },
  };
}

function dashes(): number[] {
  return [4 * devicePixelRatio, 3 * devicePixelRatio];
}
