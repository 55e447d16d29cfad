// Playwright drives only its own build of Firefox, so an installed one is driven over WebDriver BiDi.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Page as FirefoxPage, launch } from "puppeteer-core";
import { test as base, expect } from "../harness.ts";
import { DIST } from "../server.js";
import { openLab } from "./page.ts";

const folders = (process.env.PATH ?? "").split(delimiter);
const executablePath =
  process.env.FIREFOX ??
  folders.flatMap((folder) => [join(folder, "firefox"), join(folder, "firefox-esr")]).find(existsSync);

const test = base.extend<{ tab: FirefoxPage }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the pattern
  tab: async ({}, use) => {
    const firefox = await launch({
      browser: "firefox",
      executablePath,
      defaultViewport: { width: 1280, height: 900 },
    });
    try {
      const tab = await firefox.newPage();
      const errors: unknown[] = [];
      tab.on("pageerror", (error) => errors.push(error));
      await use(tab);
      expect(errors).toEqual([]);
    } finally {
      await firefox.close();
    }
  },
});

test.skip(!executablePath, "Firefox is not installed; set FIREFOX to its path");

for (const build of ["site", "offline file"]) {
  test(`in Firefox the ${build} gives Chromium's figures, follows a slider and opens the other views`, async ({
    page,
    site,
    tab,
  }) => {
    await openLab(page);
    await tab.goto(build === "site" ? site : pathToFileURL(join(DIST, "retry-storm-lab.html")).href);
    await tab.waitForSelector("canvas");
    const readTable = () => tab.$eval("table", (table) => table.textContent);
    const initialTable = await readTable();
    expect(initialTable).toBe(await page.getByRole("table").textContent());

    await tab.focus('input[type="range"]');
    await tab.keyboard.press("Home");
    await expect.poll(readTable).not.toBe(initialTable);
    for (const [view, selector] of [
      ["Requests", ".waterfall li"],
      ["Edit", "button.node"],
    ] as const) {
      await tab.click(`nav ::-p-text(${view})`);
      await tab.waitForSelector(selector);
    }
  });
}

test("in Firefox the embed gives Chromium's figures and follows a slider", async ({
  page,
  publish,
  site,
  tab,
}) => {
  const url = publish(
    "post.html",
    `<!doctype html><script defer src="${site}embed.js"></script><retry-storm-lab preset="Never recovers"></retry-storm-lab>`,
  );
  await page.goto(url);
  await expect(page.locator("canvas")).toHaveCount(4);
  await tab.goto(url);
  await tab.waitForSelector("retry-storm-lab >>> canvas");
  const readTable = () => tab.$eval("retry-storm-lab >>> table", (table) => table.textContent);
  const initialTable = await readTable();
  expect(initialTable).toBe(await page.getByRole("table").textContent());

  await tab.focus("retry-storm-lab >>> input");
  await tab.keyboard.press("Home");
  await expect.poll(readTable).not.toBe(initialTable);
});
