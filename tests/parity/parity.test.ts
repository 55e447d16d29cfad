// The same scenario gives the same report, bit for bit, natively and in wasm.
// For a longer search: PARITY_SCENARIOS=5000 cargo xtask test node
import { deepStrictEqual } from "node:assert";
import { execFileSync, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import * as embed from "../../www/src/generated/embed/engine.js";
import { loadEngine, type ScenarioDocument, simulate, study } from "../../www/src/package/index.ts";
import { problemsOf } from "../../www/src/runtime/index.ts";

const RANDOM_SCENARIOS = Number(process.env.PARITY_SCENARIOS ?? 300);
const LONG = { timeout: 900_000 };

// As the whole workspace, whose features the other tests have already built.
execFileSync("cargo", ["build", "--workspace", "--exclude", "retry-storm-wasm", "--bins", "--examples"]);
const built = (name: string) => `${process.env.CARGO_TARGET_DIR ?? "target"}/debug/${name}`;
const print = (name: string, inputs: string[], input = "") =>
  execFileSync(built(name), inputs, { input, encoding: "utf8", maxBuffer: 2 ** 28 });

/** Gives how many scenarios ran to a report. */
async function expectParity(scenarios: ScenarioDocument[]): Promise<number> {
  const native = spawn(built("examples/native_reports"), { stdio: ["pipe", "pipe", "inherit"] });
  native.stdin.end(scenarios.map((scenario) => JSON.stringify(scenario)).join("\n"));
  const lines = createInterface({ input: native.stdout })[Symbol.asyncIterator]();
  let reports = 0;
  try {
    for (const scenario of scenarios) {
      const inWasm = await simulate(scenario).catch(problemsOf);
      deepStrictEqual(inWasm, JSON.parse((await lines.next()).value ?? ""), JSON.stringify(scenario));
      if ("outcome" in inWasm) reports++;
    }
  } finally {
    native.kill();
  }
  return reports;
}

test("every variant of every preset", LONG, async () => {
  const engine = await loadEngine();
  const scenarios = engine
    .presets()
    .flatMap((preset) => engine.variants(preset).map(([, variant]) => variant));
  expect(await expectParity(scenarios)).toBe(scenarios.length);
});

test("every case", LONG, async () => {
  const files = readdirSync("tests/cases", { recursive: true, encoding: "utf8" });
  const cases = files.filter((file) => file.endsWith(".json"));
  const scenarios = cases.map((file) => JSON.parse(readFileSync(`tests/cases/${file}`, "utf8")).scenario);
  expect(await expectParity(scenarios)).toBe(cases.length);
});

test(`${RANDOM_SCENARIOS} random scenarios`, LONG, async () => {
  const lines = print("print-scenarios", [String(RANDOM_SCENARIOS)])
    .trim()
    .split("\n");
  expect(await expectParity(lines.map((line) => JSON.parse(line)))).toBe(RANDOM_SCENARIOS);
});

test("the embed's build gives the full build's figures, and links that it opens", LONG, async () => {
  embed.initSync({ module: readFileSync("www/src/generated/embed/engine_bg.wasm") });
  const engine = await loadEngine();
  for (const preset of engine.presets()) {
    deepStrictEqual(embed.runFigure(preset, {}).finish(), engine.runFigure(preset, {}).finish());
    // Long enough for several blocks.
    const long = { ...preset, about: "é".repeat(70_000) };
    deepStrictEqual(engine.decodeLink(embed.encodeLink(long, null)).scenario, engine.pinned(long));
  }
});

test("bad input gets the same problems", async () => {
  const wrong = [
    [],
    {},
    { version: 99 },
    { baseline_rps: -1.5, polcy: "fixed", seed: 2 ** 40 },
    { baseline_rps: 1e8, duration_s: 1e8 },
    { clients: { web: { target: "apj", rps: "fast", retry: { backoff: "jitter" } } }, services: { api: {} } },
  ];
  expect(await expectParity(wrong as ScenarioDocument[])).toBe(0);
});

test("a study on workers gives the command line's answer", LONG, async () => {
  const document = { baseline_rps: 90, server_capacity_rps: 100 };
  const printed = print(
    "retry-storm-lab",
    ["-", "--compare", "--seeds", "5", "--json"],
    JSON.stringify(document),
  );
  expect(await study({ study: "compare", document, seeds: 5 })).toMatchObject(JSON.parse(printed));
});
