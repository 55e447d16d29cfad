import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Locator, Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../harness.ts";
import { DIST } from "../server.js";
import { heightOf } from "./blog.ts";

const TITLE = `"></a><img src=x> {{ .Site }} [x](y) & co`;

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

async function openDialog(page: Page, lab: string): Promise<Locator> {
  await page.goto(`${lab}#preset=Brief%20blip`);
  await expect(page.getByRole("rowheader", { name: "backoff with jitter" })).toBeVisible();
  await page.getByRole("button", { name: "Share" }).click();
  return page.getByRole("dialog", { name: "Share this figure" });
}

async function copy(dialog: Locator, form: string, label: string): Promise<string> {
  await dialog.getByRole("radio", { name: form, exact: true }).check();
  await dialog.getByRole("button", { name: `Copy: ${label}` }).click();
  await expect(dialog.getByText("Copied.")).toBeVisible();
  return dialog.page().evaluate(() => navigator.clipboard.readText());
}

test("the script and the iframe show what the preview did", async ({ page, publish }) => {
  const dialog = await openDialog(page, "./");
  await dialog.getByRole("textbox", { name: "Title" }).fill(TITLE);
  await dialog.getByRole("checkbox", { name: "immediate" }).uncheck();
  await dialog.getByRole("checkbox", { name: "Requests from app" }).check();
  await dialog.getByRole("radio", { name: "Dark" }).check();
  await expect(dialog.locator("canvas")).toHaveCount(4);
  const table = await dialog.locator("table").innerText();
  await expectAccessible(page);
  const script = await copy(dialog, "Script", "Script snippet");
  const iframe = await copy(dialog, "Iframe", "Iframe snippet");
  expect(await copy(dialog, "Hugo", "In your post")).toMatch(/^\{\{< retry-storm-lab "v1-[\w-]+" \d+ >\}\}$/);
  expect(script + iframe).not.toMatch(/[{}]|<img/);

  for (const width of [360, 720]) {
    await page.setViewportSize({ width, height: 3000 });
    await page.goto(publish("post.html", `<!doctype html><body style="margin: 16px">${script}${iframe}`));
    const framed = page.frameLocator("iframe").locator("retry-storm-lab");
    for (const figure of [page.locator("retry-storm-lab"), framed]) {
      await expect(figure.locator("canvas")).toHaveCount(4);
      await expect(figure.locator(".title")).toHaveText(TITLE);
      await expect(figure.getByRole("slider")).toHaveCount(2);
      if (width === 720) expect(await figure.locator("table").innerText()).toBe(table);
    }
    const spare = (await heightOf(page.locator("iframe"))) - (await heightOf(framed));
    expect(spare >= 0 && spare < 60, `${spare} px to spare at ${width}`).toBe(true);
  }
});

test("pictures download, with alt text and a link", async ({ page, site }) => {
  const dialog = await openDialog(page, "./");
  const saved = async (format: string): Promise<Buffer> => {
    await dialog.getByRole("radio", { name: format }).check();
    const download = page.waitForEvent("download");
    await dialog.getByRole("button", { name: `Download ${format}` }).click();
    return readFileSync(await (await download).path());
  };
  const png = await saved("PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 1440]);
  expect(String(await saved("SVG"))).toContain("<title>Brief blip. Charts over time of load on api.");
  const markdown = await copy(dialog, "SVG", "Markdown");
  expect(markdown).toMatch(/^\[!\[Brief blip\. .+\]\(brief-blip\.svg\)\]\(.+\)$/);
  expect(markdown).toContain(`](${site}#v1-`);
  await page.keyboard.press("Escape");
  await expect(dialog).toHaveCount(0);
});

test("the offline file asks where a lab is hosted, and gives away no path", async ({ page }) => {
  const dialog = await openDialog(page, pathToFileURL(`${DIST}/retry-storm-lab.html`).href);
  const address = dialog.getByRole("textbox", { name: "Address of a hosted lab" });
  await address.fill("");
  await expect(dialog.getByRole("textbox", { name: "Link" })).toHaveValue(/^#v1-[\w-]+$/);
  await dialog.getByRole("radio", { name: "Script" }).check();
  await expect(dialog.getByText("Give its address above")).toBeVisible();
  await address.fill("example.org/lab/index.html#old");
  await expect(dialog.getByRole("textbox", { name: "Script snippet" })).toHaveValue(
    /src="https:\/\/example\.org\/lab\/embed\.js"/,
  );
});
