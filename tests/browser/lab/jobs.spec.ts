// What each of the three kinds of user comes for, from the first screen to the thing that they take away.

import { readFileSync } from "node:fs";
import { expect, expectAccessible, test } from "../harness.ts";
import { button, download, goTo, inputPath, openLab, readScenario, settle, variantRow } from "./page.ts";

test.beforeEach(({ page }) => openLab(page));

test("an SRE chooses and justifies a retry config for three tiers", async ({ page }) => {
  test.slow();
  await button(page, /^Paste or drop/).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Choose files").setInputFiles(["istio.yaml", "traffic.csv"].map(inputPath));
  await dialog.getByLabel("Services a request passes").selectOption("three tiers");
  await expect(dialog).toContainText("Every hop retries alike");
  await expect(dialog).toContainText("capacity is 50/s");
  await expectAccessible(page);
  await button(dialog, "Simulate").click();
  await expect(variantRow(page, "as imported")).toBeVisible();

  // Istio's `attempts: 3` is four tries, at each of three hops.
  await goTo(page, "Requests");
  await expect(page.getByText(`with ${4 + 4 ** 2 + 4 ** 3} attempts in all`)).toBeVisible();

  await goTo(page, "Tune");
  await page.getByLabel("Variant").selectOption("only the last hop retries");
  await page.getByLabel("Hop").selectOption("middle to api");
  await expect(page.getByLabel("Keep to")).toHaveValue("istio");
  await expect(page.getByLabel("Config text")).toHaveValue(/retries:\s+attempts: \d/, { timeout: 120_000 });
  await button(page, "Add to the comparison").click();
  await expect(
    variantRow(page, "only the last hop retries + tuned")
      .or(variantRow(page, "only the last hop retries"))
      .last(),
  ).toContainText(/\d s$/);

  await button(page, "Export").click();
  const note = String(await download(page, button(page, /^Review note/)));
  for (const part of ["## Assumptions", "as imported", "## Verdict", "```yaml", "#v1-"])
    expect(note).toContain(part);
});

test("an LLM developer finds the concurrency for 5,000 prompts from a pasted 429", async ({ page }) => {
  await button(page, "My LLM calls get 429s").click();
  await page.getByLabel("The 429 message").fill(readFileSync(inputPath("error-429.txt"), "utf8"));
  await expect(page.getByLabel("Token limit")).toHaveValue("10000");
  await expect(page.getByLabel("Input tokens each")).toHaveValue("3082");
  await page.getByLabel("Prompts in the batch").fill("5,000");
  await page.getByLabel("A call takes").fill("60");
  await expectAccessible(page);
  await button(page, "Simulate").click();

  const answers = page.getByRole("region", { name: "Limits, time and cost" });
  await expect(answers).toContainText("10,000 tokens a minute");
  // 5,000 × 3,082 tokens at 10,000 a minute, and 3.2 calls a minute of a minute each.
  await expect(answers).toContainText("25.7 h at best");
  await expect(answers).toContainText(/Safe concurrency[23]No 429s/);
  await button(answers, "Apply the safe setting").click();
  await expect(answers).toContainText("Failed items0of 5,000");
  await expectAccessible(page);
  const kept = JSON.stringify([await readScenario(page), await page.evaluate(() => ({ ...localStorage }))]);
  expect(kept).not.toContain("EXAMPLE123");
});

test("a writer makes a figure with two sliders and pastes it into another page", async ({
  page,
  publish,
}) => {
  await button(page, "Share").click();
  const sliders = page.getByRole("group", { name: "Sliders" });
  await sliders.getByLabel("Stall length").uncheck();
  await sliders.getByLabel("Workers").check();
  await page.getByRole("radio", { name: "Script" }).check();
  const snippet = await page.getByRole("textbox", { name: "Script snippet" }).inputValue();

  await page.goto(publish("/post.html", `<!doctype html><title>A post</title><h1>Retries</h1>${snippet}`));
  await expect(page.getByRole("slider")).toHaveCount(2);
  const row = page.getByRole("row", { name: /^one retry/ });
  await expect(row).toContainText("stuck");
  await page.getByRole("slider", { name: "Workers" }).fill("10");
  await expect(row).not.toContainText("stuck");
});

test("a few answers about an outage give a comparison", async ({ page }) => {
  await button(page, "My service had an outage").click();
  await page.getByLabel("Usual load").fill("a lot");
  await button(page, "Simulate").click();
  await expect(page.getByLabel("Usual load")).toHaveAccessibleDescription(/plain number/);
  await expectAccessible(page);
  await page.getByLabel("Usual load").fill("100");
  await page.getByLabel("What happened").selectOption("It hung");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(variantRow(page, "as it is")).toContainText("stuck");
  await expect(page.getByRole("slider", { name: "Load" })).toHaveValue("100");
});

test("a dropped log is drawn over its prediction", async ({ page }) => {
  const dataTransfer = await page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "drill.log"));
      return transfer;
    },
    readFileSync(inputPath("drill.log"), "utf8"),
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  const card = page.getByRole("region", { name: "Your log over the prediction" });
  await expect(card).toContainText("5 attempts in 32.2");
  await expect(card.getByText("observed")).toBeVisible();
  await expect(variantRow(page, "predicted")).toContainText("5x");
  await settle(page);
  await expectAccessible(page);
  await button(card, "Scale it to a fleet").click();
  await expect(page.getByRole("heading", { level: 1 })).toContainText("as a fleet");
});

test("an import that holds two policies asks which, and takes the one chosen", async ({ page }) => {
  const yaml =
    "resilience4j.retry:\n  instances:\n    orders: {maxAttempts: 5}\n    billing: {maxAttempts: 2}\n";
  await button(page, /^Paste or drop/).click();
  const dialog = page.getByRole("dialog");
  await dialog
    .getByLabel("Choose files")
    .setInputFiles({ name: "application.yaml", mimeType: "text/yaml", buffer: Buffer.from(yaml) });
  await expect(button(dialog, "billing")).toBeVisible();
  await expect(button(dialog, "Simulate")).toBeDisabled();
  await button(dialog, "orders").click();
  await button(dialog, "Simulate").click();
  expect(Object.values((await readScenario(page)).clients)).toMatchObject([{ retry: { max_attempts: 5 } }]);
});
