import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../harness.ts";
import { button, goTo, openLab, settle } from "./page.ts";

const VIEWS: Record<string, (page: Page) => Promise<void>> = {
  verdict: (page) => button(page, "Results and drawbacks").click(),
  charts: (page) => goTo(page, "Charts"),
  requests: (page) => goTo(page, "Requests"),
  map: (page) => goTo(page, "Map"),
  tune: (page) => goTo(page, "Tune"),
  design: async (page) => {
    await goTo(page, "Edit");
    await button(page, /^Client app/).click();
  },
  libraries: (page) => button(page, "Use a library's defaults").click(),
  variants: async (page) => {
    await page.keyboard.press("Escape");
    await expect(button(page, "Use a library's defaults")).toBeFocused();
    await page.getByRole("radio", { name: "Variants and sliders" }).check();
  },
  text: (page) => page.getByRole("radio", { name: "Text" }).check(),
  gallery: (page) => button(page, "Gallery").click(),
  export: (page) => button(page, "Export").click(),
};

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
] as const) {
  test(`every view passes axe and fits, ${colorScheme} at ${width} px`, async ({ page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width, height: 800 });
    await openLab(page);
    for (const [name, show] of Object.entries(VIEWS)) {
      await test.step(name, async () => {
        await show(page);
        await settle(page);
        await expectAccessible(page);
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
      });
    }
  });
}

test("the gallery pictures every preset and opens each without a problem", async ({ page }) => {
  await openLab(page);
  const names = await page.locator('optgroup[label="Presets"] option').allTextContents();
  expect(names.length).toBeGreaterThanOrEqual(20);
  for (const name of names) {
    await button(page, "Gallery").click();
    const card = page.getByRole("listitem").filter({ has: button(page, name) });
    await card.scrollIntoViewIfNeeded();
    await expect(card.locator("svg")).toHaveCount(2);
    await button(card, name).click();
    await expect(page.getByRole("table")).toBeVisible();
    await expect(page.getByRole("slider").first()).toBeVisible();
  }
});
