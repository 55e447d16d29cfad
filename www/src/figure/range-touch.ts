/** Browsers move a range input's handle on `touchstart`, before it is known whether the gesture is a scroll. */

/** A touch that has moved less than this has no direction yet. */
export const TOUCH_SLOP_PX = 10;

interface Gesture {
  kind: "tap" | "drag" | "scroll";
  startX: number;
  startY: number;
  initialValue: string;
  /** The last value that was suppressed. */
  deferredValue?: string;
}

/**
 * Suppresses the `input` events of a touch until it is a horizontal drag or a completed tap, so that a vertical
 * swipe only scrolls. Accepts null, for use as a Preact ref.
 */
export function guardRangeTouch(input: HTMLInputElement | null): void {
  if (!input) return;
  let gesture: Gesture | undefined;
  // Capturing listeners run before the input's other listeners, whenever those were added.
  const options = { capture: true, passive: true };
  const startGesture = ({ targetTouches: [touch] }: TouchEvent): void => {
    gesture = touch && {
      kind: "tap",
      startX: touch.clientX,
      startY: touch.clientY,
      initialValue: input.value,
    };
  };
  const classifyGesture = ({ targetTouches: [touch] }: TouchEvent): void => {
    if (gesture?.kind !== "tap" || !touch) return;
    const [dx, dy] = [Math.abs(touch.clientX - gesture.startX), Math.abs(touch.clientY - gesture.startY)];
    if (Math.max(dx, dy) >= TOUCH_SLOP_PX) gesture.kind = dx > dy ? "drag" : "scroll";
  };
  const deferInput = (event: Event): void => {
    if (!gesture) return;
    gesture.deferredValue = gesture.kind === "drag" ? undefined : input.value;
    if (gesture.kind === "drag") return;
    event.stopImmediatePropagation();
    input.value = gesture.initialValue;
  };
  const endGesture = ({ type }: TouchEvent): void => {
    const value = type === "touchend" && gesture?.kind !== "scroll" ? gesture?.deferredValue : undefined;
    gesture = undefined;
    if (value === undefined) return;
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  input.addEventListener("touchstart", startGesture, options);
  input.addEventListener("touchmove", classifyGesture, options);
  input.addEventListener("input", deferInput, options);
  input.addEventListener("touchend", endGesture, options);
  input.addEventListener("touchcancel", endGesture, options);
}
