import type { Plugin } from "vite";

const CUTS: [unused: RegExp, replacement: string][] = [
  // It registers every way to draw a series, so none is shaken out. The charts use only lines.
  [/\(paths\.(stepped|bars|spline) *= \w+\);/g, ""],
  // These load the locale data, which takes 30 ms of the page's start. The charts write their own labels.
  [/new Intl\.NumberFormat\(domEnv.*\);/g, "{ format: String };"],
  [/new Intl\.DateTimeFormat\(\)\.resolvedOptions\(\)\.timeZone;/g, '"UTC";'],
];

/** Takes out of uPlot what the charts do not use. */
export function trimUplot(): Plugin {
  return {
    name: "trim-uplot",
    transform: {
      filter: { id: /uPlot\.esm\.js$/ },
      handler(code) {
        return CUTS.reduce((rest, [unused, replacement]) => {
          if (rest.search(unused) < 0) this.error(`uPlot no longer has ${unused}`);
          return rest.replace(unused, replacement);
        }, code);
      },
    },
  };
}
