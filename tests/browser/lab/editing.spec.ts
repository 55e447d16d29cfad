import { expect, test } from "../harness.ts";
import { button, goTo, openLab, readScenario, readText, settle, variantRow, writeText } from "./page.ts";

test.beforeEach(async ({ page }) => {
  await openLab(page);
  await goTo(page, "Edit");
});

test("a wrong value is told at its field while the last good result stays", async ({ page }) => {
  await button(page, /^Service api/).click();
  const workers = page.getByRole("textbox", { name: "Workers" });
  await workers.fill("lots");
  await expect(workers).toHaveAccessibleDescription(/Must be a whole number from 1/);
  await expect(variantRow(page, "one retry")).toContainText("stuck");
  await workers.fill("30");
  await expect(workers).toHaveAttribute("aria-invalid", "false");
  await expect(variantRow(page, "one retry")).not.toContainText("stuck");
});

test("a number can be typed one key at a time", async ({ page }) => {
  await button(page, /^Service api/).click();
  await page.getByLabel("Mean (ms)").clear();
  await page.getByLabel("Mean (ms)").pressSequentially("0.05");
  expect((await readScenario(page)).services.api.work.mean_ms).toBe(0.05);
});

test("renaming keeps targets, variants and sliders, and undo takes it back", async ({ page }) => {
  await button(page, /^Service api/).click();
  await page.getByLabel("Name", { exact: true }).fill("orders");
  await page.keyboard.press("Enter");
  const renamed = await readScenario(page);
  expect(JSON.stringify(renamed)).not.toMatch(/\bapi\b/);
  expect(renamed.variants[3].set).toEqual({ "services.orders.queue_order": "lifo" });
  await settle(page);
  await button(page, "Undo").click();
  expect(Object.keys((await readScenario(page)).services)).toEqual(["api"]);
});

test("a tier is added, linked, given a fault and removed by keyboard alone", async ({ page }) => {
  for (const name of [
    "Add service",
    "Link api to a service",
    /^Service service/,
    /^Service service/,
    "Add fault",
  ]) {
    await button(page, name).press("Enter");
  }
  await expect(button(page, "api calls service: 3 attempts")).toBeVisible();
  await button(page, /^Fault fault/).press("ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
  await expect(button(page, "Fault fault, from 31 s for 11 s")).toBeFocused();
  await settle(page);
  await button(page, /^Service service/).press("Delete");
  const { services, faults } = await readScenario(page);
  expect([services, Object.keys(faults)]).toEqual([
    { api: { workers: 3, work: { mean_ms: 10 } } },
    ["stall"],
  ]);
});

test("dragging a fault moves it, as one step of undo", async ({ page }) => {
  const bar = button(page, /^Fault stall/);
  const { x, y, width } = (await bar.boundingBox()) ?? { x: 0, y: 0, width: 0 };
  await page.mouse.move(x + width / 2, y + 10);
  await page.mouse.down();
  await page.mouse.move(x + 2.5 * width, y + 10, { steps: 4 });
  await page.mouse.up();
  await expect(bar).toHaveAccessibleName("Fault stall, from 40 s for 10 s");
  await page.keyboard.press("Control+z");
  await expect(bar).toHaveAccessibleName("Fault stall, from 20 s for 10 s");
});

test("a library is picked by its schedule and can be wrapped in another layer", async ({ page }) => {
  await button(page, /^Client app/).click();
  await button(page, "Use a library's defaults").click();
  await page.getByLabel("Find a library").fill("openai-python");
  const library = button(page.getByRole("dialog"), /^openai-python/).first();
  await expect(library).toContainText("3 attempts");
  await library.click();
  await button(page, "Wrap in another retry layer").click();
  await expect(button(page, "app calls api: 3 × 3 attempts")).toBeVisible();
  await settle(page);
  expect((await readScenario(page)).controls[2].path).toBe("clients.app.retry.1.max_attempts");
});

test("a variant is added, named and changed", async ({ page }) => {
  await page.getByRole("radio", { name: "Variants and sliders" }).check();
  await button(page, "Add variant").click();
  const variant = page.getByRole("group", { name: "Variant 5" });
  await variant.getByLabel("Name").fill("short queue");
  await variant.getByLabel("Setting to change").fill("services.api.queue_size");
  await page.keyboard.press("Enter");
  await variant.getByLabel("services.api.queue_size in variant 5").fill("-1");
  await expect(variant).toContainText("must be a whole number");
  await variant.getByLabel("services.api.queue_size in variant 5").fill("20");
  await settle(page);
  await expect(variantRow(page, "short queue")).not.toContainText("stuck");
});

test("the text view takes YAML, and keeps text that it cannot read through a reload", async ({ page }) => {
  const text = await writeText(page, "name: <b>Mine</b>\nbaseline_rps: 100\n");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<b>Mine</b>");
  await expect(variantRow(page, "full_jitter")).toBeVisible();
  await writeText(page, '{"name": "half');
  await expect(text).toHaveAccessibleDescription(/line 1/);
  await page.reload();
  expect(await readText(page)).toBe('{"name": "half');
});

test("dragging from one service to another makes a call", async ({ page }) => {
  await button(page, "Add service").click();
  await button(page, "Link api to a service").dragTo(button(page, /^Service service/));
  expect((await readScenario(page)).services.api.calls).toMatchObject([{ target: "service" }]);
});
