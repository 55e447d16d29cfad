import { figure as count } from "../../figure/numbers.ts";

export { count };

export function duration(ms: number): string {
  if (ms < 1000) return `${count(ms)} ms`;
  if (ms < 180_000) return `${count(ms / 1000)} s`;
  return ms < 10_800_000 ? `${count(snap(ms / 60_000, 0.1))} min` : `${count(snap(ms / 3_600_000, 0.1))} h`;
}

export const plural = (amount: number, noun: string): string =>
  `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** A step of 1, 2 or 5 times a power of ten that cuts `span` into at most `parts`. */
export function niceStep(span: number, parts: number): number {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * ([1, 2, 5].find((times) => times * power * parts >= span) ?? 10);
}

/** Rounds to a multiple of `step`, without the stray digits of binary fractions. */
export const snap = (value: number, step: number): number =>
  Number((Math.round(value / step) * step).toPrecision(12));

export function ticks(from: number, to: number, parts: number): number[] {
  if (!(to > from)) return [];
  const step = niceStep(to - from, parts);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) =>
    snap((first + index) * step, step),
  );
}

export const percentOf = (share: number): string => `${100 * share}%`;
export const clamp = (value: number, low: number, high: number): number =>
  Math.min(Math.max(value, low), high);

export const dollars = (amount: number): string =>
  amount > 0 && amount < 0.01
    ? `$${count(amount)}`
    : amount.toLocaleString("en-US", { style: "currency", currency: "USD" });

export const withUnit = (value: number, unit: string): string =>
  count(value) + (unit === "s" || unit === "ms" ? ` ${unit}` : unit);

/** "100%" is kept for when nothing was lost. */
export const success = (percent: number): string =>
  `${percent < 100 ? Math.min(snap(percent, 0.1), 99.9) : 100}%`;
