import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "../harness.ts";
import { CHAIN_SCENARIO, loadPreset, loadScenario } from "./loading.ts";
import { button, goTo, readScenario } from "./page.ts";

const PLATFORM = {
  ...JSON.parse(readFileSync("tests/inputs/platform.json", "utf8")),
  variants: [{ name: "base" }],
};

/** Measures the rendered diagram. `crossingCount` counts pairs of edges, except those that share an endpoint. */
const measureDiagram = (page: Page) =>
  page.locator(".diagram").evaluate((diagram) => {
    const frame = diagram.getBoundingClientRect();
    const boxes = [...diagram.querySelectorAll(".node, .hop")].map((part) => part.getBoundingClientRect());
    const overlaps = (a: DOMRect, b: DOMRect): boolean =>
      a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const edges = [...diagram.querySelectorAll<SVGPathElement>(".edge")].map((path) =>
      Array.from({ length: 41 }, (_, index) => path.getPointAtLength((path.getTotalLength() * index) / 40)),
    );
    const getSide = (a: DOMPoint, b: DOMPoint, c: DOMPoint): number =>
      Math.sign((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
    const getSegments = (points: DOMPoint[]) =>
      points.slice(1).map((end, index) => [points[index] as DOMPoint, end] as const);
    const sharesEnd = (first: DOMPoint[], second: DOMPoint[]): boolean =>
      [0, 40].some((index) => {
        const [a, b] = [first[index] as DOMPoint, second[index] as DOMPoint];
        return Math.hypot(a.x - b.x, a.y - b.y) < 1;
      });
    const crosses = (first: DOMPoint[], second: DOMPoint[]): boolean =>
      !sharesEnd(first, second) &&
      getSegments(first).some(([a, b]) =>
        getSegments(second).some(
          ([c, d]) => getSide(a, b, c) * getSide(a, b, d) < 0 && getSide(c, d, a) * getSide(c, d, b) < 0,
        ),
      );
    return {
      clippedCount: boxes.filter(
        (box) =>
          box.left < frame.left ||
          box.right > frame.right ||
          box.top < frame.top ||
          box.bottom > frame.bottom,
      ).length,
      overlapCount: boxes.filter((a) => boxes.some((b) => overlaps(a, b))).length,
      truncatedTexts: [...diagram.querySelectorAll(".node, .node-name span")]
        .filter(
          (part) => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1,
        )
        .map((part) => part.textContent),
      crossingCount: edges.flatMap((a, index) => edges.slice(0, index).filter((b) => crosses(a, b))).length,
    };
  });

for (const [width, maxCrossingCount] of [
  [1280, 2],
  [360, 8],
] as const) {
  test(`the diagram of a whole platform is readable at ${width} px`, async ({ page }) => {
    await page.setViewportSize({ width, height: 800 });
    await loadScenario(page, PLATFORM);
    for (const view of ["Edit", "Requests"]) {
      await goTo(page, view);
      await expect(page.locator(".node")).toHaveCount(Object.keys(PLATFORM.services).length + 1);
      const { crossingCount, ...defects } = await measureDiagram(page);
      expect(defects, view).toEqual({ clippedCount: 0, overlapCount: 0, truncatedTexts: [] });
      expect(crossingCount, view).toBeLessThanOrEqual(maxCrossingCount);
      await expectAccessible(page);
    }
  });
}

test("the layout library loads with the first diagram", async ({ page }) => {
  const urls: string[] = [];
  page.on("request", (request) => request.url().includes("fit-layout") && urls.push(request.url()));
  await loadPreset(page, "Brief blip");
  expect(urls).toEqual([]);
  await goTo(page, "Edit");
  await expect(button(page, /^Service api/)).toBeVisible();
  expect(urls).toHaveLength(1);
});

test("removing a middle service connects its caller to its callee", async ({ page }) => {
  await loadScenario(page, CHAIN_SCENARIO);
  await goTo(page, "Edit");
  await button(page, /^Service b/).press("Delete");
  await expect(button(page, "a calls db: 2 attempts")).toBeVisible();
  await expect(page.getByText(/no client reaches/i)).toHaveCount(0);
  const { services, faults } = await readScenario(page);
  expect([services.a.calls, faults]).toEqual([
    [{ target: "db", retry: { max_attempts: 2 } }],
    CHAIN_SCENARIO.faults,
  ]);
});

test("unreachable services and their faults are flagged", async ({ page }) => {
  await loadScenario(page, CHAIN_SCENARIO);
  await goTo(page, "Edit");
  await button(page, /^a calls b/).press("Delete");
  const flagged = page.locator(".node", { hasText: "no client reaches it" }).locator(".node-name");
  await expect(flagged).toHaveText(["b", "db"]);
  await expect(page.getByRole("region", { name: "Faults" })).toContainText("No client reaches its target");
  await goTo(page, "Requests");
  await expect(flagged).toHaveText(["b", "db"]);
});

test("Tab after a rename moves the focus to the next field", async ({ page }) => {
  await loadScenario(page, CHAIN_SCENARIO);
  await goTo(page, "Edit");
  await button(page, /^Service db/).click();
  await page.getByLabel("Name", { exact: true }).press("Tab");
  const nextFieldId = await page.locator(":focus").getAttribute("id");
  await page.getByLabel("Name", { exact: true }).fill("store");
  await page.keyboard.press("Tab");
  await expect(button(page, /^Service store/)).toBeVisible();
  await expect(page.locator(":focus")).toHaveAttribute("id", nextFieldId ?? "");
  await page.keyboard.type("7");
  expect(Object.values((await readScenario(page)).services.store)).toContain(7);
});

test("selecting a failed request seeks to it, marks it and counts its attempts at each tier", async ({
  page,
}) => {
  await loadPreset(page, "27x across three tiers");
  await goTo(page, "Requests");
  const time = page.getByRole("slider", { name: "Time", exact: true });
  const expectPlaybackAtRequest = async (): Promise<number> => {
    const startS = Number(/ at ([\d.]+) s/.exec(await page.locator(".story-line").innerText())?.[1]);
    await expect.poll(async () => Math.abs(Number(await time.inputValue()) - startS)).toBeLessThan(0.11);
    await expect(page.locator(".dots .selected").first()).toBeVisible();
    return startS;
  };
  await time.fill("5");
  await page.getByRole("radio", { name: "Failed" }).check();
  await expect(page.locator(".story-line")).toContainText("failed");
  const firstStartS = await expectPlaybackAtRequest();
  await expect(page.getByRole("list", { name: "Attempts at each tier" }).getByRole("listitem")).toHaveText([
    "app → edge: 3 attempts",
    "edge → api: 9 attempts",
    "api → db: 27 attempts",
  ]);
  await expect(page.locator(".diagram .hop")).toHaveText([/^3\b/, /^9\b/, /^27\b/]);
  await page.getByRole("slider", { name: "Traced request" }).press("End");
  await expect(button(page, "Later request")).toBeDisabled();
  expect(await expectPlaybackAtRequest()).toBeGreaterThan(firstStartS + 5);
});
