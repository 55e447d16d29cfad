import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Problem, ScenarioDocument } from "../../generated/types.ts";
import { problemsOf } from "../../runtime/index.ts";
import { asObject, type JsonObject, readTyped } from "../edit/json.ts";
import { profiles } from "../engine.ts";
import { Errors, Row } from "../forms/Row.tsx";
import { openOwn } from "../state/opening.ts";

export interface Question<Key extends string> {
  key: Key;
  label: string;
  unit?: string;
  /** What is assumed when it is left blank. */
  usual?: string;
  options?: [value: string, label: string][];
}

export type Typed<Key extends string> = Partial<Record<Key, string>>;

interface FieldsProps<Key extends string> {
  questions: Question<Key>[];
  typed: Typed<Key>;
  onChange: (typed: Typed<Key>) => void;
  problems?: Problem[];
}

export const libraryOptions = (): [string, string][] => profiles().map(({ name }) => [name, name]);

/** Throws, as the engine does, where a number is wanted and something else was typed. */
export function readAnswers<Key extends string>(questions: Question<Key>[], typed: Typed<Key>): JsonObject {
  const answers = Object.fromEntries(questions.map(({ key }) => [key, readTyped(typed[key] ?? "")]));
  const problems = questions
    .filter(({ key, options }) => !options && answers[key] !== null && typeof answers[key] !== "number")
    .map(({ key }) => ({ path: key, message: "must be a plain number, such as 1500 or 0.5" }));
  if (problems.length) throw Object.assign(new Error(), { name: "ScenarioError", problems });
  return answers;
}

export function QuestionFields<Key extends string>({
  questions,
  typed,
  onChange,
  problems = [],
}: FieldsProps<Key>): JSX.Element {
  return (
    <div class="questions">
      {questions.map(({ key, label, unit, usual, options }) => {
        const value = typed[key] ?? "";
        const onInput = (event: { currentTarget: { value: string } }): void =>
          onChange({ ...typed, [key]: event.currentTarget.value });
        return (
          <Row
            key={key}
            label={label}
            unit={unit}
            errors={problems.filter(({ path }) => path === key).map(({ message }) => message)}
            isWide
          >
            {(wiring) =>
              options ? (
                <select {...wiring} value={value} onChange={onInput}>
                  {usual && <option value="">{usual}</option>}
                  {options.map(([option, text]) => (
                    <option key={option} value={option}>
                      {text}
                    </option>
                  ))}
                </select>
              ) : (
                <input
                  {...wiring}
                  type="text"
                  inputMode="decimal"
                  autocomplete="off"
                  placeholder={usual}
                  value={value}
                  onInput={onInput}
                />
              )
            }
          </Row>
        );
      })}
    </div>
  );
}

interface Props<Key extends string> extends FieldsProps<Key> {
  build: (answers: JsonObject) => ScenarioDocument;
  /** Some answers are still being read. */
  isWaiting?: boolean;
  children?: ComponentChildren;
}

/** A few plain questions, from which Rust builds a first scenario. */
export function Questions<Key extends string>({
  build,
  isWaiting,
  children,
  ...fields
}: Props<Key>): JSX.Element {
  const [problems, setProblems] = useState<Problem[]>([]);
  const submit = (event: Event): void => {
    event.preventDefault();
    try {
      openOwn(asObject(build(readAnswers(fields.questions, fields.typed))));
    } catch (error) {
      setProblems(problemsOf(error));
    }
  };
  const unplaced = problems.filter(({ path }) => !fields.questions.some(({ key }) => key === path));
  return (
    <form class="stack" onSubmit={submit}>
      {children}
      <QuestionFields {...fields} problems={problems} />
      <div role="alert">
        <Errors messages={unplaced.map(({ path, message }) => `${path} ${message}`)} />
      </div>
      <div class="sheet-foot">
        <button type="submit" class="button primary" disabled={isWaiting}>
          Simulate
        </button>
      </div>
    </form>
  );
}
