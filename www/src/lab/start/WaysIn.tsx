import { batch } from "@preact/signals";
import type { JSX } from "preact";
import { openOwn } from "../state/opening.ts";
import { dialog, editor, view } from "../state/view.ts";
import { Icon } from "../ui/Icon.tsx";

const WAYS = [
  ["outage", "bolt", "My service had an outage"],
  ["llm", "gauge", "My LLM calls get 429s"],
  ["import", "file", "Paste or drop a config, error, header dump or traffic file"],
] as const;

function openBlankScenario(): void {
  batch(() => {
    openOwn({
      name: "New scenario",
      clients: { app: { target: "api", rps: 100 } },
      services: { api: { workers: 10, work: { dist: "exponential", mean_ms: 50 } } },
      variants: [{ name: "as written" }],
    });
    view.value = "edit";
    editor.value = "design";
  });
}

export function WaysIn(): JSX.Element {
  return (
    <section class="ways" aria-labelledby="ways-title">
      <h2 id="ways-title">Simulate your own</h2>
      {WAYS.map(([name, icon, label]) => (
        <button
          key={name}
          class="way"
          type="button"
          onClick={() => {
            dialog.value = name;
          }}
        >
          <Icon name={icon} />
          {label}
        </button>
      ))}
      <button class="way" type="button" onClick={openBlankScenario}>
        <Icon name="plus" />
        Start from a blank scenario
      </button>
    </section>
  );
}
