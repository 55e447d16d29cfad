import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { dialog } from "../state/view.ts";
import { pasted, takeFiles } from "./sources.ts";

/** Takes a file dropped, or text pasted, anywhere on the page. */
export function DropCover(): JSX.Element | null {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const listen = <Name extends keyof DocumentEventMap>(
      name: Name,
      hear: (event: DocumentEventMap[Name]) => void,
    ): void => document.addEventListener(name, hear, { signal: controller.signal });
    listen("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(true);
    });
    listen("dragleave", (event) => event.relatedTarget || setOver(false));
    listen("drop", (event) => {
      setOver(false);
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      void takeFiles([...event.dataTransfer.files]);
    });
    listen("paste", (event) => {
      const text = event.clipboardData?.getData("text");
      if (
        !text ||
        (event.target instanceof Element &&
          event.target.closest('input[type="text"], textarea, dialog, .cm-editor'))
      )
        return;
      event.preventDefault();
      pasted.value = text;
      dialog.value = "import";
    });
    return () => controller.abort();
  }, []);
  return isOver ? <div class="drop-cover">Drop a scenario, config, traffic export or log</div> : null;
}
