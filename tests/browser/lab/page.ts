import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { parse } from "yaml";
import { expect } from "../harness.ts";

export const button = (scope: Page | Locator, name: string | RegExp): Locator =>
  scope.getByRole("button", { name, exact: true });

export const variantRow = (page: Page, name: string): Locator =>
  page
    .getByRole("group", { name: "Figures for each variant" })
    .getByRole("row")
    .filter({ has: button(page, name) });

export async function openLab(page: Page): Promise<void> {
  await page.goto("./");
  await expect(variantRow(page, "one retry")).toContainText("stuck");
}

export async function goTo(page: Page, view: string): Promise<void> {
  await button(page.getByRole("navigation", { name: "Views" }), view).click();
}

/** Waits until the results on show belong to the scenario in hand, and all that follows them has run. */
export async function settle(page: Page): Promise<void> {
  await expect(page.locator('[aria-busy="true"], progress')).toHaveCount(0, { timeout: 60_000 });
}

export async function openText(page: Page): Promise<Locator> {
  await goTo(page, "Edit");
  await page.getByRole("radio", { name: "Text" }).check();
  return page.getByRole("textbox", { name: "Scenario text" });
}

/** The editor draws only the lines in view, so its text is read as a copy would. */
export async function readText(page: Page): Promise<string> {
  const editor = await openText(page);
  await editor.press("ControlOrMeta+a");
  return editor.evaluate((element) => {
    const clipboardData = new DataTransfer();
    element.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true }));
    return clipboardData.getData("text/plain");
  });
}

export async function writeText(page: Page, text: string): Promise<Locator> {
  const editor = await openText(page);
  await editor.press("ControlOrMeta+a");
  await editor.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    element.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
  return editor;
}

export const readScenario = async (page: Page) => parse(await readText(page));

export async function download(page: Page, trigger: Locator): Promise<Buffer> {
  const [file] = await Promise.all([page.waitForEvent("download"), trigger.click()]);
  return readFileSync(await file.path());
}

export const inputPath = (name: string): string => join(import.meta.dirname, "inputs", name);
