/** The lab, the embed and the article on a 360 px touch screen. */

import type { Locator, Page } from "@playwright/test";
import { cell, element, test } from "../embed/blog.ts";
import { expect } from "../harness.ts";
import { CHAIN_SCENARIO, loadPreset, loadScenario } from "./loading.ts";
import { button, goTo, settle } from "./page.ts";

test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

/** Touches `target` at `share` of its width, and moves by `dx` and `dy`. */
async function swipe(target: Locator, share: number, dx: number, dy: number): Promise<void> {
  await target.evaluate((part) => part.scrollIntoView({ block: "center" }));
  const box = (await target.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  const [x, y] = [box.x + share * box.width, box.y + box.height / 2];
  const session = await target.page().context().newCDPSession(target.page());
  await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
  for (let step = 1; step <= 20; step++) {
    const touchPoints = [{ x: x + (dx * step) / 20, y: y + (dy * step) / 20 }];
    await session.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints });
  }
  await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

const getTop = async (target: Locator): Promise<number> => (await target.boundingBox())?.y ?? Number.NaN;

async function expectSwipeToScrollOnly(slider: Locator): Promise<void> {
  await slider.evaluate((input) => input.scrollIntoView({ block: "center" }));
  const [value, text, top] = [
    await slider.inputValue(),
    await slider.getAttribute("aria-valuetext"),
    await getTop(slider),
  ];
  await swipe(slider, 0.1, 8, -150);
  await expect.poll(() => getTop(slider)).toBeLessThan(top - 50);
  expect([await slider.inputValue(), await slider.getAttribute("aria-valuetext")]).toEqual([value, text]);
}

const readOverflow = (page: Page): Promise<number> =>
  page.locator(".rsl-table-frame").evaluate((frame) => frame.scrollWidth - frame.clientWidth);

test("a vertical swipe on a slider scrolls; a drag or a tap moves it", async ({ page }) => {
  await loadPreset(page, "Never recovers");
  const slider = page.getByRole("slider", { name: "Load" });
  await slider.tap({ position: { x: 70, y: 12 } });
  await expect(slider).not.toHaveAttribute("aria-valuetext", "240/s");
  const tappedValue = Number(await slider.inputValue());
  await swipe(slider, 0.5, -60, 5);
  await expect.poll(async () => Number(await slider.inputValue())).toBeLessThan(tappedValue - 50);
  await expect(slider).toHaveAttribute("aria-valuetext", `${await slider.inputValue()}/s`);
  await slider.fill("240");
  await expectSwipeToScrollOnly(slider);
});

test("a vertical swipe on the playback's slider or a fault's bar scrolls", async ({ page }) => {
  await loadPreset(page, "Never recovers");
  await goTo(page, "Edit");
  await expect(button(page, /^Service api/)).toBeVisible();
  const bar = button(page, /^Fault stall/);
  await bar.evaluate((part) => part.scrollIntoView({ block: "center" }));
  const top = await getTop(bar);
  await swipe(bar, 0.5, 8, -150);
  await expect.poll(() => getTop(bar)).toBeLessThan(top - 50);
  await expect(bar).toHaveAccessibleName("Fault stall, from 20 s for 10 s");
  await button(page, "Requests").press("Enter");
  await expect(page.locator(".node")).toHaveCount(2);
  await expectSwipeToScrollOnly(page.getByRole("slider", { name: "Time", exact: true }));
});

test("a vertical swipe on the embed's slider scrolls", async ({ page, openPost }) => {
  await openPost(`<meta name="viewport" content="width=device-width">${element('preset="Never recovers"')}`);
  await expect(page.locator("canvas")).toHaveCount(4);
  await expectSwipeToScrollOnly(page.getByRole("slider", { name: "Load" }));
});

test("long variant names and slider labels wrap", async ({ page }) => {
  const label = "Requests per second from the mobile checkout application";
  await loadScenario(page, {
    ...CHAIN_SCENARIO,
    variants: [
      { name: "one retry + serve the newest first and drop attempts past their deadline" },
      { name: "x".repeat(60) },
    ],
    controls: [{ path: "clients.app.rps", label }, { path: "services.db.workers" }],
  });
  expect(await readOverflow(page)).toBe(0);
  await page.getByRole("table").scrollIntoViewIfNeeded();
  for (const name of ["Success", "Recovery"])
    await expect(page.getByRole("columnheader", { name })).toBeInViewport({ ratio: 0.99 });
  expect(await page.getByText(label).evaluate((text) => text.scrollWidth - text.clientWidth)).toBe(0);
});

for (const source of ["chip", "list"]) {
  test(`applying a remedy from the ${source} shows its result and no other remedy`, async ({ page }) => {
    await loadPreset(page, "Never recovers");
    await settle(page);
    const verdict = page.getByRole("region", { name: "Verdict" });
    if (source === "list") await button(verdict, "Results and drawbacks").tap();
    const remedies = source === "list" ? button(verdict, /^Apply/) : verdict.locator(".chip");
    await remedies
      .filter({ hasNotText: /newest/i })
      .last()
      .tap();
    await expect(page.getByRole("rowheader")).toHaveCount(5);
    await settle(page);
    await expect(page.getByRole("row").last()).toBeInViewport({ ratio: 0.99 });
    await expect(verdict).not.toBeInViewport();
    expect(await readOverflow(page)).toBe(0);
  });
}

test("tapping a box scrolls its form into view", async ({ page }) => {
  await loadPreset(page, "27x across three tiers");
  await goTo(page, "Edit");
  await button(page, /^Service edge/).tap();
  await expect(page.getByRole("heading", { name: "Service edge" })).toBeInViewport();
  await expect(page.getByLabel("Name", { exact: true })).toBeInViewport();
});

test("tapping a map cell shows its readout, and a button opens it", async ({ page }) => {
  await loadPreset(page, "Never recovers");
  await goTo(page, "Map");
  await expect(button(page, /^Stability map/)).toBeVisible();
  await settle(page);
  const readout = page.locator("#map-readout");
  const initialText = await readout.innerText();
  await button(page, /^Stability map/).tap({ position: { x: 30, y: 30 } });
  await expect(readout).not.toHaveText(initialText);
  await expect(readout).toBeInViewport();
  const load = Number(/Load ([\d.]+)/.exec(await readout.innerText())?.[1]);
  const slider = page.getByRole("slider", { name: "Load" });
  await expect(slider).toHaveValue("240");
  await button(page, "Open as a run").tap();
  await expect(page.getByRole("region", { name: "Verdict" })).toBeVisible();
  expect(Number.parseFloat((await slider.getAttribute("aria-valuetext")) ?? "")).toBeCloseTo(load, 0);
});

test("every table cell that the article cites is visible", async ({ page }) => {
  await page.goto("article.html");
  const citations = await page
    .locator("data")
    .evaluateAll((parts) => parts.map((part) => part.getAttribute("value") ?? ""));
  expect(citations.length).toBeGreaterThan(10);
  for (const citation of citations) {
    const [id = "", variant = "", column = ""] = citation.split("/");
    const table = page.locator(`#${id} table`);
    await table.scrollIntoViewIfNeeded();
    await expect(await cell(page.locator(`#${id}`), variant, column), citation).toBeVisible();
  }
});
