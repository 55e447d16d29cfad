import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "../harness.ts";
import { loadPreset } from "../lab/loading.ts";
import { openShareDialog, readSnippet } from "./share-dialog.ts";

test("Hugo builds the shortcode into a working figure", async ({ page, publish }, testInfo) => {
  test.skip(spawnSync("hugo", ["version"]).status !== 0, "hugo is not on PATH");
  await loadPreset(page, "Brief blip");
  const dialog = await openShareDialog(page);
  await expect(dialog.locator("canvas")).toHaveCount(3);
  const expectedTable = await dialog.locator("table").textContent();
  const files = {
    "hugo.toml": 'title = "Blog"',
    "layouts/_default/single.html": "<!doctype html><title>{{ .Title }}</title>{{ .Content }}",
    "layouts/shortcodes/retry-storm-lab.html": await readSnippet(dialog, "Hugo", "layouts/shortcodes"),
    "content/post.md": `---\ntitle: A post\n---\n\nBefore.\n\n${await readSnippet(dialog, "Hugo", "In your post")}\n\nAfter.\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    const path = testInfo.outputPath("blog", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  execFileSync("hugo", ["--minify", "--cacheDir", testInfo.outputPath("cache")], {
    cwd: testInfo.outputPath("blog"),
  });

  await page.goto(
    publish("post.html", readFileSync(testInfo.outputPath("blog/public/post/index.html"), "utf8")),
  );
  await expect(page.locator("canvas")).toHaveCount(3);
  expect(await page.locator("table").textContent()).toBe(expectedTable);
  await expect(page.getByText("After.", { exact: true })).toBeVisible();
});
