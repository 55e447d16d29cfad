/** What is on screen besides the scenario. It is kept in the address and the draft, and every export is made from it. */

import { batch, computed, type Signal, signal } from "@preact/signals";
import type { AxisRequest, ChartKind } from "../../generated/types.ts";

export const VIEWS = ["compare", "edit", "charts", "requests", "map", "tune", "gallery"] as const;
export type View = (typeof VIEWS)[number];
const EDITORS = ["design", "variants", "text"] as const;
export const CHART_KINDS = ["load", "work", "queue", "success", "latency"] as const satisfies ChartKind[];

export const view = signal<View>("compare");
export const editor = signal<(typeof EDITORS)[number]>("design");
/** The variant that the verdict, charts, requests, map, tuner and exports are about. */
export const variantIndex = signal(0);
/** What the comparison's small charts show. */
export const chartKind = signal<ChartKind>("load");
/** The client or service that the Charts view shows, and the index of the variant beside the selected one. */
export const chartSubject = signal<string | undefined>(undefined);
export const chartOpponent = signal<string | undefined>(undefined);
export const mapX = signal<AxisRequest>({});
export const mapY = signal<AxisRequest>({});
/** For the tuner, the config and the note. Undefined is the library in use, and empty is none. */
export const library = signal<string | undefined>(undefined);
/** The path of the `retry` or layer that is tuned and exported. */
export const hop = signal<string | undefined>(undefined);
export const tunesServer = signal(false);

/** The path of the client, service, call or fault in the inspector; empty for the run's own settings. */
export const selected = signal("");
export const dialog = signal<"outage" | "llm" | "import" | "export" | undefined>(undefined);

interface Parameter {
  /** Undefined for the default. */
  encode: () => string | undefined;
  decode: (text: string | undefined) => void;
}

function defineChoice<Value extends string>(state: Signal<Value>, choices: readonly Value[]): Parameter {
  return {
    encode: () => (state.value === choices[0] ? undefined : state.value),
    decode: (text) => {
      state.value = choices.find((choice) => choice === text) ?? (choices[0] as Value);
    },
  };
}

function defineText(state: Signal<string | undefined>): Parameter {
  return {
    encode: () => state.value,
    decode: (text) => {
      state.value = text;
    },
  };
}

/** `LOW:HIGH:PATH`, any of which may be empty. */
function defineAxis(state: Signal<AxisRequest>): Parameter {
  const encode = ({ low, high, path }: AxisRequest): string => [low, high, path].join(":");
  const parseNumber = (text: string): number | undefined =>
    text && Number.isFinite(Number(text)) ? Number(text) : undefined;
  return {
    encode: () => (encode(state.value) === "::" ? undefined : encode(state.value)),
    decode: (text = "::") => {
      const [low = "", high = "", ...path] = text.split(":");
      // A new object would restart the map.
      if (text === encode(state.peek())) return;
      state.value = { low: parseNumber(low), high: parseNumber(high), path: path.join(":") || undefined };
    },
  };
}

const PARAMETERS: Record<string, Parameter> = {
  view: defineChoice(view, VIEWS),
  editor: defineChoice(editor, EDITORS),
  variant: {
    encode: () => (variantIndex.value > 0 ? `${variantIndex.value + 1}` : undefined),
    decode: (text = "") => {
      variantIndex.value = /^[1-9]\d?$/.test(text) ? Number(text) - 1 : 0;
    },
  },
  chart: defineChoice<ChartKind>(chartKind, CHART_KINDS),
  subject: defineText(chartSubject),
  against: defineText(chartOpponent),
  x: defineAxis(mapX),
  y: defineAxis(mapY),
  library: defineText(library),
  hop: defineText(hop),
  server: {
    encode: () => (tunesServer.value ? "1" : undefined),
    decode: (text) => {
      tunesServer.value = text === "1";
    },
  },
};

/** As URL parameters; empty if everything has its default. */
export const viewState = computed((): string => {
  const entries = Object.entries(PARAMETERS).flatMap(([name, { encode }]) => {
    const text = encode();
    return text === undefined ? [] : [[name, text]];
  });
  return new URLSearchParams(entries).toString();
});

/** Anything that `parameters` leaves out, or gets wrong, takes its default. */
export function restoreViewState(parameters: string): void {
  const values = new URLSearchParams(parameters);
  batch(() => {
    for (const [name, { decode }] of Object.entries(PARAMETERS)) decode(values.get(name) ?? undefined);
  });
}

/** For another scenario: keeps only the view, the editor and the chart, which name nothing in a scenario. */
export function resetViewState(): void {
  restoreViewState(`view=${view.peek()}&editor=${editor.peek()}&chart=${chartKind.peek()}`);
}
