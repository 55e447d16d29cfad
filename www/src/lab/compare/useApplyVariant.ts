import { useEffect, useState } from "preact/hooks";
import { applyAsVariant } from "../edit/applying.ts";
import { isCurrent } from "../state/results.ts";

/** The breakpoint in `shell.css` under which the cards form one column. */
const SINGLE_COLUMN_QUERY = "(max-width: 960px)";

/**
 * Returns `applyAsVariant`, extended to scroll to the selected row of the comparison: at once, and again when
 * the new variant has run. In one column the row is centred, which moves every Apply button out of the viewport.
 */
export function useApplyVariant(): typeof applyAsVariant {
  const [isPending, setIsPending] = useState(false);
  const hasResult = isCurrent.value;
  useEffect(() => {
    if (!isPending) return;
    const row = document.querySelector(".rsl-table tr.selected");
    row?.scrollIntoView({ block: matchMedia(SINGLE_COLUMN_QUERY).matches ? "center" : "nearest" });
    if (!hasResult) return;
    row?.querySelector("button")?.focus({ preventScroll: true });
    setIsPending(false);
  }, [isPending, hasResult]);
  return (...parameters) => {
    applyAsVariant(...parameters);
    setIsPending(true);
  };
}
