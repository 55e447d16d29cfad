/** A traced request as the rows of a waterfall. */

import type { Span, TracedRequest } from "../../generated/types.ts";
import { spaced } from "../forms/labels.ts";
import { duration } from "../ui/format.ts";

export type Tone = "first" | "retry" | "wait" | "queue" | "useful" | "wasted" | "spent" | "call";

export interface StoryRow {
  span: Span;
  depth: number;
  title: string;
  detail: string;
  tone: Tone;
  hasFailed: boolean;
  /** Its place among the request's spans. */
  index: number;
  /** For an attempt that reached deeper tiers, whether those are shown. */
  isOpen?: boolean;
}

export const attemptsOf = (request: TracedRequest): number =>
  request.spans.filter((span) => span.kind === "attempt").length;
export const startOf = (request: TracedRequest): number => request.spans[0]?.start_ms ?? 0;
export const succeeded = (request: TracedRequest): boolean => request.spans[0]?.result === "ok";

export interface HopAttempts {
  from: string;
  to: string;
  attemptCount: number;
}

/** The request's attempts for each caller and callee, in the order of their first attempts. */
export function countAttemptsByHop({ spans }: TracedRequest): HopAttempts[] {
  const attempts = spans.filter((span) => span.kind === "attempt");
  return [...Map.groupBy(attempts, ({ from, to }) => JSON.stringify([from, to])).values()].map((group) => {
    const { from, to } = group[0] as Span;
    return { from, to, attemptCount: group.length };
  });
}

export function toneOf(span: Span): Tone {
  if (span.kind === "attempt") return span.retry ? "retry" : "first";
  if (span.kind === "work")
    return span.result === "wasted" ? "wasted" : span.result === "ok" ? "useful" : "spent";
  return span.kind === "held" ? "wait" : span.kind;
}

function titleOf(span: Span, ordinal: number): string {
  const call = span.layer > 0 ? `Layer ${span.layer + 1}, call ${ordinal}` : `${span.from} calls ${span.to}`;
  return {
    call,
    attempt: `Attempt ${ordinal}`,
    wait: "Wait",
    held: "Held by the client",
    queue: `Queued at ${span.to}`,
    work: `${span.to} works`,
  }[span.kind];
}

function detailOf(span: Span): string {
  const took = span.end_ms === null ? "still in flight at the end" : duration(span.end_ms - span.start_ms);
  const hint = span.hint_ms === null ? "" : `Retry-After ${duration(span.hint_ms)}`;
  return [spaced(span.result ?? ""), took, hint].filter(Boolean).join(", ");
}

/** A longer story starts with only its first attempt at each tier unfolded. */
const SHORT_STORY_SPANS = 24;

/** Depth first, so that what an attempt caused stands right below it. `toggled` lists the attempts that the reader folded or unfolded. */
export function storyOf({ spans }: TracedRequest, toggled: number[]): StoryRow[] {
  const below = (parent: number | null, depth: number): StoryRow[] => {
    const ordinals = new Map<string, number>();
    return spans.flatMap((span, index) => {
      if (span.parent !== parent) return [];
      ordinals.set(span.kind, (ordinals.get(span.kind) ?? 0) + 1);
      const title = titleOf(span, ordinals.get(span.kind) ?? 1);
      const inside = below(index, depth + 1);
      const startsOpen = spans.length <= SHORT_STORY_SPANS || ordinals.get(span.kind) === 1;
      const canFold = span.kind === "attempt" && inside.some((row) => row.span.kind === "call");
      const isOpen = canFold ? startsOpen !== toggled.includes(index) : undefined;
      const hasFailed = span.result !== null && span.result !== "ok";
      return [
        { span, depth, title, detail: detailOf(span), tone: toneOf(span), hasFailed, index, isOpen },
        ...(isOpen === false ? [] : inside),
      ];
    });
  };
  return below(null, 0);
}
