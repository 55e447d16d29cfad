/** The embed as a guest: in pages with their own CSS, security policies and many figures. */

import { readFileSync } from "node:fs";
import { expect } from "../harness.ts";
import { element, heightOf, results, test } from "./blog.ts";

const BLIP = element('preset="Brief blip"');
const LINK = readFileSync("tests/fixtures/version-1/link.txt", "utf8").trim();

test("ten figures share one worker, even with the script repeated", async ({ page, openPost, site }) => {
  let workers = 0;
  page.on("worker", () => workers++);
  await page.setViewportSize({ width: 800, height: 8000 });
  await openPost(`${BLIP.repeat(5)}<script src="${site}embed.js"></script>${BLIP.repeat(5)}`);
  await expect(page.locator("canvas")).toHaveCount(30);
  expect([workers, (await results(page)).length]).toEqual([1, 10]);
});

for (const width of [360, 600, 720]) {
  test(`at ${width} px a figure waits to be seen, at its final height`, async ({ page, openPost }) => {
    await page.setViewportSize({ width, height: 600 });
    const presets = ["Never recovers", "One client, 30 s outage", "Paying for timeouts"];
    const gap = '<div style="height: 3000px"></div>';
    await openPost(presets.map((preset) => gap + element(`preset="${preset}" charts="load, work"`)).join(""));
    await expect(page.locator("table")).toHaveCount(3);
    expect(page.workers()).toEqual([]);
    for (const [seen, figure] of (await page.locator("retry-storm-lab").all()).entries()) {
      const reserved = await heightOf(figure);
      expect(await results(page)).toHaveLength(seen);
      await figure.scrollIntoViewIfNeeded();
      await expect(figure.locator("canvas").first()).toBeVisible();
      expect(await heightOf(figure)).toBe(reserved);
      const overflow = await figure
        .locator(".rsl-table-frame")
        .evaluate((frame) => frame.scrollWidth - frame.clientWidth);
      expect(overflow).toBe(0);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  });
}

test("it neither takes nor leaks CSS", async ({ page, openPost }) => {
  const neighbour = '<p id="own" class="title rsl-bad figure">The post</p>';
  const styles = async (css: string): Promise<string[]> => {
    await openPost(`<style>main { width: 700px } ${css}</style>${BLIP}${neighbour}`);
    await expect(page.locator("canvas")).toHaveCount(3);
    return page.locator("figure, figure *").evaluateAll((parts) =>
      parts.map((part) => {
        const style = getComputedStyle(part);
        return [...style].map((name) => `${name}: ${style.getPropertyValue(name)}`).join("; ");
      }),
    );
  };
  const plain = await styles("");
  await expect(page.locator("#own")).toHaveCSS("color", "rgb(0, 0, 0)");
  expect(await page.evaluate(() => document.adoptedStyleSheets.length + document.styleSheets.length)).toBe(1);
  const loud = `html { font-size: 40px; --rsl-ink: red } table, p, input, canvas, span { border: 9px solid red !important }
    * { font: italic 30px/3 serif; color: darkred !important; letter-spacing: 4px; text-transform: uppercase; text-align: right }`;
  expect(await styles(loud)).toEqual(plain);
});

test("the auto theme follows the page, not the system", async ({ page, openPost }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await openPost(BLIP);
  const [figure, canvas] = [page.locator("figure"), page.locator("canvas").first()];
  const pixels = (): Promise<string> => canvas.evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  await expect(figure).toHaveCSS("background-color", "rgb(255, 255, 255)");
  const light = await pixels();
  await page.evaluate(() => document.body.style.setProperty("color", "oklch(90% 0 0)"));
  await expect(figure).toHaveCSS("background-color", "rgb(22, 24, 28)");
  await expect.poll(pixels).not.toBe(light);
});

test("a strict CSP moves it to the main thread, then to a link", async ({ page, openPost, site }) => {
  const policy = (more: string) => ({
    "content-security-policy": `default-src 'none'; script-src ${site} ${more}`,
  });
  await openPost(BLIP, policy("'wasm-unsafe-eval'; worker-src blob:"));
  await expect(page.locator("canvas")).toHaveCount(3);
  await expect(page.locator(".title")).toHaveCSS("font-size", "17px");
  expect(page.workers()).toHaveLength(1);
  const [inWorker] = await results(page);

  await openPost(BLIP, policy("'wasm-unsafe-eval'"));
  await expect(page.locator("canvas")).toHaveCount(3);
  expect([page.workers(), await results(page)]).toEqual([[], [inWorker]]);

  await openPost(BLIP + element(`scenario="${LINK}"`), policy(""));
  const links = page.getByRole("link", { name: "Open in the lab" });
  await expect(links.last()).toHaveAttribute("href", site + LINK);
  await page.goto((await links.first().getAttribute("href")) ?? "");
  await expect(page.getByRole("rowheader", { name: "backoff with jitter" })).toBeVisible();
});

test("embed.html runs in a sandboxed frame and reports to its page", async ({ page, publish, site }) => {
  const listener = "<script>heard = {}; onmessage = (event) => Object.assign(heard, event.data)</script>";
  const frame = `<iframe sandbox="allow-scripts" width="700" height="700" src="${site}embed.html${LINK}"></iframe>`;
  await page.goto(publish("post.html", listener + frame));
  const figure = page.frameLocator("iframe").locator("retry-storm-lab");
  await expect(figure.locator("canvas")).toHaveCount(4);
  await figure.getByRole("slider").fill("20");
  await expect.poll(() => page.evaluate("heard.result?.scenario.clients.web.rps")).toBe(20);
  // The reported height is the figure's own, so a host that applies it gets neither a gap nor a scrollbar.
  const height = await page.evaluate<number>("heard.height");
  await page
    .locator("iframe")
    .evaluate((iframe, value) => iframe.setAttribute("height", value), String(height));
  await expect.poll(async () => Math.ceil(await heightOf(figure))).toBe(height);
});
