import type { JSX } from "preact";
import { asText } from "../edit/json.ts";
import { presets } from "../engine.ts";
import { Prose } from "../forms/Row.tsx";
import { drafts } from "../state/drafts.ts";
import { openScenario, resume } from "../state/opening.ts";
import { hasOutdatedAbout } from "../state/published.ts";
import { type View, view } from "../state/view.ts";
import { work } from "../state/work.ts";
import { draftTitle, titleOf } from "./titles.ts";

const TABS: [View, string][] = [
  ["compare", "Compare"],
  ["charts", "Charts"],
  ["requests", "Requests"],
  ["map", "Map"],
  ["tune", "Tune"],
  ["edit", "Edit"],
];
const DRAFTS_LISTED = 8;

function ScenarioPicker(): JSX.Element {
  const { scenario, draftId } = work.value;
  const listed = drafts.value.slice(0, DRAFTS_LISTED);
  const preset = presets().find(({ name }) => name === scenario.name);
  const current = draftId ?? asText(preset?.name);
  const pick = (value: string): void => {
    const [draft, chosen] = [
      listed.find(({ id }) => id === value),
      presets().find(({ name }) => name === value),
    ];
    if (draft) resume(draft);
    else if (chosen) openScenario(chosen);
  };
  return (
    <select
      class="scenario-picker"
      aria-label="Scenario"
      value={current}
      onChange={(event) => pick(event.currentTarget.value)}
    >
      {(draftId ? !listed.some(({ id }) => id === draftId) : !preset) && (
        <option value={current}>{titleOf(scenario)}</option>
      )}
      <optgroup label="Presets">
        {presets().map(({ name }) => (
          <option key={name} value={asText(name)}>
            {name}
          </option>
        ))}
      </optgroup>
      {listed.length > 0 && (
        <optgroup label="Your work">
          {listed.map((draft) => (
            <option key={draft.id} value={draft.id}>
              {draftTitle(draft)}
            </option>
          ))}
        </optgroup>
      )}
    </select>
  );
}

export function Heading(): JSX.Element {
  const { scenario } = work.value;
  const about = asText(scenario.about);
  const isChangedPreset = hasOutdatedAbout(work.value);
  return (
    <>
      <div class="heading">
        <h1>
          {titleOf(scenario)}
          {isChangedPreset && <span class="badge">edited: the text below is about the original</span>}
        </h1>
        <ScenarioPicker />
        {about && (
          <p>
            <Prose text={about} />
          </p>
        )}
      </div>
      <nav class="tabs" aria-label="Views">
        {TABS.map(([name, label]) => (
          <button
            key={name}
            type="button"
            aria-current={view.value === name ? "page" : undefined}
            onClick={() => {
              view.value = name;
            }}
          >
            {label}
          </button>
        ))}
      </nav>
    </>
  );
}
