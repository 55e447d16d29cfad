import { expect, test } from "../harness.ts";
import { loadPreset } from "./loading.ts";
import { settle } from "./page.ts";

test("the readout of a hovered chart leaves the top tick label intact", async ({ page }) => {
  await loadPreset(page, "Never recovers");
  await settle(page);
  const plot = page.locator(".rsl-plot").first();
  await plot.scrollIntoViewIfNeeded();
  const { x, y } = (await plot.boundingBox()) ?? { x: 0, y: 0 };
  const plotTop = (await plot.locator(".u-over").boundingBox())?.y ?? 0;
  // The label is 11 px high and centred on the top of the plot area.
  const clip = { x, y: plotTop - 6, width: 40, height: 12 };
  const before = await page.screenshot({ clip });
  await page.mouse.move(x + 150, y + 60);
  await expect(plot.locator(".rsl-readout")).toBeVisible();
  expect((await page.screenshot({ clip })).equals(before)).toBe(true);
});

test("the offline file downloads under its own name", async ({ page }) => {
  await loadPreset(page, "Brief blip");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download the lab as one file" }).click();
  expect((await download).suggestedFilename()).toBe("retry-storm-lab.html");
});
