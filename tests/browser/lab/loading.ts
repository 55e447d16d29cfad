import type { Page } from "@playwright/test";
import { expect } from "../harness.ts";
import { button } from "./page.ts";

/** Opens `scenario` as a file, and waits for its comparison. It must have a `name`. */
export async function loadScenario(
  page: Page,
  scenario: { name: string; [key: string]: unknown },
): Promise<void> {
  await page.goto("./");
  await button(page, "Open").click();
  const buffer = Buffer.from(JSON.stringify(scenario));
  await page
    .getByLabel("Choose files")
    .setInputFiles({ name: "scenario.json", mimeType: "application/json", buffer });
  await expect(page.getByRole("heading", { level: 1 })).toContainText(scenario.name);
  await expect(page.getByRole("table")).toBeVisible({ timeout: 60_000 });
}

export async function loadPreset(page: Page, name: string): Promise<void> {
  await page.goto(`./#preset=${encodeURIComponent(name)}`);
  await expect(page.getByRole("heading", { level: 1 })).toContainText(name);
  await expect(page.getByRole("table")).toBeVisible();
}

/** The client `app` calls `a`, which calls `b`, which calls `db`. A fault stalls `db`. */
export const CHAIN_SCENARIO = {
  name: "Chain",
  duration_s: 30,
  clients: { app: { target: "a", rps: 50 } },
  services: {
    a: { calls: [{ target: "b", retry: { max_attempts: 2 } }] },
    b: { calls: [{ target: "db" }] },
    db: { workers: 2, work: { mean_ms: 10 } },
  },
  faults: { stall: { target: "db", at_s: 10, for_s: 5, pause: true } },
  variants: [{ name: "base" }],
};
