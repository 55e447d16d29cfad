import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, mergeConfig, type Plugin, type UserConfig } from "vite";
import { viteSingleFile } from "vite-plugin-singlefile";
import { type EngineChoice, engineModules } from "./tooling/engine-modules.ts";
import { preloadWasm } from "./tooling/preload-wasm.ts";
import { trimUplot } from "./tooling/trim-uplot.ts";

const here = (path: string): string => join(import.meta.dirname, path);

function withEngine(choice: EngineChoice, config: UserConfig): UserConfig {
  const shared: UserConfig = {
    base: "./",
    logLevel: "warn",
    envPrefix: "RETRY_STORM_",
    plugins: [engineModules(choice), trimUplot()],
    worker: { format: "iife", plugins: () => [engineModules(choice)] },
    build: { target: "es2022", emptyOutDir: false, reportCompressedSize: false, chunkSizeWarningLimit: 5000 },
  };
  return mergeConfig(shared, config);
}

/** The lab, and every other page beside it. */
function site(): UserConfig {
  const pages = readdirSync(here(".")).filter((name) => name.endsWith(".html"));
  return withEngine(
    { build: "full", host: "fetch" },
    { plugins: [preloadWasm()], build: { emptyOutDir: true, rolldownOptions: { input: pages.map(here) } } },
  );
}

/** embed.js: one classic script with the small wasm inside. */
function embed(): UserConfig {
  const entry = here("src/embed/index.ts");
  // The stand-in that `cargo xtask wasm --dev` leaves is too large to be worth packing.
  const isDevelopmentBuild = statSync(here("src/generated/embed/engine_bg.wasm")).size > 1_500_000;
  return withEngine(
    { build: "embed", host: isDevelopmentBuild ? "inline" : "packed" },
    {
      publicDir: false,

      build: { lib: { entry, name: "RetryStormLab", formats: ["iife"], fileName: () => "embed.js" } },
    },
  );
}

/** retry-storm-lab.html: the whole lab in one file. */
function offline(): UserConfig {
  const rename: Plugin = {
    name: "rename",
    enforce: "post",
    generateBundle(_, bundle) {
      const page = bundle["index.html"];
      if (page?.type !== "asset") this.error("the lab's page was not built");
      delete bundle["index.html"];
      this.emitFile({ type: "asset", fileName: "retry-storm-lab.html", source: page.source });
    },
  };
  return withEngine(
    { build: "full", host: "inline" },
    { publicDir: false, plugins: [viteSingleFile(), rename] },
  );
}

const PACKAGE_ENTRY = here("src/package/index.ts");

/** The npm package in browsers. The wasm is inside the script, which every bundler can carry. */
function browser(): UserConfig {
  const lib = { entry: PACKAGE_ENTRY, formats: ["es" as const], fileName: "browser" };
  return withEngine({ build: "full", host: "inline" }, { publicDir: false, build: { outDir: "lib", lib } });
}

/** The npm package in Node. */
function node(): UserConfig {
  const rolldownOptions = { output: { entryFileNames: "node.js" } };
  return withEngine(
    { build: "full", host: "node", wasmUrl: "./engine.wasm" },
    { publicDir: false, build: { outDir: "lib", ssr: PACKAGE_ENTRY, rolldownOptions } },
  );
}

const TARGETS: Record<string, () => UserConfig> = { site, embed, offline, browser, node };

export default defineConfig(({ mode }) => (TARGETS[mode] ?? site)());
