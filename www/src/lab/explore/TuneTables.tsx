import type { ComponentChildren, JSX } from "preact";
import type { Candidate, StressResult } from "../../generated/types.ts";
import { spaced } from "../forms/labels.ts";
import { count, duration, success } from "../ui/format.ts";

function Table({
  label,
  headings,
  children,
}: {
  label: string;
  headings: string[];
  children: ComponentChildren;
}): JSX.Element {
  return (
    <table class="plain-table" aria-label={label}>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

export function CandidateTable({
  listed,
  chosen,
  onPick,
}: {
  listed: Candidate[];
  chosen: Candidate;
  onPick: (candidate: Candidate) => void;
}): JSX.Element {
  return (
    <Table
      label="Candidates, best first"
      headings={["Candidate", "Success", "Peak amplification", "p99 of successes"]}
    >
      {listed.map((candidate) => (
        <tr key={candidate.description}>
          <th scope="row">
            <label class="check">
              <input
                type="radio"
                name="candidate"
                checked={candidate === chosen}
                onChange={() => onPick(candidate)}
              />
              <span>
                {candidate.description}{" "}
                {(!candidate.safe || candidate.confirmed === false) && (
                  <span class="badge bad">not safe</span>
                )}
                {candidate.safe && candidate.confirmed && <span class="badge good">confirmed</span>}
              </span>
            </label>
          </th>
          <td>{success(candidate.success_percent)}</td>
          <td>{count(candidate.peak_amplification)}x</td>
          <td>{candidate.p99_ms === null ? "none" : duration(candidate.p99_ms).replace(" ", "\u00a0")}</td>
        </tr>
      ))}
    </Table>
  );
}

function Result({ result }: { result: StressResult | undefined }): JSX.Element {
  if (!result) return <td>not run</td>;
  return (
    <td>
      <span class={result.passed ? "rsl-good" : "rsl-bad"}>
        {spaced(result.outcome ?? "stopped at a limit")}
      </span>
      {result.outcome && `, ${success(result.success_percent)}, ${count(result.peak_amplification)}x`}
    </td>
  );
}

export function StressTable({
  stresses,
  current,
  chosen,
}: {
  stresses: string[];
  current: Candidate | null;
  chosen: Candidate;
}): JSX.Element {
  return (
    <Table
      label="Outcome, success and peak amplification in each stress"
      headings={["Stress", "As it is", "With this candidate"]}
    >
      {stresses.map((stress) => (
        <tr key={stress}>
          <th scope="row">{stress}</th>
          <Result result={current?.results.find((result) => result.stress === stress)} />
          <Result result={chosen.results.find((result) => result.stress === stress)} />
        </tr>
      ))}
    </Table>
  );
}
