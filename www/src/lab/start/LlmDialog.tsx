import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Imported, LlmAnswers } from "../../generated/types.ts";
import { asNumber, readTyped, showTyped } from "../edit/json.ts";
import { engine } from "../engine.ts";
import { Row } from "../forms/Row.tsx";
import { useTask } from "../state/task.ts";
import { dialog } from "../state/view.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { libraryOptions, type Question, Questions, type Typed } from "./Questions.tsx";
import { importing, pasted, pastedSource } from "./sources.ts";

type Key = keyof LlmAnswers;

const TYPING_MS = 150;
/** Kept between openings, so that closing the dialog loses nothing. */
const typed = signal<Typed<Key>>({ library: "openai-python" });

const questions = (): Question<Key>[] => [
  { key: "prompts", label: "Prompts in the batch", usual: "1000" },
  { key: "concurrency", label: "Concurrency", usual: "50" },
  { key: "library", label: "Library", options: libraryOptions() },
  { key: "input_tokens", label: "Input tokens each", usual: "800" },
  { key: "output_tokens", label: "Output tokens each", usual: "200" },
  { key: "seconds_per_call", label: "A call takes", unit: "s", usual: "by its output" },
  {
    key: "tokens_per_min",
    label: "Token limit",
    unit: "/min",
    usual: typed.value.requests_per_min ? "none" : "200000",
  },
  {
    key: "requests_per_min",
    label: "Request limit",
    unit: "/min",
    usual: typed.value.tokens_per_min ? "none" : "500",
  },
  { key: "input_per_mtok", label: "Input price", unit: "$/Mtok", usual: "none" },
  { key: "output_per_mtok", label: "Output price", unit: "$/Mtok", usual: "none" },
];

/** Imported into this, a message replaces only what it states: the importer assumes a size only where none is set. */
const UNSTATED_TOKENS = 1;
const BLANK_SCENARIO = {
  clients: { app: { target: "api", requests: 1, tokens: { input: UNSTATED_TOKENS } } },
  services: { api: {} },
};

/** The answers that a pasted message states, or nothing if it states no limit by the minute. */
function answersIn({ scenario }: Imported): Typed<Key> | undefined {
  const read = (path: string): number | undefined =>
    scenario ? asNumber(engine.getValue(scenario, path)) : undefined;
  const limits = {
    tokens_per_min: read("services.api.rate_limit.tokens_per_min"),
    requests_per_min: read("services.api.rate_limit.requests_per_min"),
  };
  if (!limits.tokens_per_min && !limits.requests_per_min) return undefined;
  const [input, output] = [read("clients.app.tokens.input"), read("clients.app.tokens.output")];
  const requested = input === UNSTATED_TOKENS ? undefined : input;
  // What a message says was requested is the whole size of a call, of which the user may have typed the output.
  const typedOutput = asNumber(readTyped(typed.peek().output_tokens ?? "")) ?? 0;
  const size =
    requested === undefined
      ? { output_tokens: output }
      : requested > typedOutput
        ? { input_tokens: requested - typedOutput, output_tokens: typedOutput }
        : { input_tokens: requested };
  const stated = Object.entries({ ...limits, ...size }).filter(([, value]) => value !== undefined);
  return Object.fromEntries(stated.map(([key, value]) => [key, showTyped(value)]));
}

export function LlmDialog({ onClose }: { onClose: () => void }): JSX.Element {
  const [text, setText] = useState("");
  const task = useTask(
    useMemo(
      () => (text.trim() ? importing([pastedSource(text)], { into: BLANK_SCENARIO }) : undefined),
      [text],
    ),
    TYPING_MS,
  );
  const imported = task.isStale ? undefined : task.result;
  const answers = useMemo(() => imported && answersIn(imported), [imported]);
  useEffect(() => {
    typed.value = { ...typed.value, ...answers };
  }, [answers]);
  const notes =
    answers &&
    [
      `From the message: ${questions()
        .filter(({ key }) => key in answers)
        .map(({ label }) => label.toLowerCase())
        .join(", ")}.`,
      ...(imported?.readings.flatMap(({ untranslated }) => untranslated) ?? []),
    ].join(" ");
  const importInstead = (): void => {
    pasted.value = text;
    dialog.value = "import";
  };
  return (
    <Dialog title="My LLM calls get 429s" onClose={onClose}>
      <Questions
        questions={questions()}
        typed={typed.value}
        onChange={(next) => {
          typed.value = next;
        }}
        build={(given) => engine.llmScenario(given)}
        isWaiting={task.status === "running"}
      >
        <Row
          label="The 429 message or its headers, if you have them"
          errors={task.error ? ["No limit could be read from that. Type the limits in below."] : []}
          help={notes ?? "Only its numbers are kept."}
          isWide
        >
          {(wiring) => (
            <textarea
              {...wiring}
              class="code"
              rows={3}
              spellcheck={false}
              value={text}
              onInput={(event) => setText(event.currentTarget.value)}
            />
          )}
        </Row>
        {imported && !answers && (
          <Button onClick={importInstead}>That is not a limit by the minute: import it as it is</Button>
        )}
      </Questions>
    </Dialog>
  );
}
