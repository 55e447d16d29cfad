import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Imported } from "../../generated/types.ts";
import { asObject, asText, type JsonObject } from "../edit/json.ts";
import { engine } from "../engine.ts";
import { Prose } from "../forms/Row.tsx";

import { openOwn } from "../state/opening.ts";
import { type Run, useTask } from "../state/task.ts";
import { edit } from "../state/work.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Progress } from "../ui/Progress.tsx";
import { ImportSettings, optionsFrom, type Settings, TIERS_NOTE } from "./ImportSettings.tsx";
import { files, importing, openerFor, pasted, pastedSource, takeFiles } from "./sources.ts";

const TYPING_MS = 200;
/** The usual five variants all replace the backoff, and the point of an import is the user's own. */
const VARIANTS: JsonObject[] = [{ name: "as imported" }, { name: "no retries", policy: "none" }];

interface Understood {
  opener?: Awaited<ReturnType<typeof openerFor>>;
  imported?: Imported;
}

function Said({
  title,
  lines,
  warnings = [],
}: {
  title: string;
  lines: string[];
  warnings?: string[];
}): JSX.Element {
  return (
    <div class="group open">
      <strong>{title}</strong>
      <ul class="bullets">
        {lines.map((line) => (
          <li key={line}>
            <Prose text={line} />
          </li>
        ))}
      </ul>
      {warnings.map((warning) => (
        <p key={warning} class="caveat">
          Not simulated: <Prose text={warning} />
        </p>
      ))}
    </div>
  );
}

function reading(settings: Settings, select: string[]): Run<Understood> | undefined {
  const sources = [...files.value, ...(pasted.value.trim() ? [pastedSource(pasted.value)] : [])];
  const [first] = sources;
  return (
    first &&
    (async (reporter) => {
      const opener = sources.length === 1 ? await openerFor(first, reporter.signal) : undefined;
      if (opener) return { opener };
      const imported = await importing(
        sources,
        optionsFrom(settings, select),
      )({ ...reporter, update: () => {} });
      if (!imported.scenario || settings.into) return { imported };
      const tiers = Number(settings.tiers || 1);
      const scenario = engine.inTiers(
        { variants: VARIANTS, ...asObject(imported.scenario) } as JsonObject,
        tiers,
      );
      return {
        imported: {
          ...imported,
          scenario,
          assumptions: [...imported.assumptions, ...(tiers > 1 ? [TIERS_NOTE] : [])],
        },
      };
    })
  );
}

/** The imported scenario, with what was assumed and left out added to its description so that it stays with it. */
function withAssumptions({ scenario, assumptions, readings }: Imported): JsonObject {
  const leftOut = readings.flatMap(({ untranslated }) => untranslated);
  const parts = [
    asText(asObject(scenario).about),
    assumptions.length > 0 ? `Assumed: ${assumptions.join(" ")}` : "",
    leftOut.length > 0 ? `Not simulated: ${leftOut.join(" ")}` : "",
  ];
  const about = parts.filter(Boolean).join(" ");
  return { ...asObject(scenario), ...(about && { about }) };
}

const nameImport = ({ readings }: Imported): string =>
  `Import of ${readings.map(({ file }) => file).join(", ")}`;

export function ImportDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const [settings, setSettings] = useState<Settings>({});
  // Answers are about the files as they were, so they go when those change.
  const basis = useMemo(() => [files.value, pasted.value], [files.value, pasted.value]);
  const [answers, setAnswers] = useState({ basis, select: [] as string[] });
  const run = useMemo(
    () => reading(settings, answers.basis === basis ? answers.select : []),
    [basis, settings, answers],
  );
  const task = useTask(run, TYPING_MS);
  const { opener, imported } = (!task.isStale && task.result) || {};
  const finish = (): void => {
    if (opener) opener.open();
    else if (imported && settings.into) edit(withAssumptions(imported));
    else if (imported) openOwn({ name: nameImport(imported), ...withAssumptions(imported) });
    files.value = [];
    pasted.value = "";
    onClose();
  };
  return (
    <Dialog title="Paste or drop a file" onClose={onClose}>
      <div class="stack">
        <p class="hint">
          Istio, Envoy, gRPC or resilience4j config; a traffic export; response headers or a 429 message; a
          log of attempts; a scenario or its link. Several files combine. Nothing leaves this browser.
        </p>
        <textarea
          class="code"
          rows={5}
          aria-label="Pasted text"
          placeholder="Paste here"
          spellcheck={false}
          value={pasted.value}
          onInput={(event) => {
            pasted.value = event.currentTarget.value;
          }}
        />
        <div class="advice">
          <label class="button plain file-button">
            Choose files
            <input
              class="hidden"
              type="file"
              multiple
              onChange={({ currentTarget }) => {
                void takeFiles([...(currentTarget.files ?? [])]);
                currentTarget.value = "";
              }}
            />
          </label>
          {files.value.map((file) => (
            <Button
              key={file.name}
              look="quiet"
              icon="close"
              label={`Remove ${file.name}`}
              onClick={() => {
                files.value = files.value.filter((other) => other !== file);
              }}
            >
              {file.name}
            </Button>
          ))}
        </div>
        {run && !opener && <ImportSettings typed={settings} onChange={setSettings} />}
        <Progress task={task} doing="Reading" />
        <div class="stack" role="status">
          {imported?.question && (
            <div class="group open">
              <strong>
                {imported.question.file}: {imported.question.message}
              </strong>
              {imported.question.choices.map((choice) => (
                <Button
                  key={choice}
                  onClick={() =>
                    setAnswers({
                      basis,
                      select: [...(answers.basis === basis ? answers.select : []), choice],
                    })
                  }
                >
                  {choice}
                </Button>
              ))}
            </div>
          )}
          {imported?.readings.map(({ file, kind, notes, untranslated }) => (
            <Said key={file} title={`${file}: ${kind}`} lines={notes} warnings={untranslated} />
          ))}
          {imported?.assumptions.length ? <Said title="Assumed" lines={imported.assumptions} /> : null}
        </div>
        <div class="sheet-foot">
          <Button look="primary" disabled={!opener && !imported?.scenario} onClick={finish}>
            {opener ? `Open this ${opener.kind}` : "Simulate"}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
