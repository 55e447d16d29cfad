import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { expect } from "../harness.ts";

export const temporaryFolder = (): string => mkdtempSync(join(tmpdir(), "retry-storm-site-"));

const firstRow = (page: Page) => page.getByRole("row", { name: /one retry/ }).first();

export const expectStorm = (page: Page) => expect(firstRow(page)).toContainText("stuck");

/** The lab opens on a storm that never ends; at the lowest load it does. */
export async function expectWorkingLab(page: Page): Promise<void> {
  await expectStorm(page);
  await page.getByRole("slider", { name: /^Load/ }).press("Home");
  await expect(firstRow(page)).not.toContainText("stuck");
}

/** Every request over the network from now on. */
export function recordRequests(page: Page): string[] {
  const urls: string[] = [];
  page.context().on("request", (request) => request.url().startsWith("http") && urls.push(request.url()));
  return urls;
}
