/** Where each traced request is at one moment of the playback. */

import type { Span } from "../../generated/types.ts";
import { getPointAlong, type Layout, type Node, type Point } from "../diagram/layout.ts";
import { toneOf } from "./story.ts";

export interface Dot extends Point {
  tone: string;
  span: Span;
}

const SPACING = 10;

/** A real hop takes about a millisecond, so it is drawn as lasting `travelMs`. */
export function dotsAt(spans: Span[], layout: Layout, nowMs: number, travelMs: number): Dot[] {
  const dots: Dot[] = [];
  const parked = new Map<string, number>();
  const [rowCount, firstRowOffset, edgeOffset] = layout.isCompact ? [1, 6, 4] : [2, 9, 7];
  const park = (span: Span, node: Node, side: 1 | -1, tone: string): void => {
    const rowLength = Math.floor((node.width - 16) / SPACING);
    const place = parked.get(`${side} ${node.path}`) ?? 0;
    parked.set(`${side} ${node.path}`, place + 1);
    if (place >= rowLength * rowCount) return;
    const x = node.x - node.width / 2 + 12 + (place % rowLength) * SPACING;
    dots.push({
      x,
      y: node.y + side * (node.height / 2 + firstRowOffset + Math.floor(place / rowLength) * SPACING),
      tone,
      span,
    });
  };
  for (const span of spans) {
    const endMs = span.end_ms ?? Number.POSITIVE_INFINITY;
    if (span.kind === "call" || nowMs < span.start_ms || nowMs >= endMs + travelMs) continue;
    const edge = layout.edges.find(({ from, to }) => from.name === span.from && to.name === span.to);
    if (!edge) continue;
    const travel = (share: number, side: number, tone: string): void => {
      dots.push({ ...getPointAlong(edge.points, share, side * edgeOffset), tone, span });
    };
    if (span.kind === "attempt") {
      const isAnswered = span.result !== "timeout" && span.result !== "cancelled";
      if (nowMs < span.start_ms + travelMs) travel((nowMs - span.start_ms) / travelMs, -1, toneOf(span));
      if (nowMs >= endMs && isAnswered)
        travel(1 - (nowMs - endMs) / travelMs, 1, span.result === "ok" ? "useful" : "failed");
    } else if (nowMs < endMs) {
      if (span.kind === "queue") park(span, edge.to, -1, span.retry ? "retry" : "first");
      else park(span, span.kind === "work" ? edge.to : edge.from, 1, toneOf(span));
    }
  }
  return dots;
}
