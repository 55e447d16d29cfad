import type { JSX } from "preact";
import { guardRangeTouch } from "../../figure/range-touch.ts";
import type { Report, TracedRequest } from "../../generated/types.ts";
import type { JsonObject } from "../edit/json.ts";
import { Button } from "../ui/Button.tsx";
import { Segments } from "../ui/Choice.tsx";
import { count, duration, plural } from "../ui/format.ts";
import { Key } from "./Key.tsx";
import { FILTERS, type Filter, type RequestSelection } from "./selection.ts";
import { attemptsOf, countAttemptsByHop, startOf, succeeded } from "./story.ts";
import { Waterfall } from "./Waterfall.tsx";

function summaryOf(request: TracedRequest): string {
  const endMs = request.spans[0]?.end_ms ?? null;
  const ending =
    endMs === null
      ? "was still in flight at the end"
      : `${succeeded(request) ? "succeeded" : "failed"} after ${duration(endMs - startOf(request))}`;
  return `A request from ${request.client} at ${count(startOf(request) / 1000)} s ${ending}, with ${plural(attemptsOf(request), "attempt")} in all.`;
}

interface Props {
  report: Report;
  scenario: JsonObject;
  selection: RequestSelection;
}

export function RequestStory({ report, scenario, selection }: Props): JSX.Element {
  const { filter, requests, index, request, setFilter, selectIndex } = selection;
  return (
    <section class="card" aria-labelledby="story-title">
      <div class="card-head">
        <h2 id="story-title">One request's story</h2>
        <Segments
          label="Which requests"
          value={filter}
          options={Object.entries(FILTERS).map(([key, [label]]) => [key as Filter, label])}
          onChange={setFilter}
        />
      </div>
      {request ? (
        <>
          <div class="transport">
            <Button
              icon="back"
              label="Earlier request"
              disabled={index === 0}
              onClick={() => selectIndex(index - 1)}
            />
            <Button
              icon="arrow"
              label="Later request"
              disabled={index === requests.length - 1}
              onClick={() => selectIndex(index + 1)}
            />
            <input
              type="range"
              ref={guardRangeTouch}
              aria-label="Traced request"
              aria-valuetext={summaryOf(request)}
              min={0}
              max={requests.length - 1}
              value={index}
              onInput={(event) => selectIndex(event.currentTarget.valueAsNumber)}
            />
            <span class="readout">
              {count(index + 1)} of {count(requests.length)}
            </span>
          </div>
          <p class="story-line">{summaryOf(request)}</p>
          <ul class="hop-attempts" aria-label="Attempts at each tier">
            {countAttemptsByHop(request).map(({ from, to, attemptCount }) => (
              <li key={`${from}.${to}`}>
                {from} → {to}:{" "}
                <strong>
                  {request.truncated && "at least "}
                  {plural(attemptCount, "attempt")}
                </strong>
              </li>
            ))}
          </ul>
          <Waterfall
            key={`${request.client} ${index} ${filter}`}
            request={request}
            scenario={scenario}
            endS={Math.max(report.timeline.end_s, report.finish_seconds)}
          />
          <Key
            entries={{
              first: "first attempt",
              retry: "retry",
              wait: "waiting to send",
              hint: "Retry-After",
              queue: "queued",
              useful: "useful work",
              spent: "work that failed",
              wasted: "work after the caller left",
            }}
          />
        </>
      ) : (
        <p class="empty">None of the {plural(report.trace.length, "traced request")} is of this kind.</p>
      )}
    </section>
  );
}
