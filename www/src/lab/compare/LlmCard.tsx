import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { LlmPlan } from "../../generated/types.ts";
import { entriesOf, type JsonObject } from "../edit/json.ts";
import { study } from "../engine.ts";
import { useFollowUp } from "../state/follow-up.ts";
import { chosenScenario } from "../state/results.ts";
import { Button } from "../ui/Button.tsx";
import { count, dollars, duration } from "../ui/format.ts";
import { Progress } from "../ui/Progress.tsx";
import { useApplyVariant } from "./useApplyVariant.ts";

export const isLlmWork = (scenario: JsonObject): boolean =>
  entriesOf(scenario, "clients").some(([, client]) => client.tokens !== undefined);

function Tile({
  label,
  value,
  children,
}: {
  label: string;
  value: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div>
      <dt class="hint">{label}</dt>
      <dd class="lead">{value}</dd>
      {children && <dd class="hint">{children}</dd>}
    </div>
  );
}

function Tiles({ plan }: { plan: LlmPlan }): JSX.Element {
  const { figures, safe_concurrency: safe, best_possible_seconds: bestS } = plan;
  const binding = plan.limits.find(({ limit }) => limit === plan.binding_limit);
  const safeKey = Object.keys(safe?.set ?? {})
    .map((path) => path.split(".").pop())
    .find((key) => key === "rps" || key === "users");
  return (
    <dl class="tiles">
      <Tile label="Limit that binds" value={binding?.name ?? "none"} />
      {figures && bestS !== null && (
        <Tile label="Ends after" value={duration(figures.finish_seconds * 1000)}>
          All could be done in {duration(bestS * 1000)} at best
        </Tile>
      )}
      <Tile
        label={safeKey === "rps" ? "Safe rate" : "Safe concurrency"}
        value={safe ? count(safe.value) : "none"}
      >
        {safe && `No 429s; ends after ${duration(safe.figures.finish_seconds * 1000)}`}
      </Tile>
      <Tile label="Failed items" value={count(plan.failed_items)}>
        of {count(figures?.requests ?? 0)}
      </Tile>
      {figures && (
        <Tile
          label="Dollars wasted"
          value={figures.cost_usd > 0 ? dollars(figures.wasted_cost_usd) : "none billed"}
        >
          {figures.cost_usd > 0 && `of ${dollars(figures.cost_usd)} billed`}
        </Tile>
      )}
    </dl>
  );
}

export function LlmCard(): JSX.Element {
  const document = chosenScenario.value;
  const task = useFollowUp(useMemo(() => document && study({ study: "llm", document }), [document]));
  const plan = task.isStale ? undefined : task.result;
  const applyVariant = useApplyVariant();
  const [safe, paced] = [plan?.safe_concurrency, plan?.paced];
  return (
    <section class="card first llm" aria-labelledby="llm-title">
      <div class="card-head">
        <h2 id="llm-title">Limits, time and cost</h2>
        {safe && (
          <Button onClick={() => applyVariant(`safe at ${count(safe.value)}`, safe.set)}>
            Apply the safe setting
          </Button>
        )}
        {paced && <Button onClick={() => applyVariant("paced", paced.set)}>Apply pacing</Button>}
      </div>
      <Progress task={task} doing="Finding the safe concurrency" />
      {plan && <Tiles plan={plan} />}
      {/* The first sentence is the verdict's. */}
      <p>{plan?.sentences.slice(1).join(" ")}</p>
    </section>
  );
}
