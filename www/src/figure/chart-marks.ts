/** What is painted under and over uPlot's series: shading, direct labels and observed points. */

import type uPlot from "uplot";
import type { Chart, ChartSeries, ChartShade } from "../generated/types.ts";
import { layers } from "./layers.ts";
import { colour, type Scheme } from "./palette.ts";

export type ObservedPoint = readonly [timeS: number, value: number];

export interface Drawing {
  chart: Chart;
  scheme: Scheme;
  font: string;
  observed: readonly ObservedPoint[];
}

/** Room above the plot for the faults' names or the readout, and below those for half of the top tick label. */
export const STRIP_PX = 24;
const STRIP_TEXT_Y = 10 - STRIP_PX;
const LINE_PX = 13;

/** Paints in CSS pixels from the plot's top left corner. */
function paint(plot: uPlot, work: (pen: CanvasRenderingContext2D, size: DOMRect) => void): void {
  const { ctx: pen, bbox } = plot;
  const ratio = pen.canvas.width / plot.width;
  pen.save();
  pen.setTransform(ratio, 0, 0, ratio, bbox.left, bbox.top);

  work(pen, new DOMRect(0, 0, bbox.width / ratio, bbox.height / ratio));
  pen.restore();
}

function bands(
  plot: uPlot,
  chart: Chart,
  width: number,
): { shade: ChartShade; left: number; right: number }[] {
  const x = (timeS: number): number => Math.min(Math.max(plot.valToPos(timeS, "x"), 0), width);
  const all = chart.shading.map((shade) => ({ shade, left: x(shade.from_s), right: x(shade.to_s) }));
  return all.filter(({ left, right }) => left < right);
}

export function paintShading(plot: uPlot, { chart, scheme }: Drawing): void {
  paint(plot, (pen, { width, height }) => {
    for (const { shade, left, right } of bands(plot, chart, width)) {
      pen.fillStyle = colour(shade.role, scheme);
      pen.fillRect(left, 2 - STRIP_PX, Math.max(right - left, 2), height + STRIP_PX - 2);
    }
  });
}

/** uPlot rounds to whole pixels, which would lose a burst thinner than one. */
export function paintSpikes(plot: uPlot, { chart, scheme }: Drawing): void {
  paint(plot, (pen, { width, height }) => {
    const edges = chart.edges_s.map((edgeS) => plot.valToPos(edgeS, "x"));
    for (const { series, heights } of layers(chart).filter(({ series }) => series.shape === "area")) {
      pen.fillStyle = colour(series.role, scheme);
      for (const [step, value] of heights.entries()) {
        const [left = 0, right = 0] = [edges[step], edges[step + 1]];
        if (!value || right - left >= 1.5 || left < 0 || left > width) continue;
        const top = Math.max(plot.valToPos(value, "y"), 0);
        pen.fillRect(Math.round(left), top, 1.5, height - top);
      }
    }
  });
}

export function paintLabels(plot: uPlot, { chart, scheme, font, observed }: Drawing): void {
  paint(plot, (pen, { width, height }) => {
    pen.font = `500 11px ${font}`;
    pen.textAlign = "left";
    pen.textBaseline = "middle";
    const x = (timeS: number): number => plot.valToPos(timeS, "x");
    const y = (value: number): number => plot.valToPos(value, "y");
    const placed: [left: number, right: number, middle: number][] = [];
    const write = (text: string, left: number, middle: number, ink: string): boolean => {
      const right = left + pen.measureText(text).width + 4;
      const collides = placed.some(
        (box) => left < box[1] && right > box[0] && Math.abs(middle - box[2]) < LINE_PX,
      );
      if (collides || left < 0) return false;
      placed.push([left, right, middle]);
      pen.fillStyle = colour(ink, scheme);
      pen.fillText(text, left, middle);
      return true;
    };
    const label = ({ label, role, shape, spots }: ChartSeries): boolean => {
      const textWidth = pen.measureText(label).width;
      return spots.some((spot) => {
        const [left, right] = [Math.max(x(spot.from_s), 0), Math.min(x(spot.to_s), width)];
        const [floor, ceiling] = [y(spot.low), Math.max(y(spot.high), shape === "area" ? 0 : -STRIP_PX)];
        if (right - left < textWidth + 4 || floor - ceiling < LINE_PX) return false;
        return shape === "area"
          ? write(label, (left + right - textWidth) / 2, (floor + ceiling) / 2 + 0.5, `${role}-on`)
          : write(label, right - textWidth - 2, floor - 8, `${role}-text`);
      });
    };

    for (const { shade, left, right } of bands(plot, chart, width)) {
      const textWidth = pen.measureText(shade.label).width;
      const wanted = textWidth + 6 <= right - left ? left + 3 : right + 3;
      write(shade.label, wanted + textWidth > width ? left - textWidth - 3 : wanted, STRIP_TEXT_Y, "muted");
    }
    if (chart.series.length === 0) write("none in use", 6, height / 2 - 8, "muted");
    if (y(chart.peak.value) < -1 && x(chart.peak.at_s) >= 0 && x(chart.peak.at_s) <= width) {
      const text = `↑ ${chart.peak.label}`;
      const left = Math.max(Math.min(x(chart.peak.at_s) - 3, width - pen.measureText(text).width), 0);
      if (!write(text, left, STRIP_TEXT_Y, "ink")) write(text, left + 8, 8, "ink");
    }
    chart.series.forEach(label);

    pen.fillStyle = colour("ink", scheme);
    pen.strokeStyle = colour("paper", scheme);
    pen.lineWidth = 0.75;
    for (const [timeS, value] of observed) {
      if (x(timeS) < 0 || x(timeS) > width) continue;
      pen.beginPath();
      pen.arc(x(timeS), y(value), 2.25, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  });
}
