import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isCancelled } from "../../runtime/index.ts";
import { messageOf } from "../engine.ts";

export interface Reporter<Result> {
  signal: AbortSignal;
  /** Tells the share done, with what is known so far if anything is. */
  update: (share: number, partial?: Result) => void;
}

export interface Task<Result> {
  /** The newest result. While `isStale`, it answers an earlier question. */
  result?: Result;
  isStale: boolean;
  status: "idle" | "offered" | "running" | "done" | "cancelled" | "failed";
  share: number;
  error?: string;
  cancel: () => void;
  restart: () => void;
}

export type Run<Result> = (reporter: Reporter<Result>) => Promise<Result>;
type State<Result> = Pick<Task<Result>, "result" | "status" | "share" | "error"> & {
  run?: Run<Result>;
  answered?: Run<Result>;
};

/** Work in the workers for as long as a component is shown. A new `run`, which must be memoised, replaces the last. */
export function useTask<Result>(run: Run<Result> | undefined, delayMs = 0): Task<Result> {
  const [state, setState] = useState<State<Result>>({ status: "idle", share: 0 });
  const [restarts, setRestarts] = useState(0);
  const stop = useRef(() => {});
  // Not after the next paint: until then, outdated work would take cores from what replaces it.
  useLayoutEffect(() => {
    if (!run) return;
    const controller = new AbortController();
    const tell = (news: Partial<State<Result>>): void => {
      if (!controller.signal.aborted) setState((last) => ({ ...last, ...news, run }));
    };
    tell({ status: "running", share: 0, error: undefined });
    const timer = setTimeout(async () => {
      try {
        let toldShare = 0;
        const update = (share: number, partial?: Result): void => {
          if (!partial && share - toldShare < 0.01) return;
          toldShare = share;
          tell(partial ? { share, result: partial, answered: run } : { share });
        };
        tell({
          result: await run({ signal: controller.signal, update }),
          answered: run,
          status: "done",
          share: 1,
        });
      } catch (error) {
        if (!isCancelled(error)) tell({ status: "failed", error: messageOf(error), result: undefined });
      }
    }, delayMs);
    stop.current = () => {
      tell({ status: "cancelled" });
      clearTimeout(timer);
      controller.abort();
    };
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [run, restarts, delayMs]);
  const isCurrent = run !== undefined && state.run === run;
  return {
    result: state.result,
    isStale: !run || state.answered !== run,
    status: isCurrent ? state.status : run ? "running" : "idle",
    share: isCurrent ? state.share : 0,
    error: isCurrent ? state.error : undefined,
    cancel: () => stop.current(),
    restart: () => setRestarts(restarts + 1),
  };
}
