/** Reads what an author wrote on the element. */

import type { Figure } from "../figure/figure-view.ts";
import type { Bindings, FigureSettings, JsonValue, Theme } from "../generated/types.ts";

export const ATTRIBUTES =
  "preset scenario src set heading caption variants charts controls theme table lab".split(" ");

type Read = (name: string) => string | null;

/** The same as for a scenario file on the command line. */
const LARGEST_FILE_BYTES = 16 * 2 ** 20;

async function download(url: string): Promise<string> {
  const failure = (why: string): Error => new Error(`src: cannot load ${url} (${why})`);
  const response = await fetch(url).catch(() => {
    throw failure("it is unreachable, or its server does not allow this page to read it");
  });
  if (!response.ok) throw failure(`status ${response.status}`);
  let bytes = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > LARGEST_FILE_BYTES) stream.terminate();
      else stream.enqueue(chunk);
    },
  });
  const text = await new Response(response.body?.pipeThrough(limited)).text();
  if (bytes > LARGEST_FILE_BYTES) throw failure("it is over the limit of 16 MB");
  return text;
}

async function source(engine: Bindings, read: Read): Promise<Figure> {
  const [preset, link, src] = [read("preset"), read("scenario"), read("src")];
  if ([preset, link, src].filter(Boolean).length !== 1)
    throw new Error("Give one of preset, scenario and src.");
  if (link) {
    const { scenario, figure, notice } = engine.decodeLink(link);
    return { scenario, settings: figure, notice };
  }
  return {
    scenario: src ? engine.parseScenario(await download(src)) : engine.preset(preset ?? ""),
    settings: {},
  };
}

/** Splits at commas, except those inside a known name. */
export function items(text: string, known: string[] = []): string[] {
  const pieces = text.split(",");
  const found: string[] = [];
  while (pieces.length > 0) {
    const joined = (count: number): string => pieces.slice(0, count).join(",").trim();
    const longest = pieces.slice(0, 16).findLastIndex((_, index) => known.includes(joined(index + 1)));
    const count = Math.max(longest + 1, 1);
    found.push(joined(count));
    pieces.splice(0, count);
  }
  return found.filter(Boolean);
}

/** As the command line's `--set`: JSON, or failing that a bare word. */
function change(text: string): [path: string, value: JsonValue] {
  // The name of a client, service or fault may contain "=", and a key never does.
  const [, path, value] =
    /^((?:clients|services|faults)\.[^.]+?)\s*=\s*(null|\{.*\})$/s.exec(text) ??
    /^((?:clients|services|faults)\.[^.]+\.[\w.]+|.+?)\s*=\s*(.+)$/s.exec(text) ??
    [];
  if (!path || !value) throw new Error(`set: expected PATH=VALUE, not "${text}"`);
  try {
    return [path, JSON.parse(value)];
  } catch {
    return [path, value];
  }
}

export async function readFigure(engine: Bindings, read: Read): Promise<Figure> {
  const figure = await source(engine, read);
  const [set, variants, theme, table] = [read("set"), read("variants"), read("theme"), read("table")];
  const changes = items(set ?? "").map(change);
  // The scenario's own words describe all of its variants, unchanged.
  const caption = read("caption") ?? (set || variants ? "" : null);
  for (const [key, text] of [
    ["name", read("heading")],
    ["about", caption],
  ] as const) {
    if (text !== null) changes.push([key, text || null]);
  }
  const scenario = engine.setValues(figure.scenario, changes);

  const settings: FigureSettings = { ...figure.settings };
  if (variants) settings.variants = items(variants, engine.outlineFigure(scenario, { charts: [] }).variants);
  for (const key of ["charts", "controls"] as const) {
    const text = read(key);
    if (text !== null) settings[key] = text === "none" ? [] : items(text);
  }
  if (theme && !["auto", "light", "dark"].includes(theme))
    throw new Error("theme: must be auto, light or dark");
  if (theme) settings.theme = theme as Theme;
  if (table !== null) settings.table = table !== "false" && table !== "none";
  return { ...figure, scenario, settings };
}
