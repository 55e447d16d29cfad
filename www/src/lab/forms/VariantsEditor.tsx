import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import {
  asList,
  asObject,
  asText,
  freeName,
  type Json,
  type JsonObject,
  readTyped,
  showTyped,
} from "../edit/json.ts";
import { settablePaths } from "../edit/paths.ts";
import { variantsOf } from "../edit/variants.ts";
import { engine } from "../engine.ts";
import { problemsWithin } from "../state/validity.ts";
import { edit, scenario } from "../state/work.ts";
import { Button } from "../ui/Button.tsx";
import { spaced } from "./labels.ts";
import { Errors, Row, TextBox } from "./Row.tsx";

const writeVariants = (variants: JsonObject[], gesture?: string): void =>
  edit({ ...scenario.value, variants }, gesture);

interface Props {
  variant: JsonObject;
  index: number;
  onChange: (variant: JsonObject, gesture?: string) => void;
}

function Changes({ variant, index, onChange }: Props): JSX.Element {
  const changes = asObject(variant.set);
  const paths = useMemo(() => settablePaths(scenario.value), [scenario.value]);
  const [adding, setAdding] = useState("");
  const write = (entries: [string, Json][], gesture?: string): void =>
    onChange({ ...variant, set: Object.fromEntries(entries) }, gesture);
  const add = (event: Event): void => {
    event.preventDefault();
    const path = adding.trim();
    if (!path) return;
    write([...Object.entries(changes), [path, changes[path] ?? paths.get(path)?.value ?? null]]);
    setAdding("");
  };
  return (
    <div class="rows">
      {Object.entries(changes).map(([path, value]) => (
        <div key={path} class="cells change">
          <code>{path}</code>
          <TextBox
            aria-label={`${path} in variant ${index + 1}`}
            text={showTyped(value)}
            placeholder="removed"
            suggestions={paths.get(path)?.words}
            onText={(text) => write(Object.entries({ ...changes, [path]: readTyped(text) }), path)}
          />
          <Button
            look="quiet"
            icon="trash"
            label={`Drop the change to ${path}`}
            onClick={() => write(Object.entries(changes).filter(([other]) => other !== path))}
          />
        </div>
      ))}
      <form class="spread" onSubmit={add}>
        <TextBox
          aria-label={`Setting to change in variant ${index + 1}`}
          placeholder="Type to find a setting's path"
          text={adding}
          suggestions={[...paths.keys()]}
          onText={setAdding}
        />
        <button type="submit" class="button plain">
          Add change
        </button>
      </form>
    </div>
  );
}

export function VariantsEditor(): JSX.Element {
  const variants = variantsOf(scenario.value);
  const replace = (index: number) => (variant: JsonObject, gesture?: string) =>
    writeVariants(variants.with(index, variant), gesture && `variants.${index}.${gesture}`);
  const swap = (index: number): void =>
    writeVariants(
      variants.map(
        (variant, place) =>
          variants[place === index ? index - 1 : place === index - 1 ? index : place] ?? variant,
      ),
    );
  return (
    <section class="card" aria-labelledby="variants-title">
      <div class="card-head">
        <h2 id="variants-title">Variants</h2>
        <p class="hint">
          {asList(scenario.value.variants).length
            ? "Each is the scenario with some changes, run on the same arrivals."
            : "These are your policy and the usual five. Change one to make the list your own."}
        </p>
        <Button
          icon="plus"
          onClick={() =>
            writeVariants([
              ...variants,
              {
                name: freeName(
                  "new variant",
                  variants.map((variant) => asText(variant.name)),
                  " ",
                ),
              },
            ])
          }
        >
          Add variant
        </Button>
      </div>
      {variants.map((variant, index) => {
        const { policy, ...rest } = variant;
        return (
          // biome-ignore lint/a11y/useSemanticElements: a legend cannot hold the buttons beside it.
          <div key={index} class="variant" role="group" aria-label={`Variant ${index + 1}`}>
            <div class="variant-head">
              <Row label="Name" isWide>
                {(wiring) => (
                  <TextBox
                    {...wiring}
                    text={asText(variant.name)}
                    placeholder={asText(policy)}
                    onText={(name) => replace(index)({ ...variant, name: name || null }, "name")}
                  />
                )}
              </Row>
              <Row label="Client policy" isWide>
                {(wiring) => (
                  <select
                    {...wiring}
                    value={asText(policy)}
                    onChange={({ currentTarget }) =>
                      replace(index)(currentTarget.value ? { ...rest, policy: currentTarget.value } : rest)
                    }
                  >
                    <option value="">as in the scenario</option>
                    {[...new Set([...engine.policyNames(), asText(policy)])].filter(Boolean).map((name) => (
                      <option key={name} value={name}>
                        {name === "none" ? "no retries" : spaced(name)}
                      </option>
                    ))}
                  </select>
                )}
              </Row>
              <div class="actions">
                <Button
                  look="quiet"
                  icon="up"
                  label={`Move variant ${index + 1} up`}
                  disabled={index === 0}
                  onClick={() => swap(index)}
                />
                <Button
                  look="quiet"
                  icon="trash"
                  label={`Remove variant ${index + 1}`}
                  disabled={variants.length === 1}
                  onClick={() => writeVariants(variants.filter((_, place) => place !== index))}
                />
              </div>
            </div>
            <Changes variant={variant} index={index} onChange={replace(index)} />
            <Errors messages={problemsWithin(`variants.${index}`)} />
          </div>
        );
      })}
    </section>
  );
}
