// The user's text is the source: nothing that was typed is lost.

import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../harness.ts";
import {
  button,
  download,
  goTo,
  openLab,
  openText,
  readScenario,
  readText,
  settle,
  variantRow,
  writeText,
} from "./page.ts";

const YAML = `# Checkout, as measured in March
name: Mine
clients:
  web:
    target: api
    rps: 100 # from the dashboard
    retry: {max_attempts: 2, backoff: fixed, base_ms: 70}
services:
  # Four pods
  api:
    workers: 4 # one for each pod
    work: {mean_ms: 10}
`;

async function openDesign(page: Page): Promise<void> {
  await goTo(page, "Edit");
  await page.getByRole("radio", { name: "Design" }).check();
}

async function setWorkers(page: Page, count: string): Promise<void> {
  await openDesign(page);
  await button(page, /^Service api/).click();
  await page.getByRole("textbox", { name: "Workers" }).fill(count);
}

test.beforeEach(({ page }) => openLab(page));

test("YAML survives other views, undo, a reload, an error's link and export", async ({ page }) => {
  await writeText(page, YAML);
  await openDesign(page);
  expect(await readText(page)).toBe(YAML);
  await setWorkers(page, "lots");
  await goTo(page, "Compare");
  await button(page, "services.api.workers").click();
  await expect(page.getByRole("textbox", { name: "Scenario text" })).toContainText(
    "workers: lots # one for each pod",
  );
  await button(page, "Undo").click();
  expect(await readText(page)).toBe(YAML);
  await page.reload();
  expect(await readText(page)).toBe(YAML);
  await button(page, "Export").click();
  expect(String(await download(page, button(page, /^Scenario \(YAML/)))).toBe(YAML);
});

test("a dropped YAML file keeps its comments through edits in the forms", async ({ page }) => {
  await button(page, "Open").click();
  const buffer = Buffer.from(YAML.replaceAll("\n", "\r\n"));
  await page.getByLabel("Choose files").setInputFiles({ name: "mine.yaml", mimeType: "text/yaml", buffer });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mine");
  await setWorkers(page, "1,200");
  await page.getByLabel("Name", { exact: true }).fill("orders");
  await page.keyboard.press("Enter");
  expect(await readText(page)).toBe(YAML.replace("workers: 4", "workers: 1200").replaceAll("api", "orders"));
});

test("edits in Design during a syntax error are kept when it is fixed", async ({ page }) => {
  await writeText(page, YAML);
  await writeText(page, `${YAML}duration_s: [30`);
  await goTo(page, "Compare");
  await expect(page.getByText("last readable version")).toBeVisible();
  await openDesign(page);
  await button(page, "Add service").click();
  await page.reload();
  await writeText(page, `${YAML}duration_s: 30\n`);
  const { services, duration_s } = await readScenario(page);
  expect([Object.keys(services), duration_s]).toEqual([["api", "service"], 30]);
  expect(await readText(page)).toContain("# one for each pod");
});

test("a value changed in both the text and Design offers a choice", async ({ page }) => {
  await writeText(page, YAML);
  await writeText(page, `${YAML}seed: [`);
  await setWorkers(page, "8");
  await writeText(page, YAML.replace("workers: 4", "workers: 6"));
  await expect(page.getByText("both changed services.api.workers")).toBeVisible();
  expect((await readScenario(page)).services.api.workers).toBe(6);
  await button(page, "Use my other edit").click();
  expect((await readScenario(page)).services.api.workers).toBe(8);
});

test("errors are given at their line, and keys and values are completed", async ({ page }) => {
  const editor = await writeText(page, YAML.replace("mean_ms: 10", "mean_ms: -1"));
  await expect(editor).toHaveAccessibleDescription(/^Line 12 ?: services\.api\.work\.mean_ms/);
  await expect(page.locator(".cm-lineNumbers")).toContainText("12");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("mean_ms");
  await expectAccessible(page);
  await writeText(page, `${YAML}    `);
  for (const [typed, option] of [
    ["queue_o", "queue_order"],
    ["adap", "adaptive_lifo"],
  ] as const) {
    await editor.pressSequentially(typed);
    await page.getByRole("option", { name: option }).click();
  }
  expect((await readScenario(page)).services.api.queue_order).toBe("adaptive_lifo");
});

test("a typed scenario without variants runs its own policy first", async ({ page }) => {
  await writeText(page, YAML);
  await goTo(page, "Compare");
  await expect(page.getByLabel("Verdict on").locator("option:checked")).toHaveText("as written");
  await expect(page.getByRole("row").nth(1)).toContainText("as written");
  await expect(variantRow(page, "none")).toBeVisible();
});

test("the editor loads only when it is opened", async ({ page }) => {
  const listScripts = () =>
    page.evaluate(() =>
      performance
        .getEntriesByType("resource")
        .map(({ name }) => name)
        .join(),
    );
  await settle(page);
  expect(await listScripts()).not.toContain("TextEditor");
  await expect(await openText(page)).toBeVisible();
  expect(await listScripts()).toContain("TextEditor");
});

test("the offline file has the editor", async ({ page }) => {
  await page.goto(pathToFileURL("www/dist/retry-storm-lab.html").href);
  await writeText(page, YAML);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Mine");
  await expect(page.locator(".cm-lineNumbers")).toBeVisible();
});

test("a blank scenario opens in Design and runs", async ({ page }) => {
  await button(page, "Start from a blank scenario").click();
  await expect(button(page, /^Service api/)).toBeVisible();
  await expect(variantRow(page, "as written")).toContainText("100%");
});
