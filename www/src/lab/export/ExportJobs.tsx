/** Exports in progress. Each runs until it ends or is cancelled, whatever else is exported and if the dialog closes. */

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { isCancelled } from "../../runtime/index.ts";
import { messageOf } from "../engine.ts";
import { Progress } from "../ui/Progress.tsx";
import type { Format } from "./formats.ts";

interface ExportJob {
  format: Format;
  controller: AbortController;
  share: number;
  error?: string;
}

const jobs = signal<ExportJob[]>([]);

/** Without `change`, removes the job. */
function updateJob(controller: AbortController, change?: Partial<ExportJob>): void {
  jobs.value = jobs.value.flatMap((job) =>
    job.controller !== controller ? job : change ? { ...job, ...change } : [],
  );
}

export async function startExport(format: Format): Promise<void> {
  const controller = new AbortController();
  jobs.value = [...jobs.value.filter(({ error }) => !error), { format, controller, share: 0 }];
  let shownShare = 0;
  const update = (share: number): void => {
    if (share - shownShare < 0.01) return;
    shownShare = share;
    updateJob(controller, { share });
  };
  try {
    await format.save({ signal: controller.signal, update });
    updateJob(controller);
  } catch (error) {
    updateJob(controller, isCancelled(error) ? undefined : { error: messageOf(error) });
  }
}

export function ExportJobs(): JSX.Element {
  return (
    <>
      {jobs.value.map(({ format, controller, share, error }, index) => (
        <Progress
          key={index}
          doing={`Preparing: ${format.name}`}
          task={{
            status: error ? "failed" : "running",
            share,
            error,
            cancel: () => controller.abort(),
            restart: () => void startExport(format),
          }}
        />
      ))}
    </>
  );
}
