import { selected } from "../state/view.ts";

/** The height of the inspector's heading and first fields. */
const MIN_VISIBLE_HEIGHT_PX = 240;

/** Selects `path`, and scrolls its form into view unless `event` came from the keyboard, whose focus must stay visible. */
export function selectPart(path: string, event: MouseEvent): void {
  selected.value = path;
  if (event.detail === 0) return;
  // The form's height limits how far the page can scroll, so it must render first.
  requestAnimationFrame(() => {
    const inspector = document.getElementById("inspector");
    const top = inspector?.getBoundingClientRect().top ?? 0;
    if (top < 0 || top > innerHeight - MIN_VISIBLE_HEIGHT_PX) inspector?.scrollIntoView();
  });
}
