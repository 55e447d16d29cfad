import { expect, test } from "vitest";
import { parse } from "yaml";
import type { JsonObject } from "../edit/json.ts";
import { patchText } from "./patch.ts";

const read = (text: string): JsonObject => parse(text, { merge: true });

function applyEdit(text: string, edit: (scenario: ReturnType<typeof parse>) => void): string {
  const edited = JSON.parse(JSON.stringify(read(text)));
  edit(edited);
  const patched = patchText({ text, scenario: read(text) }, edited, read);
  expect(read(patched)).toEqual(edited);
  return patched;
}

test("an anchored value changes without its aliases", () => {
  const text = "a: &policy {max_attempts: 3} # shared\nb: *policy\n";
  expect(applyEdit(text, ({ a }) => Object.assign(a, { max_attempts: 5 }))).toContain("# shared");
  expect(applyEdit(text, ({ b }) => Object.assign(b, { max_attempts: 5 }))).toContain(
    "&policy {max_attempts: 3}",
  );
  expect(applyEdit(text, (scenario) => delete scenario.a)).toContain("max_attempts: 3");
});

test("a list item keeps its comment when another is removed", () => {
  const text = "calls:\n  - target: a # first\n  - target: b # second\n";
  expect(applyEdit(text, ({ calls }) => calls.shift())).toBe("calls:\n  - target: b # second\n");
});

test("a policy keeps its comments when it gains an outer layer", () => {
  const text = "retry:\n  max_attempts: 3 # the SDK's\n";
  const patched = applyEdit(text, (scenario) =>
    Object.assign(scenario, { retry: [{ max_attempts: 2 }, scenario.retry] }),
  );
  expect(patched).toContain("max_attempts: 3 # the SDK's");
});

test("a short form keeps its comments when it is expanded", () => {
  const text = "# peak\nbaseline_rps: 100 # measured\n";
  const patched = patchText({ text, scenario: { seed: 1 } }, { seed: 2 }, read);
  expect(patched).toMatch(/# peak\n# measured\n+seed: 2/);
});
