import { expect, test } from "../harness.ts";
import { CHAIN_SCENARIO, loadPreset, loadScenario } from "../lab/loading.ts";
import { openShareDialog, readSnippet } from "./share-dialog.ts";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

test("Copy includes the values of the preview's sliders", async ({ page }) => {
  await loadPreset(page, "Never recovers");
  const dialog = await openShareDialog(page);
  const originalLink = await readSnippet(dialog, "Link", "Link");
  await dialog.getByRole("slider", { name: "Load" }).fill("100");
  expect(await readSnippet(dialog, "Link", "Link")).not.toBe(originalLink);
  await dialog.getByRole("button", { name: "Reset", exact: true }).click();
  expect(await readSnippet(dialog, "Link", "Link")).toBe(originalLink);

  await dialog.getByRole("slider", { name: "Load" }).fill("100");
  await dialog.getByRole("textbox", { name: "Title" }).fill("Lower load");
  await expect(dialog.getByRole("slider", { name: "Load" })).toHaveValue("100");
  await dialog.getByRole("button", { name: "Copy: Link" }).click();
  await expect(dialog.getByText("Copied.")).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.goto("about:blank");
  await page.goto(link);
  await expect(page.getByRole("slider", { name: "Load" })).toHaveValue("100");
});

test("the dialog keeps its state for each scenario after Escape", async ({ page }) => {
  await loadPreset(page, "Brief blip");
  const dialog = await openShareDialog(page);
  const caption = dialog.getByRole("textbox", { name: "Caption" });
  await dialog.getByRole("textbox", { name: "Title" }).fill("My title");
  await caption.fill("My caption");
  await dialog.getByRole("checkbox", { name: "immediate" }).uncheck();
  await dialog.getByRole("checkbox", { name: "Load on api" }).uncheck();
  await dialog.getByRole("radio", { name: "Dark" }).check();
  await dialog.getByRole("slider").first().press("End");
  const snippet = await readSnippet(dialog, "Script", "Script snippet");
  await page.keyboard.press("Escape");
  await openShareDialog(page);
  await expect(caption).toHaveValue("My caption");
  await expect(dialog.getByRole("textbox", { name: "Script snippet" })).toHaveValue(snippet);

  await page.keyboard.press("Escape");
  await page.getByRole("radio", { name: "Work", exact: true }).check();
  await openShareDialog(page);
  await expect(caption).toHaveValue("My caption");
  await expect(dialog.getByRole("checkbox", { name: /^Work/ })).toBeChecked();

  await page.keyboard.press("Escape");
  await loadPreset(page, "Never recovers");
  await openShareDialog(page);
  await expect(dialog.getByRole("textbox", { name: "Title" })).toHaveValue("Never recovers");
});

test("an invalid address for the lab is refused", async ({ page }) => {
  await loadPreset(page, "Brief blip");
  const dialog = await openShareDialog(page);
  await dialog.getByRole("radio", { name: "Script" }).check();
  const address = dialog.getByRole("textbox", { name: "Address of a hosted lab" });
  const snippet = dialog.getByRole("textbox", { name: "Script snippet" });
  for (const text of ["not a url", "https://not a.url", "word", "me@example.org", "ftp://example.org/"]) {
    await address.fill(text);
    await expect(address, text).toHaveAccessibleDescription(/Not a valid URL/);
    await expect(snippet).toHaveCount(0);
  }
  for (const text of [
    "example.org/lab",
    "http://intranet/lab/",
    "localhost:8080",
    "https://bücher.example",
  ]) {
    await address.fill(text);
    await expect(address, text).toHaveAttribute("aria-invalid", "false");
    await expect(snippet).toBeVisible();
  }
});

test("the second of two variants with one name can be shared alone", async ({ page, publish }) => {
  const variants = [
    { name: "same" },
    { name: "same", set: { "faults.stall": { target: "db", at_s: 0, for_s: 30, fail_percent: 100 } } },
  ];
  await loadScenario(page, { ...CHAIN_SCENARIO, variants });
  const expectedCells = await page.getByRole("row").last().getByRole("cell").allTextContents();
  const dialog = await openShareDialog(page);
  await dialog.getByRole("checkbox", { name: "same" }).first().uncheck();
  await page.goto(publish("post.html", await readSnippet(dialog, "Script", "Script snippet")));
  await expect(page.getByRole("cell")).toHaveText(expectedCells);
});
