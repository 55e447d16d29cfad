/** The text that an author pastes. Users' words appear in it only as character references. */

import type { HeightStep } from "./heights.ts";

export interface Shared {
  /** The lab's address, ending in a slash. */
  site: string;
  /** A link's fragment, which is base64url and safe anywhere. */
  fragment: string;
  title: string;
  /** The figure's height in a narrow column and in a wide one. */
  heights: { narrow: number; wide: number };
  /** The figure's height for each range of column widths, narrowest first. */
  heightSteps: HeightStep[];
}

/** Safe in HTML and Markdown, and from the braces that Jekyll, Hugo and MDX would act on. */
export function inert(text: string): string {
  return text.replace(
    /[^\p{L}\p{M}\p{N} .,:;?/()%+=-]/gu,
    (letter) => `&#${letter < " " ? 32 : letter.codePointAt(0)};`,
  );
}

/** The narrow height in a window under 600 px, and the wide one above. An inline style has no media queries. */
function height({ narrow, wide }: Shared["heights"]): string {
  return narrow > wide ? `clamp(${wide}px, (600px - 100vw) * 999, ${narrow}px)` : `${wide}px`;
}

/** A step function of the container's width. Each `clamp` adds the difference between two steps below their boundary. */
function formatSteppedHeight(steps: HeightStep[]): string {
  const terms = steps.slice(1).flatMap(({ minWidthPx, heightPx }, index) => {
    const differencePx = (steps[index] as HeightStep).heightPx - heightPx;
    const term = `clamp(0px, (${minWidthPx}px - 100cqw) * 99999, ${Math.abs(differencePx)}px)`;
    return differencePx === 0 ? [] : [` ${differencePx > 0 ? "+" : "-"} ${term}`];
  });
  return `calc(${steps.at(-1)?.heightPx}px${terms.join("")})`;
}

/** Percent-encodes what `URL` leaves alone and an attribute or Markdown would not. */
function address(site: string, path: string): string {
  return (site + path).replace(/["'&()<>{}$]/g, (letter) => `%${letter.charCodeAt(0).toString(16)}`);
}

export function link({ site, fragment }: Pick<Shared, "site" | "fragment">): string {
  return address(site, `#${fragment}`);
}

export function script(shared: Shared): string {
  const { site, fragment, title, heights } = shared;
  return [
    `<script defer src="${address(site, "embed.js")}"></script>`,
    `<retry-storm-lab scenario="${fragment}" style="display: block; min-height: ${height(heights)}">`,
    `  <a href="${link(shared)}">${inert(title)}: open the interactive figure</a>`,
    "</retry-storm-lab>",
  ].join("\n");
}

/** The wrapper makes `cqw` refer to the width of the column, which the viewport does not determine. */
export function iframe({ site, fragment, title, heights, heightSteps }: Shared): string {
  const attributes = [
    `src="${address(site, `embed.html#${fragment}`)}"`,
    `title="${inert(title)}"`,
    `width="100%" height="${heights.wide}" style="display: block; border: 0; height: ${formatSteppedHeight(heightSteps)}"`,
    `loading="lazy" sandbox="allow-scripts allow-popups allow-popups-to-escape-sandbox"`,
  ];
  return `<div style="container-type: inline-size; width: 100%; max-width: 720px"><iframe ${attributes.join(" ")}></iframe></div>`;
}

export function hugoTemplate({ site }: Shared): string {
  return [
    `<script defer src="${address(site, "embed.js")}"></script>`,
    `<retry-storm-lab scenario="{{ .Get 0 }}" style="display: block; min-height: {{ .Get 1 }}px">`,
    `  <a href="${address(site, "")}#{{ .Get 0 }}">Open the interactive figure</a>`,
    "</retry-storm-lab>",
  ].join("\n");
}

export function hugoShortcode({ fragment, heights }: Shared): string {
  return `{{< retry-storm-lab "${fragment}" ${heights.wide} >}}`;
}

/** An image that links to the live figure. Without a site it is only the image. */
export function markdownImage(shared: Shared, alt: string, file: string): string {
  const image = `![${inert(alt)}](${file})`;
  return shared.site ? `[${image}](${link(shared)})` : image;
}
