/** The editor in the page's own colours, which follow light and dark. */

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const chrome = EditorView.theme({
  "&": {
    maxHeight: "70vh",
    border: "1px solid var(--rsl-rule)",
    borderRadius: "var(--rsl-radius)",
    fontSize: "var(--rsl-text-s)",
    background: "var(--rsl-paper)",
  },
  "&.cm-focused": { outline: "2px solid var(--rsl-accent)" },
  ".cm-scroller": { minHeight: "16em", fontFamily: "var(--rsl-mono)", lineHeight: "1.6" },
  ".cm-content": { outline: "none" },
  ".cm-cursor": { borderLeftColor: "var(--rsl-ink)" },
  ".cm-gutters": { border: "none", background: "var(--rsl-panel)", color: "var(--rsl-muted)" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "var(--hover)" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: "color-mix(in srgb, var(--rsl-accent) 25%, transparent)",
  },
  ".cm-tooltip, .cm-panels": {
    border: "1px solid var(--rsl-rule)",
    background: "var(--rsl-panel)",
    color: "var(--rsl-ink)",
  },
});

const highlighting = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--rsl-first-text)" },
  { tag: tags.string, color: "var(--rsl-good-text)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--rsl-retry-text)" },
  { tag: tags.comment, color: "var(--rsl-muted)", fontStyle: "italic" },
]);

export const editorTheme: Extension = [chrome, syntaxHighlighting(highlighting)];
