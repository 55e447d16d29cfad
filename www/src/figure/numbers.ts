import type { ChartUnit } from "../generated/types.ts";

/** With commas. `Intl` would spend 30 ms of the page's start on loading its data. */
function grouped(value: number): string {
  return String(value).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** Three figures, or more to keep every whole digit. */
export function figure(value: number): string {
  return grouped(Math.abs(value) < 100 ? Number(value.toPrecision(3)) : Math.round(value));
}

export function exactFigure(value: number): string {
  return grouped(Number(value.toPrecision(9)));
}

export function amount(value: number, unit: ChartUnit): string {
  if (unit === "milliseconds") return value < 1000 ? `${figure(value)} ms` : `${figure(value / 1000)} s`;
  return figure(value) + (unit === "percent" ? "%" : "/s");
}

/** Seconds on a short axis, and minutes or hours where they come out whole on a long one. */
export function time(seconds: number, stepS = 1): string {
  if (stepS >= 3600) return `${exactFigure(seconds / 3600)} h`;
  return stepS >= 120 ? `${exactFigure(seconds / 60)} min` : `${exactFigure(seconds)} s`;
}
