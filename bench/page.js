// The lab and the embed in Chromium, from a local server, each time with an empty cache.
import { chromium } from "@playwright/test";
import { chromiumOptions } from "../tests/browser/chromium.js";
import { serveFolder } from "../tests/browser/server.js";
import { loadEngine } from "../www/lib/node.js";
import { PRESET, QUESTIONS } from "./questions.js";
import { median, printRow, ROUNDS } from "./rounds.js";

const SLIDER_MOVES = 10;
const WINDOW_SETTLES_MS = 2000;
const HUGE = {
  baseline_rps: 1e6,
  server_capacity_rps: 2e6,
  max_attempts: 2,
  variants: [{ policy: "none" }, { policy: "full_jitter" }],
};
const engine = await loadEngine();
const server = await serveFolder("www");
const browser = await chromium.launch(chromiumOptions());
const samples = new Map();
const note = (label, ms) => samples.set(label, [...(samples.get(label) ?? []), ms]);

/** Runs in the page, before its own scripts. */
function observe() {
  const seen = { draws: [], longestMs: 0 };
  const watch = (type, take) =>
    new PerformanceObserver((list) => list.getEntries().forEach(take)).observe({ type });
  watch("mark", (mark) => mark.name === "comparison-drawn" && seen.draws.push(mark.startTime));
  watch("longtask", (task) => (seen.longestMs = Math.max(seen.longestMs, task.duration)));
  addEventListener("input", () => (seen.inputAt = performance.now()), true);
  addEventListener("result", () => (seen.resultAt ??= performance.now()));
  window.seen = seen;
}

async function visit(path, measure) {
  const page = await browser.newPage({ serviceWorkers: "block" });
  await page.addInitScript(observe);
  // A new window loads the browser's own pages first, which a user's has long since done.
  await page.waitForTimeout(WINDOW_SETTLES_MS);
  await page.goto(server.url + path);
  const until = async (value) =>
    (await page.waitForFunction(value, null, { polling: 100, timeout: 120_000 })).jsonValue();
  await measure(page, until);
  await page.close();
}

async function lab(page, until) {
  note("lab: first result", await until(() => seen.draws[0]));
  await page.waitForTimeout(1000);
  note("lab: longest task in loading (0: none over 50)", await page.evaluate(() => seen.longestMs));
  const slider = page.getByRole("slider").first();
  await slider.focus();
  await page.evaluate(() => (seen.longestMs = 0));
  for (let move = 0; move < SLIDER_MOVES; move++) {
    await page.keyboard.press("ArrowLeft");
    note(
      "lab: slider move to redraw",
      await until(() => seen.draws.find((at) => at > seen.inputAt) - seen.inputAt),
    );
    await page.waitForTimeout(200);
  }
  note("lab: longest task in moving (0: none over 50)", await page.evaluate(() => seen.longestMs));
}

async function hugeRun(_, until) {
  note("a million a second: estimate", await until(() => seen.draws[0]));
  await until(() => seen.draws[0] && document.querySelector(".other-seeds"));
  note("a million a second: exact result", await until(() => seen.draws.at(-1)));
  note("a million a second: longest task", Number(await until(() => String(seen.longestMs))));
}

async function embed(_, until) {
  note("embed: first result", await until(() => seen.resultAt));
}

/** Through the package, which shares the lab's pool, after a comparison has started its workers. */
async function studies(page) {
  const time = async ([url, name, request]) => {
    const { preset, study } = await import(url);
    const document = await preset(name);
    const startMs = performance.now();
    let coarseMs;
    const onUpdate = ({ outcome }) => {
      if (outcome?.flat().every(Boolean)) coarseMs ??= performance.now() - startMs;
    };
    await study({ ...request, document }, { onUpdate });
    return { wholeMs: performance.now() - startMs, coarseMs };
  };
  const inputs = [`${server.url}lib/browser.js`, PRESET];
  await page.evaluate(time, [...inputs, { study: "compare" }]);
  for (const { label, request } of QUESTIONS) {
    const { wholeMs, coarseMs } = await page.evaluate(time, [...inputs, request]);
    note(label, wholeMs);
    if (coarseMs) note(`${label}: every cell first filled`, coarseMs);
  }
}

try {
  for (let round = 0; round < ROUNDS; round++) {
    await visit("dist/", lab);
    await visit(`dist/#${engine.encodeLink(HUGE, null)}`, hugeRun);
    await visit(`dist/embed.html#${engine.encodeLink(engine.preset(PRESET), null)}`, embed);
    await visit("dist/embed.html", studies);
  }
} finally {
  await browser.close();
  server.close();
}
printRow(`in Chromium, ${ROUNDS} rounds`, "median", "worst");
for (const [label, all] of samples)
  printRow(label, ...[median(all), Math.max(...all)].map((ms) => `${ms.toFixed(0)} ms`));
