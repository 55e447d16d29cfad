import { json } from "@codemirror/lang-json";
import { yaml } from "@codemirror/lang-yaml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { basicSetup, EditorView } from "codemirror";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { parseDocument } from "yaml";
import type { Problem } from "../../generated/types.ts";
import { messageOf, readScenarioText } from "../engine.ts";
import { Prose } from "../forms/Row.tsx";
import { problems } from "../state/validity.ts";
import { editText, work } from "../state/work.ts";
import { Button, CopyButton } from "../ui/Button.tsx";
import { completeFromSchema } from "./completion.ts";
import { renderText, typeText } from "./current-text.ts";
import { editorTheme } from "./editor-theme.ts";
import { findPathRange, type Range } from "./locations.ts";
import { isJsonText } from "./source.ts";

interface TextError extends Range {
  lineNumber: number;
  message: string;
}

/** The syntax error if there is one, and otherwise each problem at its key. */
function locateErrors(text: string, isReadable: boolean, found: Problem[]): TextError[] {
  const lines = EditorState.create({ doc: text }).doc;
  try {
    if (!isReadable) readScenarioText(text);
  } catch (error) {
    const message = messageOf(error);
    const line = lines.line(Math.min(Number(/line ([1-9]\d*)/.exec(message)?.[1] ?? 1), lines.lines));
    return [{ from: line.from, to: line.to, lineNumber: line.number, message }];
  }
  const document = found.length > 0 ? parseDocument(text) : undefined;
  return found.flatMap(({ path, message }) => {
    if (!document) return [];
    const { from, to } = findPathRange(document, path);
    const line = lines.lineAt(from);
    return {
      from,
      to: Math.min(to, line.to),
      lineNumber: line.number,
      message: path ? `${path}: ${message}` : message,
    };
  });
}

/** Replaces only what differs, so that the cursor and the scroll position stay. */
function replaceText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const limit = Math.min(old.length, text.length);
  let [prefix, suffix] = [0, 0];
  while (prefix < limit && old[prefix] === text[prefix]) prefix++;
  while (prefix + suffix < limit && old.at(-1 - suffix) === text.at(-1 - suffix)) suffix++;
  const changes = { from: prefix, to: old.length - suffix, insert: text.slice(prefix, text.length - suffix) };
  view.dispatch({ changes, annotations: [Transaction.remote.of(true), Transaction.addToHistory.of(false)] });
}

const language = new Compartment();

function createView(parent: HTMLElement): EditorView {
  const extensions = [
    basicSetup,
    editorTheme,
    lintGutter(),
    language.of([]),
    EditorView.lineWrapping,
    EditorState.languageData.of(() => [{ autocomplete: completeFromSchema }]),
    EditorView.contentAttributes.of({
      "aria-label": "Scenario text",
      "aria-describedby": "text-errors",
      tabindex: "0",
    }),
    EditorView.updateListener.of(({ docChanged, transactions, state, startState }) => {
      if (docChanged && !transactions.some((transaction) => transaction.annotation(Transaction.remote)))
        typeText(state.doc.toString(), startState.doc.toString());
    }),
  ];
  return new EditorView({ parent, extensions });
}

export function TextEditor(): JSX.Element {
  const [current, found] = [work.value, problems.value];
  const isReadable = current.unreadText === undefined;
  // The editor keeps only line feeds.
  const text = useMemo(
    () => (current.unreadText ?? renderText(current, current.scenario)).replace(/\r\n?/g, "\n"),
    [current],
  );
  const errors = useMemo(() => locateErrors(text, isReadable, found), [text, isReadable, found]);
  const [container, view] = [useRef<HTMLDivElement>(null), useRef<EditorView>(null)];
  const isJson = isJsonText(text);

  useLayoutEffect(() => {
    view.current = container.current && createView(container.current);
    return () => view.current?.destroy();
  }, []);
  useLayoutEffect(() => {
    view.current?.dispatch({ effects: language.reconfigure(isJson ? json() : yaml()) });
  }, [isJson]);
  useLayoutEffect(() => {
    // A render can lag behind typing, and must not undo it.
    if (!view.current || current !== work.peek()) return;
    replaceText(view.current, text);
    const diagnostics = errors.map(({ from, to, message }) => ({
      from,
      to,
      message,
      severity: "error" as const,
    }));
    view.current.dispatch(setDiagnostics(view.current.state, diagnostics));
  }, [current, text, errors]);

  const selectError = ({ from, to }: Range): void => {
    view.current?.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
    view.current?.focus();
  };
  return (
    <section class="card stack" aria-labelledby="text-title">
      <div class="card-head">
        <h2 id="text-title">Scenario as text</h2>
        <p class="hint">JSON or YAML. Ctrl+Space lists keys and values.</p>
        <CopyButton text={text}>Copy</CopyButton>
      </div>
      <div ref={container} />
      <div id="text-errors" role="status">
        {errors.map((error) => (
          <p key={error.message} class="error">
            <button type="button" class="link" onClick={() => selectError(error)}>
              Line {error.lineNumber}
            </button>
            : <Prose text={error.message} />
          </p>
        ))}
      </div>
      {!isReadable && (
        <div>
          <Button onClick={() => editText({ scenario: current.scenario, source: current.source })}>
            Back to the last readable text
          </Button>
        </div>
      )}
    </section>
  );
}
