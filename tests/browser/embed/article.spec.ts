/** Holds the article to what its figures show. */

import type { Locator, Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../harness.ts";
import { cell } from "./blog.ts";

async function figureOf(page: Page, id: string): Promise<Locator> {
  await page.locator(`#${id}`).scrollIntoViewIfNeeded();
  return page.locator(`#${id}`);
}

test("each number in the article is the one in its figure", async ({ page }) => {
  await page.goto("article.html");
  const claims = await page.locator("data").all();
  expect(claims.length).toBeGreaterThan(10);
  for (const claim of claims) {
    const [id = "", variant = "", column = ""] = ((await claim.getAttribute("value")) ?? "").split("/");
    await expect
      .soft(await cell(await figureOf(page, id), variant, column))
      .toHaveText(await claim.innerText(), { timeout: 2000 });
  }
  await expectAccessible(page);
});

test("its other claims hold, and each thing to try does what it says", async ({ page }) => {
  await page.goto("article.html");
  const read = async (id: string, variant: string, column: string): Promise<number> => {
    const figure = await figureOf(page, id);
    const found = await cell(figure, variant, column);
    await expect(figure.locator("[aria-busy]")).toHaveCount(0);
    return Number.parseFloat((await found.innerText()).replace(",", ""));
  };
  const move = async (id: string, name: string, value: number): Promise<void> =>
    (await figureOf(page, id)).getByRole("slider", { name }).fill(String(value));

  const readFailedPercent = async (variant: string): Promise<number> =>
    100 - (await read("blip", variant, "Success"));
  expect(await readFailedPercent("immediate")).toBeGreaterThan(
    0.95 * (await readFailedPercent("no retries")),
  );
  await move("blip", "Blip length", 5);
  expect(await readFailedPercent("backoff with jitter")).toBeGreaterThan(1);

  expect(await read("slow", "ten attempts", "Success")).toBeGreaterThan(
    await read("slow", "no retries", "Success"),
  );
  await move("slow", "Load", 250);
  expect(await read("slow", "ten attempts", "Recovery")).toBeLessThan(20);

  await expect(
    (await figureOf(page, "stuck")).getByText(
      /At the end: first attempts 2[34]\d\/s, retries 2[34]\d\/s, capacity 300\/s/,
    ),
  ).toHaveCount(1);
  await expect(page.locator("#stuck").getByText(/At the end: useful 0\/s, wasted 300\/s/)).toHaveCount(1);
  await move("stuck", "Load", 100);
  expect(await read("stuck", "one retry", "Recovery")).toBeLessThan(30);

  await expect(
    (await figureOf(page, "budget")).getByText(
      /At first: budget left [5-9]\d.*During slowdown.*: budget left 1?\d(\.\d+)?%/,
    ),
  ).toHaveCount(1);
  const withFour = await read("budget", "10% budget", "Amplification");
  await move("budget", "Attempts", 6);
  expect(await read("budget", "10% budget", "Amplification")).toBeCloseTo(withFour, 1);
});
