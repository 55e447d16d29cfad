// What is on screen survives Back and a reload, and its labels stay true.

import { deflateSync } from "node:zlib";
import type { Page } from "@playwright/test";
import { expect, test } from "../harness.ts";
import { button, download, goTo, inputPath, openLab, readScenario, settle, variantRow } from "./page.ts";

const getSelectedVariant = (page: Page) =>
  page.getByLabel(/^(Variant|Verdict on)$/).locator("option:checked");

test.beforeEach(({ page }) => openLab(page));

test("the map's axes and ranges survive opening a cell and Back", async ({ page }) => {
  await goTo(page, "Map");
  await page.getByLabel("Up", { exact: true }).selectOption("Workers");
  await page.getByLabel("Across: to").fill("many");
  await expect(page.getByText("Must be a number")).toBeVisible();
  await page.getByLabel("Across: to").fill("1,000");
  await expect(page.locator(".map-ticks").last()).toContainText("1,000/s");
  await settle(page);
  await button(page, /^Stability map/).press("Enter");
  await expect(button(page, "Compare")).toHaveAttribute("aria-current", "page");
  await page.goBack();
  await expect(page.getByLabel("Across: to")).toHaveValue("1000");
  await expect(page.getByLabel("Up", { exact: true })).toHaveValue("services.api.workers");
});

test("the view, variant, chart and library survive a reload, and the address carries them", async ({
  page,
  browser,
}) => {
  await page.getByRole("radio", { name: "Queue" }).check();
  await goTo(page, "Tune");
  await page.getByLabel("Variant").selectOption("no retries");
  await page.getByLabel("Keep to").selectOption("Polly");
  await page.reload();
  await expect(page.getByLabel("Keep to")).toHaveValue("polly");
  await page.getByLabel("Keep to").selectOption("Istio");
  await expect(page).toHaveURL(/library=istio/);
  const other = await browser.newPage();
  await other.goto(page.url());
  for (const tab of [page, other]) {
    await expect(tab.getByLabel("Keep to")).toHaveValue("istio");
    await expect(getSelectedVariant(tab)).toHaveText("no retries");
    await goTo(tab, "Compare");
    await expect(tab.getByRole("radio", { name: "Queue" })).toBeChecked();
  }
  await other.close();
});

test("a draft reopens as it was left", async ({ page, context }) => {
  await page.getByRole("slider", { name: "Load" }).fill("100");
  await goTo(page, "Charts");
  await page.getByLabel("Variant").selectOption("newest first");
  await expect(page).toHaveURL(/variant=4/);
  const other = await context.newPage();
  await other.goto("./");
  await expect(button(other, "Charts")).toHaveAttribute("aria-current", "page");
  await expect(getSelectedVariant(other)).toHaveText("newest first");
});

test("a shared link opens with the variants and chart that were chosen", async ({ page }) => {
  const variants = [
    { name: "a" },
    { name: "b", policy: "none" },
    { name: "a", set: { "clients.app.rps": 50 } },
  ];
  const scenario = {
    clients: { app: { target: "api", rps: 5, arrivals: "even" } },
    services: { api: {} },
    variants,
  };
  const payload = { model: 2, scenario, figure: { variants: ["a (2)"], charts: ["success.app"] } };
  await page.goto(`./#v1-${deflateSync(JSON.stringify(payload)).toString("base64url")}`);
  await expect(page.getByRole("radio", { name: "Success" })).toBeChecked();
  await expect(page.getByRole("row")).toHaveCount(2);
  await expect(page.getByRole("row").last()).toContainText("50/s");
});

test("the Share link opens on the selected variant, also among fewer", async ({ page }) => {
  await button(variantRow(page, "newest first"), "newest first").click();
  await button(page, "Share").click();
  const link = page.getByRole("textbox", { name: "Link" });
  await expect(link).toHaveValue(/&variant=4$/);
  await page.getByRole("checkbox", { name: "with jitter" }).uncheck();
  await expect(link).toHaveValue(/&variant=3$/);
  const url = await link.inputValue();
  await page.goto("about:blank");
  await page.goto(url);
  await expect(variantRow(page, "newest first")).toHaveClass(/selected/);
});

test("a slider renames the variant whose name it makes untrue", async ({ page }) => {
  await page.getByRole("slider", { name: "Load" }).fill("100");
  await settle(page);
  await expect(variantRow(page, "one retry")).toBeVisible();
  for (const attempts of ["1", "4"]) {
    await page.getByRole("slider", { name: "Attempts" }).fill(attempts);
    await expect(variantRow(page, `attempts: ${attempts}`)).toBeVisible();
  }
  await expect(variantRow(page, "one retry")).toHaveCount(0);
});

test("a map cell that overrides a variant's own value becomes a new variant", async ({ page }) => {
  await goTo(page, "Map");
  await page.getByLabel("Variant").selectOption("no retries");
  await page.getByLabel("Up", { exact: true }).selectOption("Attempts");
  await expect(page.locator(".map-title-y")).toHaveText("Attempts");
  await settle(page);
  for (const key of ["ArrowUp", "ArrowUp", "ArrowUp", "Enter"])
    await button(page, /^Stability map/).press(key);
  await expect(getSelectedVariant(page)).toHaveText("attempts: 4");
  expect((await readScenario(page)).variants[2]).toEqual({ name: "no retries", policy: "none" });
});

test("an exported preset opens unedited, and exports the same again", async ({ page }) => {
  await button(page, "Export").click();
  const buffer = await download(page, button(page, /^Scenario/));
  await page.keyboard.press("Escape");
  await button(page, "Open").click();
  await page
    .getByLabel("Choose files")
    .setInputFiles({ name: "preset.json", mimeType: "application/json", buffer });
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Never recovers");
  await button(page, "Export").click();
  expect(String(await download(page, button(page, /^Scenario/)))).toBe(String(buffer));
  expect(JSON.parse(String(buffer)).about).toContain("stall");
});

test("an import keeps its name and assumptions through a reload", async ({ page }) => {
  await button(page, "Open").click();
  await page.getByLabel("Choose files").setInputFiles(inputPath("istio.yaml"));
  await button(page.getByRole("dialog"), "Simulate").click();
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Import of istio.yaml");
  await expect(page.locator(".heading")).toContainText("Assumed:");
});

test("a pasted 429 changes only what it states", async ({ page }) => {
  await button(page, "My LLM calls get 429s").click();
  const typed = { "Input tokens each": "700", "Output tokens each": "300", "Request limit": "90" };
  for (const [label, value] of Object.entries(typed)) await page.getByLabel(label).fill(value);
  await page.getByLabel("The 429 message").fill("HTTP/1.1 429\nx-ratelimit-limit-tokens: 40000\n");
  await expect(page.getByLabel("Token limit")).toHaveValue("40000");
  for (const [label, value] of Object.entries({ ...typed, "A call takes": "" }))
    await expect(page.getByLabel(label)).toHaveValue(value);
  await expect(page.getByText("From the message: token limit.")).toBeVisible();
});
