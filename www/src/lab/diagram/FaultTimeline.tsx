import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { TOUCH_SLOP_PX } from "../../figure/range-touch.ts";
import { applyEdited, removePart, setValues } from "../edit/actions.ts";
import { asNumber, entriesOf, type JsonObject } from "../edit/json.ts";
import { add } from "../edit/structure.ts";
import { selected } from "../state/view.ts";
import { scenario } from "../state/work.ts";
import { Button } from "../ui/Button.tsx";
import { clamp, count, niceStep, percentOf, snap } from "../ui/format.ts";
import { TimeAxis } from "../ui/TimeAxis.tsx";
import { hasUnreachableTarget, readCallGraph } from "./call-graph.ts";
import { faultCaption } from "./captions.ts";
import { selectPart } from "./select-part.ts";

type Grip = "start" | "whole" | "end";

function FaultBar({
  name,
  fault,
  durationS,
  isUnreachable,
}: {
  name: string;
  fault: JsonObject;
  durationS: number;
  isUnreachable: boolean;
}): JSX.Element {
  const path = `faults.${name}`;
  const span = { atS: asNumber(fault.at_s) ?? 0, forS: asNumber(fault.for_s) ?? 0 };
  const stepS = niceStep(durationS, 120);
  const drag = useRef<{ grip: Grip; x: number; from: typeof span } | undefined>(undefined);
  const hasDragged = useRef(false);

  const shift = (grip: Grip, { atS, forS }: typeof span, byS: number): void => {
    const latestS = grip === "start" ? atS + forS - stepS : durationS - stepS;
    const at = grip === "end" ? atS : clamp(snap(atS + byS, stepS), 0, Math.max(0, latestS));
    const length =
      grip === "whole" ? forS : Math.max(stepS, snap(forS + (grip === "end" ? byS : atS - at), stepS));
    if (at !== span.atS || length !== span.forS)
      setValues({ [`${path}.at_s`]: at, [`${path}.for_s`]: length }, path);
  };
  const shown = (seconds: number): number => clamp(seconds / durationS, 0, 1);
  return (
    <div class="lane">
      <div class="lane-label">
        <strong>{name}</strong>
        <span>{faultCaption(fault)}</span>
        {isUnreachable && <p class="error">No client reaches its target</p>}
      </div>
      <div class="lane-track">
        <button
          type="button"
          class={`fault-bar ${fault.remedy === true ? "remedy" : ""}`}
          style={{
            left: percentOf(shown(span.atS)),
            width: percentOf(shown(span.atS + span.forS) - shown(span.atS)),
          }}
          aria-label={`Fault ${name}, from ${count(span.atS)} s for ${count(span.forS)} s`}
          aria-describedby="fault-keys"
          aria-pressed={selected.value === path}
          onClick={(event) => {
            if (event.detail === 0 || !hasDragged.current) selectPart(path, event);
          }}
          onPointerDown={(event) => {
            const grip = ((event.target as HTMLElement).dataset.grip ?? "whole") as Grip;
            drag.current = { grip, x: event.clientX, from: span };
            event.currentTarget.setPointerCapture(event.pointerId);
            hasDragged.current = false;
          }}
          onPointerMove={(event) => {
            const [held, track] = [drag.current, event.currentTarget.parentElement];
            if (!held || !track) return;
            const distancePx = event.clientX - held.x;
            const thresholdPx = event.pointerType === "touch" ? TOUCH_SLOP_PX : 1;
            if (!hasDragged.current && Math.abs(distancePx) < thresholdPx) return;
            hasDragged.current = true;
            selected.value = path;
            shift(held.grip, held.from, (distancePx / track.clientWidth) * durationS);
          }}
          onLostPointerCapture={() => {
            drag.current = undefined;
          }}
          onKeyDown={(event) => {
            if (event.key === "Delete") removePart(path);
            const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
            if (!direction) return;
            event.preventDefault();
            shift(event.shiftKey ? "end" : "whole", span, direction * stepS);
          }}
        >
          <span data-grip="start" />
          <span class="fault-length">{count(span.forS)} s</span>
          <span data-grip="end" />
        </button>
      </div>
    </div>
  );
}

export function FaultTimeline(): JSX.Element {
  const faults = entriesOf(scenario.value, "faults");
  const durationS = Math.max(asNumber(scenario.value.duration_s) ?? 60, 0.001);
  const [section, name] = selected.value.split(".");
  const { nodes } = readCallGraph(scenario.value);
  return (
    <section class="card first" aria-labelledby="faults-title">
      <div class="card-head">
        <h2 id="faults-title">Faults</h2>
        <p class="hint" id="fault-keys">
          {faults.length
            ? "Drag a bar or its ends. Arrow keys move it; with Shift they resize it."
            : "Nothing goes wrong in this run yet."}
        </p>
        <Button
          icon="plus"
          onClick={() =>
            applyEdited(add(scenario.value, "faults", section === "services" ? name : undefined))
          }
        >
          Add fault
        </Button>
      </div>
      {faults.map(([name, fault]) => (
        <FaultBar
          key={name}
          name={name}
          fault={fault}
          durationS={durationS}
          isUnreachable={hasUnreachableTarget(fault, nodes)}
        />
      ))}
      {faults.length > 0 && <TimeAxis fromS={0} toS={durationS} />}
    </section>
  );
}
