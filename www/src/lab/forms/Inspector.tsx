import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { applyEdited, removePart } from "../edit/actions.ts";
import { asList, asObject, isObject, type JsonObject, type Section } from "../edit/json.ts";
import { rename, takenNames } from "../edit/structure.ts";
import { problemsIn, shapeOf } from "../engine.ts";
import { selected } from "../state/view.ts";
import { opening, scenario } from "../state/work.ts";
import { Button } from "../ui/Button.tsx";
import { Form } from "./Form.tsx";
import { CallForm, ClientForm, FaultForm, ServiceForm } from "./PartForms.tsx";
import { Row } from "./Row.tsx";

interface NameFieldProps {
  section: Section;
  name: string;
  onRename: (newPath: string) => void;
}

/** Renames on Enter or on leaving the box, since each keystroke would move every path below it. */
function NameField({ section, name, onRename }: NameFieldProps): JSX.Element {
  const [typed, setTyped] = useState({ of: name, text: name });
  const text = typed.of === name ? typed.text : name;
  const next = text.trim();
  const refusal = takenNames(scenario.value, section).includes(next)
    ? `"${next}" is taken`
    : problemsIn({ services: { [next]: {} } }).find(({ path }) => path.startsWith("services"))?.message;
  const errors = next !== name && refusal ? [refusal] : [];
  const commit = (): void => {
    if (next === name || refusal) return;
    setTyped({ of: next, text: next });
    onRename(`${section}.${next}`);
    applyEdited({ scenario: rename(scenario.value, section, name, next), selected: `${section}.${next}` });
  };
  return (
    <Row label="Name" errors={errors}>
      {(wiring) => (
        <input
          {...wiring}
          type="text"
          autocomplete="off"
          value={text}
          onInput={(event) => setTyped({ of: name, text: event.currentTarget.value })}
          onChange={commit}
        />
      )}
    </Row>
  );
}

const FORMS = { clients: ClientForm, services: ServiceForm, faults: FaultForm };
const TITLES = { clients: "Client", services: "Service", faults: "Fault" };

function selectedPart(): { section: Section; name: string; isCall: boolean; value: JsonObject } | undefined {
  const [section, name = "", , index] = selected.value.split(".") as [Section, string?, string?, string?];
  const entry = asObject(scenario.value[section])[name];
  const value = index === undefined ? entry : asList(asObject(entry).calls)[Number(index)];
  return isObject(value) ? { section, name, isCall: index !== undefined, value } : undefined;
}

/** The form of whatever is selected on the diagram or the timeline, or else of the run as a whole. */
export function Inspector(): JSX.Element {
  const part = selectedPart();
  const path = part ? selected.value : "";
  // A rename changes the path but must keep the key: remounting the form would drop the focus.
  const form = useRef({ path, key: 0 }).current;
  if (form.path !== path) Object.assign(form, { path, key: form.key + 1 });
  const PartForm = part?.isCall ? CallForm : FORMS[part?.section ?? "clients"];
  const title = part
    ? part.isCall
      ? `Call from ${part.name}`
      : `${TITLES[part.section]} ${part.name}`
    : "Run settings";
  return (
    <section id="inspector" class="card inspector" aria-labelledby="inspector-title" tabIndex={-1}>
      <div class="card-head">
        <h2 id="inspector-title">{title}</h2>
        {part && (
          <div class="actions">
            <Button
              look="quiet"
              onClick={() => {
                selected.value = "";
              }}
            >
              Run settings
            </Button>
            <Button
              look="quiet"
              icon="trash"
              label={`Remove ${title.charAt(0).toLowerCase()}${title.slice(1)}`}
              onClick={() => removePart(path)}
            />
          </div>
        )}
      </div>
      {part && !part.isCall && (
        <NameField
          key={part.section}
          section={part.section}
          name={part.name}
          onRename={(newPath) => {
            form.path = newPath;
          }}
        />
      )}
      {part ? (
        <PartForm key={`${opening.value} ${form.key}`} path={path} value={part.value} />
      ) : (
        <Form
          key={opening.value}
          path=""
          shape={shapeOf("Scenario")}
          value={scenario.value}
          usual={["name", "about", "duration_s", "seed"]}
          omit={["clients", "services", "faults", "variants", "controls"]}
        />
      )}
    </section>
  );
}
