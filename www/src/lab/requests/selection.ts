/** The traced request that the waterfall shows and the playback marks. */

import { useMemo, useState } from "preact/hooks";
import type { Report, TracedRequest } from "../../generated/types.ts";
import { attemptsOf, succeeded } from "./story.ts";

export const FILTERS = {
  all: ["All", () => true],
  rescued: [
    "Saved by a retry",
    (request: TracedRequest) => succeeded(request) && request.spans.some((span) => span.retry),
  ],
  failed: ["Failed", (request: TracedRequest) => !succeeded(request)],
} as const;
export type Filter = keyof typeof FILTERS;

export interface RequestSelection {
  filter: Filter;
  /** The traced requests that pass `filter`. */
  requests: TracedRequest[];
  index: number;
  request: TracedRequest | undefined;
  /** How many times the user has changed the selection. */
  changeCount: number;
  setFilter: (filter: Filter) => void;
  selectIndex: (index: number) => void;
}

/** Until an index is selected, the selection is the request with the most attempts. */
export function useRequestSelection(report: Report): RequestSelection {
  const [state, setState] = useState<{ filter: Filter; index?: number; changeCount: number }>({
    filter: "all",
    changeCount: 0,
  });
  const { filter, changeCount } = state;
  const requests = useMemo(() => report.trace.filter(FILTERS[filter][1]), [report, filter]);
  const defaultIndex = useMemo(() => {
    const attempts = requests.map(attemptsOf);
    return attempts.indexOf(Math.max(...attempts));
  }, [requests]);
  const index = Math.min(state.index ?? defaultIndex, requests.length - 1);
  return {
    filter,
    requests,
    index,
    request: requests[index],
    changeCount,
    setFilter: (next) => setState({ filter: next, changeCount: changeCount + 1 }),
    selectIndex: (next) => setState({ filter, index: next, changeCount: changeCount + 1 }),
  };
}
