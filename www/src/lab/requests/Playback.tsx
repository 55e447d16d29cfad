import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { guardRangeTouch } from "../../figure/range-touch.ts";
import type { Report } from "../../generated/types.ts";
import { boxOf, Diagram, NodeFace } from "../diagram/Diagram.tsx";
import type { Edge, Layout, Node } from "../diagram/layout.ts";
import { asNumber, entriesOf, type JsonObject } from "../edit/json.ts";
import { Button } from "../ui/Button.tsx";
import { Picker } from "../ui/Choice.tsx";
import { count, niceStep, percentOf, plural } from "../ui/format.ts";
import { dotsAt } from "./dots.ts";
import { FaultBands } from "./FaultBands.tsx";
import { Key } from "./Key.tsx";
import type { RequestSelection } from "./selection.ts";
import { countAttemptsByHop, startOf } from "./story.ts";

/** At normal speed any run plays in about this long. */
const PLAY_S = 40;
const TRAVEL_MS = 600;
const STILL_FRAME_MS = 1000;

/** Calls `advance` with the real time that has passed: each frame, or once a second where motion is unwelcome. */
function useClock(isPlaying: boolean, advance: (realMs: number) => void): void {
  useEffect(() => {
    if (!isPlaying) return;
    const leastMs = matchMedia("(prefers-reduced-motion: reduce)").matches ? STILL_FRAME_MS : 0;
    let lastMs = performance.now();
    let frame = requestAnimationFrame(function tick(nowMs) {
      if (nowMs - lastMs >= leastMs) {
        advance(Math.min(nowMs - lastMs, STILL_FRAME_MS));
        lastMs = nowMs;
      }
      frame = requestAnimationFrame(tick);
    });
    return () => cancelAnimationFrame(frame);
  }, [isPlaying, advance]);
}

interface Props {
  report: Report;
  scenario: JsonObject;
  selection: RequestSelection;
}

export function Playback({ report, scenario, selection }: Props): JSX.Element {
  const { request, changeCount } = selection;
  const { timeline } = report;
  const faults = entriesOf(scenario, "faults");
  const [positionS, setPositionS] = useState(() =>
    Math.max(0, (asNumber(faults[0]?.[1].at_s) ?? 0) - timeline.end_s / PLAY_S),
  );
  const [isStarted, setStarted] = useState(false);
  const [pace, setPace] = useState("1");
  const nowS = Math.min(positionS, timeline.end_s);
  const isPlaying = isStarted && nowS < timeline.end_s;
  const speed = (Number(pace) * timeline.end_s) / PLAY_S;
  useClock(
    isPlaying,
    useMemo(() => (realMs) => setPositionS((seconds) => seconds + (speed * realMs) / 1000), [speed]),
  );
  // Only the user's choice seeks: a new report leaves the position alone.
  useLayoutEffect(() => {
    if (changeCount === 0 || !request) return;
    setStarted(false);
    // Just after the start, so that rounding cannot put the position before the first span.
    setPositionS((startOf(request) + 0.001) / 1000);
  }, [changeCount]);
  const selectedSpans = useMemo(() => new Set(request?.spans), [request]);
  // The selected request comes first, since a box has room for a limited number of dots.
  const spans = useMemo(
    () => [...new Set([...selectedSpans, ...report.trace.flatMap((traced) => traced.spans)])],
    [report, selectedSpans],
  );
  const hops = useMemo(() => (request ? countAttemptsByHop(request) : []), [request]);
  const getAttemptCount = ({ from, to }: Edge): number =>
    hops.find((hop) => hop.from === from.name && hop.to === to.name)?.attemptCount ?? 0;

  const bucket = Math.min(Math.floor((nowS * 1000) / timeline.bucket_ms), timeline.requests.length - 1);
  const stateOf = ({ name, isClient }: Node): string => {
    const service = timeline.services[name];
    if (isClient || !service) return `${count(timeline.clients[name]?.under_way[bucket] ?? 0)} in flight`;
    return `${count(service.queue[bucket] ?? 0)} queued, ${count(service.busy[bucket] ?? 0)} busy`;
  };
  const isHit = (node: Node): boolean =>
    faults.some(([, fault]) => {
      const sinceS = nowS - (asNumber(fault.at_s) ?? 0);
      return fault.target === node.name && sinceS >= 0 && sinceS < (asNumber(fault.for_s) ?? 0);
    });
  const fullness = ({ name }: Node): number =>
    (timeline.services[name]?.queue[bucket] ?? 0) / Math.max(10, report.services[name]?.peak_queue ?? 0);
  const draw = (layout: Layout): JSX.Element => (
    <>
      {layout.nodes.map((node) => (
        <div
          key={node.path}
          class={`node ${node.isReachable ? "" : "unreachable"} ${isHit(node) ? "hit" : ""}`}
          style={boxOf(node)}
        >
          <NodeFace node={node} caption={stateOf(node)} />
          {isHit(node) && <span class="node-flag">fault</span>}
          {!node.isClient && <span class="node-queue" style={{ width: percentOf(fullness(node)) }} />}
        </div>
      ))}
      {layout.edges.filter(getAttemptCount).map((edge) => (
        <span
          key={edge.path}
          class="hop selected"
          style={{ left: `${edge.label.x}px`, top: `${edge.label.y}px` }}
        >
          {layout.isCompact ? count(getAttemptCount(edge)) : plural(getAttemptCount(edge), "attempt")}
        </span>
      ))}
      <svg class="dots" width={layout.width} height={layout.height} aria-hidden="true">
        {dotsAt(spans, layout, nowS * 1000, TRAVEL_MS * speed)
          .toReversed()
          .map(({ x, y, tone, span }, index) => (
            <circle
              key={index}
              class={`tone-${tone} ${selectedSpans.has(span) ? "selected" : ""}`}
              cx={x}
              cy={y}
              r={selectedSpans.has(span) ? 6 : 3.5}
            />
          ))}
      </svg>
    </>
  );
  const toggle = (): void => {
    if (nowS >= timeline.end_s) setPositionS(0);
    setStarted(!isPlaying);
  };
  return (
    <section class="card" aria-labelledby="playback-title">
      <div class="card-head">
        <h2 id="playback-title">Playback</h2>
        <p class="hint">
          Dots are {plural(report.trace.length, "traced request")} out of {count(report.requests)}; the
          numbers count them all.
        </p>
        <Picker
          label="Speed"
          value={pace}
          options={[
            ["0.1", "slowest"],
            ["0.3", "slow"],
            ["1", "normal"],
            ["3", "fast"],
          ]}
          onChange={setPace}
        />
      </div>
      <Diagram scenario={scenario} isHighlighted={(edge) => getAttemptCount(edge) > 0}>
        {draw}
      </Diagram>
      <div class="transport playback-controls">
        <Button look="primary" icon={isPlaying ? "pause" : "play"} onClick={toggle}>
          {isPlaying ? "Pause" : "Play"}
        </Button>
        <div class="scrubber">
          <FaultBands scenario={scenario} fromS={0} toS={timeline.end_s} />
          {request && (
            <span
              class="request-marker"
              role="img"
              aria-label={`The selected request starts at ${count(startOf(request) / 1000)} s`}
              style={{ "--share": Math.min(startOf(request) / 1000 / timeline.end_s, 1) }}
            />
          )}
          <input
            type="range"
            ref={guardRangeTouch}
            aria-label="Time"
            aria-valuetext={`${nowS.toFixed(1)} seconds`}
            min={0}
            max={timeline.end_s}
            step={niceStep(timeline.end_s, 1200)}
            value={nowS}
            onInput={(event) => setPositionS(event.currentTarget.valueAsNumber)}
          />
        </div>
        <span class="readout">{nowS.toFixed(1)} s</span>
      </div>
      <Key
        entries={{
          first: "first attempt",
          retry: "retry",
          useful: "success",
          failed: "error or wasted work",
          wait: "waiting to retry",
        }}
      />
      <p class="hint">
        Queued attempts line up above a service; work and waits sit below. The request selected below has
        ringed dots, and its attempts are counted on the arrows.
      </p>
    </section>
  );
}
