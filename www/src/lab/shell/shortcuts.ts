import { redo, undo } from "../state/work.ts";

/** Undo and redo by keyboard. A text box keeps the browser's own, and a dialog hides the scenario. */
export function listenForShortcuts(): void {
  addEventListener("keydown", (event) => {
    const isTyping =
      event.target instanceof Element &&
      event.target.closest('input[type="text"], textarea, dialog, .cm-editor');
    const key = event.key.toLowerCase();
    if (isTyping || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    if (key === "y" || event.shiftKey) redo();
    else undo();
  });
}
