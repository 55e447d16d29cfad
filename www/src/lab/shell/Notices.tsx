import { batch } from "@preact/signals";
import type { JSX } from "preact";
import { Prose } from "../forms/Row.tsx";
import { notice, notify } from "../state/notices.ts";
import { shown } from "../state/results.ts";
import { problems } from "../state/validity.ts";
import { editor, selected, view } from "../state/view.ts";
import { work } from "../state/work.ts";
import { Button } from "../ui/Button.tsx";

export function NoticeBar(): JSX.Element {
  const said = notice.value;
  return (
    <div role="status">
      {said && (
        <div class={`notice ${said.tone}-tone`}>
          <div>
            <p>{said.text}</p>
            {said.details?.map((detail) => (
              <p key={detail} class="hint">
                <Prose text={detail} />
              </p>
            ))}
          </div>
          {said.action && <Button onClick={said.action.run}>{said.action.label}</Button>}
          <Button look="quiet" icon="close" label="Dismiss" onClick={() => notify(undefined)} />
        </div>
      )}
    </div>
  );
}

function openText(): void {
  batch(() => {
    view.value = "edit";
    editor.value = "text";
  });
}

function goTo(path: string): void {
  const part = /^(services\.[^.]+\.calls\.\d+|(clients|services|faults)\.[^.]+)/.exec(path);
  batch(() => {
    view.value = "edit";
    // Someone who writes the scenario as text fixes it there.
    if (!work.value.source) editor.value = /^(variants|controls)/.test(path) ? "variants" : "design";
    else editor.value = "text";
    selected.value = part?.[0] ?? "";
  });
  requestAnimationFrame(() => document.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus());
}

/** Everything that stops the scenario from running, each with a way to its field. */
export function ProblemList(): JSX.Element {
  return (
    <div role="alert">
      {work.value.unreadText !== undefined && (
        <div class="notice error-tone">
          <div>
            The scenario's text has a syntax error, so this shows its last readable version. Edits here are
            kept.
          </div>
          <Button onClick={openText}>Fix the text</Button>
        </div>
      )}
      {problems.value.length > 0 && (
        <div class="notice error-tone">
          <div>
            <p>
              This scenario cannot run yet.
              {shown.value && " The results shown are from the last one that could."}
            </p>
            <ul class="problems">
              {problems.value.map(({ path, message }) => (
                <li key={path + message}>
                  {path && (
                    <button type="button" class="link" onClick={() => goTo(path)}>
                      {path}
                    </button>
                  )}{" "}
                  <Prose text={message} />
                </li>
              ))}
            </ul>
          </div>
        </div>
      )}
    </div>
  );
}
