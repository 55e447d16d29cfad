import { expect, test } from "../harness.ts";
import { button, download, goTo, openLab, settle, variantRow, writeText } from "./page.ts";

test.beforeEach(({ page }) => openLab(page));

test("the first screen is a finished comparison, and the last move of a slider wins", async ({ page }) => {
  const verdict = page.getByRole("region", { name: "Verdict" });
  await expect(verdict).toContainText("stayed stuck");
  await expect(page.getByRole("slider")).toHaveCount(5);
  await expect(page.locator("canvas")).toHaveCount(4);
  // With one retry each, a load under half of the capacity of 300 cannot hold a storm.
  for (const load of ["290", "20", "280", "100"]) await page.getByRole("slider", { name: "Load" }).fill(load);
  await settle(page);
  await expect(variantRow(page, "one retry")).not.toContainText("stuck");
  await expect(verdict).not.toContainText("stayed stuck");
});

test("a remedy applies with a click and does what it said", async ({ page }) => {
  const verdict = page.getByRole("region", { name: "Verdict" });
  await button(verdict, "Results and drawbacks").click();
  await expect(
    verdict
      .getByRole("listitem")
      .filter({ hasText: /jitter/i })
      .first(),
  ).toContainText("no help");
  await button(
    verdict
      .getByRole("listitem")
      .filter({ hasText: "cures it" })
      .filter({ hasText: /budget/ })
      .first(),
    /^Apply/,
  ).click();
  await expect(page.locator("canvas")).toHaveCount(5);
  await expect(page.getByRole("row").last()).toContainText(/budget.*\d s$/);
  await expect(verdict).not.toContainText("stayed stuck");
});

test("the map marks this scenario, and a cell opens as the run that it showed", async ({ page }) => {
  await goTo(page, "Map");
  await settle(page);
  await expect(page.getByText("you are here")).toBeVisible();
  const map = button(page, /^Stability map/);
  await expect(map).toHaveAccessibleDescription(/stuck/);
  for (let step = 0; step < 18; step++) await map.press("ArrowLeft");
  const [, load] =
    /Load ([\d.]+)\/s.*: recovered/.exec((await page.locator("#map-readout").textContent()) ?? "") ?? [];
  await map.press("Enter");
  await expect(page.getByRole("slider", { name: "Load" })).toHaveAttribute("aria-valuetext", `${load}/s`);
  await settle(page);
  await expect(variantRow(page, "one retry")).not.toContainText("stuck");
});

test("playback and the waterfall show real requests", async ({ page }) => {
  await goTo(page, "Requests");
  // Nothing is served from 20 s, while 240 requests a second arrive and all but the last second's are sent again.
  await page.getByRole("slider", { name: "Time", exact: true }).fill("29.9");
  const queued = await page.getByText(/queued, \d+ busy/).textContent();
  expect(Number.parseInt(queued?.replace(",", "") ?? "", 10) / (240 * 19)).toBeCloseTo(1, 1);
  await expect(page.locator(".dots circle").first()).toBeVisible();
  await button(page, "Play").click();
  await expect(page.getByText("fault", { exact: true })).toBeHidden();
  await page.getByRole("radio", { name: "Failed" }).check();
  await expect(page.getByRole("list", { name: "What happened" })).toContainText(
    /Attempt 1 timeout, 1 s.*wasted.*Attempt 2 timeout/,
  );
});

test("the charts share one zoom", async ({ page }) => {
  await goTo(page, "Charts");
  await expect(page.locator("canvas")).toHaveCount(10);
  await page
    .getByRole("group", { name: /Queue wait at api/ })
    .first()
    .press("+");
  await expect(button(page, "Reset zoom")).toHaveCount(10);
});

test("each export is the file that it says", async ({ page }) => {
  await button(page, "Export").click();
  expect(JSON.parse(String(await download(page, button(page, /^Report/)))).outcome).toBe("stuck");
  expect(
    String(await download(page, button(page, /^Timeline/)))
      .trim()
      .split("\n"),
  ).toHaveLength(1 + 1200 + 1);
  expect(String(await download(page, button(page, /SVG/)))).toMatch(/<svg.*newest first/s);
  expect((await download(page, button(page, /PNG/))).subarray(1, 4).toString()).toBe("PNG");
  await page.getByLabel("Config for").selectOption("Istio");
  await expect(page.getByLabel("Config text")).toHaveValue(/attempts: 1\b/);
});

test("a huge run shows a labelled estimate first, and can be cancelled", async ({ page }) => {
  await writeText(page, '{"baseline_rps": 1000000, "server_capacity_rps": 2000000, "max_attempts": 2}');
  await goTo(page, "Compare");
  await expect(
    page.getByRole("region", { name: "Comparison" }).getByText("estimate", { exact: true }),
  ).toBeVisible();
  await expect(variantRow(page, "none")).toBeVisible();
  await button(page, "Cancel: running the exact simulation").click();
  await expect(page.getByText("Stopped before the end")).toBeVisible();
  await page.getByLabel("Scenario", { exact: true }).selectOption("Brief blip");
  await expect(variantRow(page, "no retries")).toBeVisible();
});

test("the exact result replaces the estimate", async ({ page }) => {
  const scenario = { baseline_rps: 100_000, server_capacity_rps: 200_000, variants: [{ policy: "none" }] };
  await writeText(page, JSON.stringify(scenario));
  // The estimate may be up only briefly, so the page itself notes that it was.
  await page.evaluate(() =>
    new MutationObserver(() => {
      if (document.querySelector(".results .badge")?.textContent === "estimate")
        document.body.dataset.estimated = "";
    }).observe(document.body, { childList: true, subtree: true }),
  );
  await goTo(page, "Compare");
  await expect(page.locator("body[data-estimated]")).toBeAttached();
  await expect(page.getByText("estimate", { exact: true })).toHaveCount(0, { timeout: 60_000 });
  // For 10 s of 60, 40,000 of each 100,000 are served.
  await expect(variantRow(page, "none")).toContainText("/s90%");
});
