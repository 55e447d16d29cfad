/** The iframe snippet in a host that runs no scripts, and so cannot resize it. */

import type { Frame, Page } from "@playwright/test";
import { expect, test } from "../harness.ts";
import { loadPreset } from "../lab/loading.ts";
import { openShareDialog, readSnippet } from "./share-dialog.ts";

const COLUMN_WIDTHS_PX = [320, 359, 400, 474, 480, 520, 559, 560, 600, 646, 659, 660, 720];

async function openHostPage(page: Page, url: string): Promise<Frame> {
  await page.goto(url);
  await expect(page.frameLocator("iframe").locator("td").first()).toBeAttached();
  return page.frames()[1] as Frame;
}

/** Sets the column's width, and asserts that neither the frame nor its table scrolls. */
async function expectFigureToFit(page: Page, frame: Frame, widthPx: number, message: string): Promise<void> {
  await page
    .locator("main")
    .evaluate((main, width) => main.style.setProperty("width", `${width}px`), widthPx);
  const measureOverflow = () =>
    frame.evaluate(() => {
      const figure = document.querySelector("retry-storm-lab") as HTMLElement;
      const table = figure.shadowRoot?.querySelector(".rsl-table-frame") as HTMLElement;
      return {
        widthPx: innerWidth,
        verticalPx: Math.max(0, figure.offsetHeight - innerHeight),
        tablePx: table.scrollWidth - table.clientWidth,
      };
    });
  await expect
    .configure({ soft: true })
    .poll(measureOverflow, { message: `${message} at ${widthPx} px`, intervals: [20], timeout: 3000 })
    .toEqual({ widthPx, verticalPx: 0, tablePx: 0 });
}

test("every preset's snippet fits every column", async ({ page, context, publish }) => {
  test.setTimeout(360_000);
  await loadPreset(page, "Brief blip");
  const names = await page.locator('optgroup[label="Presets"] option').allTextContents();
  expect(names.length).toBeGreaterThanOrEqual(20);
  const host = await context.newPage();
  for (const name of names) {
    await page.bringToFront();
    await loadPreset(page, name);
    const snippet = await readSnippet(await openShareDialog(page), "Iframe", "Iframe snippet");
    await page.goto("about:blank");
    await host.bringToFront();
    const frame = await openHostPage(host, publish("post.html", `<!doctype html><main>${snippet}</main>`));
    for (const widthPx of COLUMN_WIDTHS_PX) await expectFigureToFit(host, frame, widthPx, name);
  }
});

test("the figure fits the fixed height when a host strips the styles", async ({ page, publish }) => {
  await loadPreset(page, "Never recovers");
  const snippet = await readSnippet(await openShareDialog(page), "Iframe", "Iframe snippet");
  const stripped = snippet.replaceAll(/ style="[^"]*"/g, "").replace("<iframe", '<iframe frameborder="0"');
  const frame = await openHostPage(page, publish("post.html", `<!doctype html><main>${stripped}</main>`));
  for (const widthPx of [480, 520, 560, 640, 720])
    await expectFigureToFit(page, frame, widthPx, "without styles");
});
