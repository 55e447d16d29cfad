/** Files and pasted text on their way in. They stay in this tab; only what is read from them goes further. */

import { signal } from "@preact/signals";
import type { Imported, ImportOptions } from "../../generated/types.ts";
import { isObject } from "../edit/json.ts";
import { engine, messageOf, pool, readScenarioText, unlessRefused } from "../engine.ts";
import { openLog } from "../state/log.ts";
import { notify } from "../state/notices.ts";
import { openOwn } from "../state/opening.ts";
import type { Run } from "../state/task.ts";
import { dialog } from "../state/view.ts";

export interface Source {
  name: string;
  bytes: Uint8Array;
}

export const files = signal<Source[]>([]);
export const pasted = signal("");

export const pastedSource = (text: string): Source => ({
  name: "Pasted text",
  bytes: new TextEncoder().encode(text),
});

export const importing =
  (sources: Source[], options: ImportOptions): Run<Imported> =>
  ({ signal }) =>
    pool.call("importFiles", [sources.map(({ name }) => name), sources.map(({ bytes }) => bytes), options], {
      signal,
    });

/** The file's text, or undefined if only the engine can decode it, as with UTF-16. */
function decodeScenarioText(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder().decode(bytes);
  return unlessRefused(() => readScenarioText(text)) && text;
}

/** A scenario, log or link is opened as it is, with nothing to import. Gives the way to do so, if it is one. */
export async function openerFor(
  { name, bytes }: Source,
  signal?: AbortSignal,
): Promise<{ kind: string; open: () => void } | undefined> {
  const [link] = /#v\d+-[\w\s-]*(&\S*)?/.exec(new TextDecoder().decode(bytes.subarray(0, 1e6))) ?? [];
  if (link && name === pastedSource("").name)
    return { kind: "link", open: () => location.assign(link.replaceAll(/\s/g, "")) };
  if (await pool.call("isLog", [bytes], { signal })) {
    const audit = await pool.call("auditLog", [bytes], { signal });
    return { kind: "log", open: () => openLog(audit) };
  }
  if (/\.[ct]sv$/i.test(name)) return undefined;
  const read: unknown = await pool.call("readScenarioFile", [bytes], { signal }).catch(() => undefined);
  return isObject(read) && ("clients" in read || "baseline_rps" in read)
    ? { kind: "scenario", open: () => openOwn(read, decodeScenarioText(bytes)) }
    : undefined;
}

/** Takes chosen or dropped files. One byte past the limit is enough for the reader to refuse a larger one. */
export async function takeFiles(chosen: File[]): Promise<void> {
  try {
    const read = async (file: File): Promise<Source> => ({
      name: file.name,
      bytes: new Uint8Array(await file.slice(0, engine.largestFileBytes() + 1).arrayBuffer()),
    });
    const sources = await Promise.all(chosen.map(read));
    const [only] = sources.length === 1 ? sources : [];
    const opener = only && (await openerFor(only).catch(() => undefined));
    if (opener) {
      opener.open();
      return;
    }
    files.value = [
      ...files.value.filter(({ name }) => !sources.some((source) => source.name === name)),
      ...sources,
    ];
    dialog.value = "import";
  } catch (error) {
    dialog.value = undefined;
    notify({ tone: "error", text: `That could not be read as a file: ${messageOf(error)}` });
  }
}
