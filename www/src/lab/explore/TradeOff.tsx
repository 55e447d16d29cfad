import type { JSX } from "preact";
import type { Candidate } from "../../generated/types.ts";
import { Key } from "../requests/Key.tsx";
import { count, percentOf, ticks } from "../ui/format.ts";

interface Props {
  candidates: Candidate[];
  /** Those that get a name on the chart. */
  named: [name: string, candidate: Candidate | null | undefined][];
  onPick: (candidate: Candidate) => void;
}

function scale(values: number[], leastSpan: number): { share: (value: number) => number; marks: number[] } {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const margin = Math.max(most - least, leastSpan) * 0.1;
  const [low, high] = [least - margin, most + margin];
  return { share: (value) => (value - low) / (high - low), marks: ticks(low, high, 6) };
}

/** Success against load for each candidate. The table below it says the same in text. */
export function TradeOff({ candidates, named, onPick }: Props): JSX.Element | null {
  // One that was dropped early has figures for only some stresses, which do not compare.
  const drawn = [...candidates, ...named.flatMap(([, candidate]) => candidate ?? [])].filter(
    (candidate) => !candidate.stopped_early,
  );
  if (drawn.length === 0) return null;
  const x = scale(
    drawn.map((candidate) => candidate.peak_amplification),
    0.5,
  );
  const y = scale(
    drawn.map((candidate) => candidate.success_percent),
    1,
  );
  const place = (candidate: Candidate): Record<string, string> => ({
    left: percentOf(x.share(candidate.peak_amplification)),
    bottom: percentOf(y.share(candidate.success_percent)),
  });
  const tone = (candidate: Candidate): string =>
    !candidate.safe ? "failed" : candidate.on_frontier ? "useful" : "call";
  return (
    <div>
      <div
        class="map"
        role="img"
        aria-label={`Success against peak amplification for ${drawn.length} candidates. The best are listed below.`}
      >
        <strong class="map-title-y">Success, mean over the stresses</strong>
        <div class="map-ticks along-bottom">
          {y.marks
            .filter((mark) => mark <= 100)
            .map((mark) => (
              <span key={mark} style={{ bottom: percentOf(y.share(mark)) }}>
                {mark}%
              </span>
            ))}
        </div>
        <div class="scatter">
          {drawn.toReversed().map((candidate, index) => (
            <span
              key={index}
              class={`point tone-${tone(candidate)}`}
              style={place(candidate)}
              title={candidate.description}
              onPointerDown={() => onPick(candidate)}
            />
          ))}
          {named.map(
            ([name, candidate], index) =>
              candidate &&
              !candidate.stopped_early && (
                <span
                  key={name}
                  class={`point-name ${index ? "below" : ""} ${x.share(candidate.peak_amplification) > 0.6 ? "leftwards" : ""}`}
                  style={place(candidate)}
                >
                  <span>{name}</span>
                </span>
              ),
          )}
        </div>
        <div class="map-ticks along-left">
          {x.marks.map((mark) => (
            <span key={mark} style={{ left: percentOf(x.share(mark)) }}>
              {count(mark)}x
            </span>
          ))}
        </div>
        <strong class="map-title-x">Peak amplification, worst stress</strong>
      </div>
      <Key
        entries={{
          useful: "safe, and unbeaten on success, load and latency together",
          call: "safe",
          failed: "not safe",
        }}
      />
    </div>
  );
}
