import palette from "../../../crates/analysis/data/palette.json";

export type ColourName = keyof typeof palette;
export type Scheme = "light" | "dark";

export function colour(name: string, scheme: Scheme): string {
  return (palette[name as ColourName] ?? palette.ink)[scheme];
}

/** Each colour as `--rsl-NAME`, following the `color-scheme` of the element that uses it. */
export const colourVariables: string = Object.entries(palette)
  .map(([name, { light, dark }]) => `--rsl-${name}:light-dark(${light},${dark});`)
  .join("");

const schemes = new Map<string, Scheme>();

/** The scheme of a page whose text has this computed colour. */
export function schemeOfText(computedColour: string): Scheme {
  const scheme = schemes.get(computedColour) ?? readScheme(computedColour);
  schemes.set(computedColour, scheme);
  return scheme;
}

function readScheme(computedColour: string): Scheme {
  // A canvas reads every CSS colour syntax.
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!context) return "light";
  context.fillStyle = computedColour;
  context.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0] = context.getImageData(0, 0, 1, 1).data;
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? "dark" : "light";
}

/**
 * An empty element that reports each change in its own text colour. No event says that a page's theme
 * was switched, but a transition starts whatever the cause.
 */
export function schemeProbe(onChange: () => void): HTMLElement {
  const probe = document.createElement("span");
  probe.style.setProperty("transition", "color 1ms", "important");
  probe.style.position = "absolute";
  probe.addEventListener("transitionend", (event) => {
    event.stopPropagation();
    onChange();
  });
  return probe;
}
