// What leaves the page is what it shows.

import type { Page } from "@playwright/test";
import { expect, test } from "../harness.ts";
import { button, download, goTo, openLab, settle, variantRow } from "./page.ts";

/** A variant's cells in the comparison's table, by column heading. */
async function readRow(page: Page, name: string): Promise<Record<string, string>> {
  const table = page.getByRole("group", { name: "Figures for each variant" });
  const headings = await table.locator("thead th").allTextContents();
  const cells = await variantRow(page, name).locator("th, td").allTextContents();
  return Object.fromEntries(headings.map((heading, index) => [heading.trim(), cells[index]?.trim() ?? ""]));
}

const parseCount = (text = ""): number => Number(text.replace(/[,%]/g, ""));

function sumColumn(csv: string, heading: string): number {
  const [headings = [], ...rows] = csv
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return rows.reduce((sum, row) => sum + Number(row[headings.indexOf(heading)]), 0);
}

async function openPreset(page: Page, name: string, firstVariant: string): Promise<void> {
  await page.getByLabel("Scenario", { exact: true }).selectOption(name);
  await expect(variantRow(page, firstVariant)).toBeVisible();
}

test.beforeEach(({ page }) => openLab(page));

for (const [preset, variants] of [
  ["Never recovers", ["one retry", "with jitter", "no retries", "newest first"]],
  ["Thundering herd", ["fixed", "exponential", "full jitter", "decorrelated jitter"]],
] as const) {
  test(`every export of "${preset}" has the screen's figures for each variant`, async ({ page }) => {
    test.setTimeout(600_000);
    await openPreset(page, preset, variants[0]);
    for (const name of variants) {
      await page.getByLabel("Verdict on").selectOption(name);
      const row = await readRow(page, name);
      await button(page, "Export").click();
      const report = JSON.parse(String(await download(page, button(page, /^Report/))));
      expect([report.variant, report.abandoned]).toEqual([name, parseCount(row.Failed)]);
      expect(report.success_percent).toBeCloseTo(parseCount(row.Success), 1);
      const csv = String(await download(page, button(page, /^Timeline/)));
      expect(csv.split("\n")[1]).toContain(name);
      expect([sumColumn(csv, "abandoned"), sumColumn(csv, "succeeded")]).toEqual([
        report.abandoned,
        report.succeeded,
      ]);
      expect(String(await download(page, button(page, /SVG/)))).toContain(`>\n${row.Success}\n<`);
      if (name === variants[0] || name === variants[2]) {
        await page.getByLabel("Config for").selectOption("Polly");
        const [headline = "", rest = ""] = String(await download(page, button(page, /^Review note/))).split(
          "## Assumptions",
        );
        const isBatch = preset === "Thundering herd";
        expect(headline).toContain(name);
        expect(headline).toContain(
          isBatch ? (report.abandoned ? row.Failed : "5,000 items succeeded") : row.Success,
        );
        expect(rest).toMatch(/```csharp|No config is recommended/);
      }
      await page.keyboard.press("Escape");
    }
  });
}

test("the note's limits are the map's, and another export does not cancel it", async ({ page }) => {
  test.slow();
  await openPreset(page, "Brief blip", "no retries");
  await goTo(page, "Map");
  await page.getByLabel("Across: to").fill("400");
  await expect(page.locator(".map-ticks").last()).toContainText("400/s");
  await settle(page);
  const limits = await page.locator(".map-answer .lead").innerText();
  await button(page, "Export").click();
  const note = page.waitForEvent("download", (file) => file.suggestedFilename().endsWith(".md"));
  await button(page, /^Review note/).click();
  await button(page, /^Timeline/).click();
  await page.keyboard.press("Escape");
  expect((await note).suggestedFilename()).toBe("brief-blip-no-retries.md");
  expect((await (await (await note).createReadStream()).toArray()).join("")).toContain(limits);
});

test("the config of a tuned variant is the policy that was added", async ({ page }) => {
  test.slow();
  await openPreset(page, "Retry budget", "no budget");
  await goTo(page, "Tune");
  await page.getByLabel("Keep to").selectOption("Envoy");
  await expect(page.getByText("as envoy would run it")).toBeVisible({ timeout: 120_000 });
  const config = await page.getByLabel("Config text").inputValue();
  await button(page, "Add to the comparison").click();
  await expect(variantRow(page, "tuned")).toBeVisible();
  await goTo(page, "Tune");
  await expect(page.getByText(/^Keep what you have/)).toBeVisible({ timeout: 120_000 });
  await expect(page.getByLabel("Config text")).toHaveValue(config);
  await button(page, "Export").click();
  await expect(page.getByRole("dialog").getByLabel("Config text")).toHaveValue(config);
});

test("a large outage on three tiers gives a verdict", async ({ page }) => {
  test.slow();
  await button(page, "My service had an outage").click();
  await page.getByLabel("Usual load").fill("1,200");
  await page.getByLabel("What happened").selectOption("slow");
  await page.getByLabel("For how long").fill("45");
  await page.getByLabel("Services a request passes").selectOption("three tiers");
  await button(page, "Simulate").click();
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText(/collapse|stuck/, {
    timeout: 200_000,
  });
  await expect(variantRow(page, "no retries")).toContainText("%");
  await expect(page.locator(".heading")).toContainText(/5x|five times/);
});
