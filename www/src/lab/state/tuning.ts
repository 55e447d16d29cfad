/** The library and hop that the tuner, the config and the review note share. */

import { computed } from "@preact/signals";
import type { ExportTarget, TuneOptions } from "../../generated/types.ts";
import { asList, asObject, asText, entriesOf, isWithin, type JsonObject } from "../edit/json.ts";
import { engine, unlessRefused } from "../engine.ts";
import { chosenScenario } from "./results.ts";
import { hop, library, tunesServer } from "./view.ts";

export const TARGETS: Record<ExportTarget, string> = {
  openai: "OpenAI SDK",
  anthropic: "Anthropic SDK",
  tenacity: "tenacity",
  urllib3: "urllib3",
  botocore: "botocore",
  grpc: "gRPC",
  envoy: "Envoy",
  istio: "Istio",
  polly: "Polly",
  resilience4j: "resilience4j",
};

export function listCallers(scenario: JsonObject): [path: string, label: string][] {
  const clients = entriesOf(scenario, "clients").map(([name, { target }]): [string, string] => [
    `clients.${name}.retry`,
    `${name} to ${asText(target)}`,
  ]);
  const calls = entriesOf(scenario, "services").flatMap(([name, { calls }]) =>
    asList(calls).map((call, index): [string, string] => [
      `services.${name}.calls.${index}.retry`,
      `${name} to ${asText(asObject(call).target)}`,
    ]),
  );
  return [...clients, ...calls];
}

const caller = computed(
  () => listCallers(chosenScenario.value ?? {}).find(([path]) => isWithin(hop.value ?? "", path))?.[0],
);

/** The chosen library, or by default the one in use. */
export const tunedLibrary = computed((): ExportTarget | undefined => {
  if (library.value !== undefined)
    return Object.hasOwn(TARGETS, library.value) ? (library.value as ExportTarget) : undefined;
  const layers = unlessRefused(() => engine.retryLayers(chosenScenario.value ?? {}));
  return layers?.findLast(([path]) => path.startsWith(caller.value ?? "clients."))?.[1] ?? undefined;
});

/** A config must be for some library. */
export const configTarget = computed((): ExportTarget => tunedLibrary.value ?? "envoy");

export const tuneOptions = computed(
  (): TuneOptions => ({ caller: caller.value, server: tunesServer.value, library: tunedLibrary.value }),
);
