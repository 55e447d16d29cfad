import type { Locator, Page } from "@playwright/test";

export async function openShareDialog(page: Page): Promise<Locator> {
  await page.getByRole("button", { name: "Share", exact: true }).click();
  return page.getByRole("dialog", { name: "Share this figure" });
}

/** Selects the tab `form`, and returns the text of the box whose label contains `label`. */
export async function readSnippet(dialog: Locator, form: string, label: string): Promise<string> {
  await dialog.getByRole("radio", { name: form, exact: true }).check();
  return dialog.getByRole("textbox", { name: label }).inputValue();
}
