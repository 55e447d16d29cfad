import { readFileSync } from "node:fs";
import { expect, expectAccessible } from "../harness.ts";
import { cell, element, results, test } from "./blog.ts";

const BLIP = 'preset="Brief blip"';
const stored = (name: string): string => readFileSync(`tests/fixtures/version-1/${name}`, "utf8");

test("a preset runs on another origin, and a slider runs it again", async ({ page, openPost, site }) => {
  await openPost(element('preset="Never recovers"'));
  const figure = page.locator("retry-storm-lab");
  const recovery = await cell(figure, "one retry", "Recovery");
  await expect(recovery).toHaveText("stuck");
  await expectAccessible(page);
  expect((await results(page))[0].rows[0].figures.outcome).toBe("stuck");

  await figure.getByRole("slider", { name: "Load" }).fill("60");
  await expect(recovery).toHaveText(/\d s/);
  expect((await results(page)).at(-1).scenario.clients.app.rps).toBe(60);

  const link = await figure.getByRole("link", { name: "Open in the lab" }).getAttribute("href");
  expect(link).toContain(`${site}#v1-`);
  await figure.getByRole("button", { name: "Reset" }).click();
  await expect(recovery).toHaveText("stuck");
  await page.goto(link ?? "");
  await expect(page.getByRole("slider", { name: "Load" })).toHaveValue("60");
});

test("the author picks variants, charts, sliders and theme", async ({ page, openPost }) => {
  const choices = `variants="retries with a key, retries, no key" charts="success, latency" theme="dark"`;
  await openPost(element(`preset="Double charge" ${choices} controls="services.payments.rtt_ms"`));
  const figure = page.locator("retry-storm-lab");
  await expect(figure.locator("canvas")).toHaveCount(4);
  await expect(figure.getByRole("rowheader")).toHaveText(["retries with a key", "retries, no key"]);
  await expect(figure.getByRole("slider")).toHaveAttribute("aria-valuetext", "1 ms");
  await expect(figure.locator("figure")).toHaveCSS("background-color", "rgb(22, 24, 28)");
  await figure.evaluate((figure) => figure.setAttribute("charts", "load"));
  await expect(figure.locator("canvas")).toHaveCount(2);
});

test("charts share a cursor and a zoom, by pointer and by keyboard", async ({ page, openPost }) => {
  await openPost(element(`${BLIP} controls="none"`));
  const [plots, readouts] = [page.locator(".rsl-plot"), page.locator(".rsl-readout")];
  await expect(page.locator("canvas")).toHaveCount(3);
  await plots.first().focus();
  for (const key of [
    "Shift+ArrowRight",
    "Shift+ArrowRight",
    "Shift+ArrowRight",
    "Shift+ArrowRight",
    "ArrowLeft",
  ]) {
    await page.keyboard.press(key);
  }
  await expect(readouts.first()).toContainText(/retries 0\/s.*capacity 0\/s/);
  await expect(readouts.nth(1)).toContainText(/retries [1-9]\d\d\/s/);
  const unzoom = page.getByRole("button", { name: "Reset zoom" });
  await page.keyboard.press("+");
  await expect(unzoom).toHaveCount(3);
  await page.keyboard.press("0");
  await expect(unzoom).toHaveCount(0);
  const over = page.locator(".u-over").last();
  await over.dragTo(over, { sourcePosition: { x: 20, y: 40 }, targetPosition: { x: 120, y: 40 }, steps: 4 });
  await expect(unzoom).toHaveCount(3);
  await expect(page.getByText(/During blip \(10 to 12 s\)/)).toHaveCount(3);
});

test("what version 1 stored still opens", async ({ page, publish, site }) => {
  publish("scenario.json", stored("scenario.json"));
  await page.setViewportSize({ width: 800, height: 4000 });
  await page.goto(publish("post.html", stored("embed.html").replaceAll("SITE/", site)));
  const figures = page.locator("retry-storm-lab");
  await expect(await cell(figures.nth(0), "as is", "Recovery")).toHaveText("stuck");
  await expect(figures.nth(1).locator("canvas")).toHaveCount(2);
  await expect(figures.nth(1).locator("figcaption")).toHaveText("A stallAt 200 a second.");
  await expect(await cell(figures.nth(2), "as is", "Recovery")).toHaveText("stuck");
  await expect(page.frameLocator("iframe").locator("canvas")).toHaveCount(4);
  await page.goto(site + stored("link.txt").trim());
  await expect(page.getByRole("rowheader", { name: "skip expired" })).toBeVisible();
});

test("an author's mistake is explained in the figure's place", async ({ page, openPost }) => {
  const link = stored("link.txt").trim();
  const mistakes = {
    'preset="Breif blip"': 'did you mean "brief-blip"',
    [`scenario="${link.slice(0, 200)}"`]: "cut short",
    [`scenario="${link.replace("v1", "v9")}"`]: "newer version",
    'src="missing.json"': "status 404",
    [`${BLIP} variants="none"`]: 'there are "no retries"',
    [`${BLIP} charts="lod"`]: 'no chart "lod"',
    [`${BLIP} controls="clients.app.rpss"`]: 'did you mean "rps"',
    [`${BLIP} set="clients.app.rps=-1"`]: "clients.app.rps: must be",
    "": "Give one of",
  };
  await openPost(Object.keys(mistakes).map(element).join(""));
  await expect(page.locator("retry-storm-lab")).toContainText(Object.values(mistakes));
});

test("names from a file stay text", async ({ page, openPost, publish }) => {
  const name = `<img src=x onerror=alert(1)><b>&amp;`;
  const scenario = {
    name,
    about: name,
    clients: { [name]: { target: name, rps: 20 } },
    services: { [name]: {} },
    faults: { [name]: { target: name, at_s: 5, for_s: 5, fail_percent: 50 } },
    variants: [{ name }],
    controls: [{ path: `clients.${name}.rps`, label: name }],
  };
  // As Notepad saves it.
  publish("odd.json", `\ufeff${JSON.stringify(scenario)}`);
  await openPost(element('src="odd.json" charts="all" lab="javascript:alert(1)"'));
  await expect(page.locator("canvas")).toHaveCount(5);
  await expect(page.locator(".title, figcaption p, .rsl-slider-label, tbody th")).toHaveText(
    Array(4).fill(name),
  );
  await expect(page.locator("img, b")).toHaveCount(0);
  await expect(page.getByRole("link")).toHaveAttribute("href", /^http:/);
});
