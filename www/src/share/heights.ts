/** Measures the preview at the column widths that a snippet has to support. */

export interface HeightStep {
  minWidthPx: number;
  /** The figure's greatest height from `minWidthPx` up to the next step. */
  heightPx: number;
}

export interface FigureHeights {
  /** The height in a phone's column and in a blog's. */
  heights: { narrow: number; wide: number };
  heightSteps: HeightStep[];
}

/** Includes the breakpoints of `frame.css`, 560 and 660 px. The last is the snippet's maximum width. */
const STEP_BOUNDARIES_PX = [320, 360, 420, 480, 560, 660, 720];
/** Height is not monotonic in width: slider labels wrap again when a column of sliders is added. */
const SAMPLE_INTERVAL_PX = 20;

export function measureHeights(container: HTMLElement): FigureHeights {
  const measureAt = (widthPx: number): number => {
    container.style.width = `${widthPx}px`;
    return container.offsetHeight + 1;
  };
  const heightSteps = STEP_BOUNDARIES_PX.slice(0, -1).map((minWidthPx, index) => {
    const endPx = STEP_BOUNDARIES_PX[index + 1] as number;
    let heightPx = measureAt(endPx - 1);
    for (let widthPx = minWidthPx; widthPx < endPx; widthPx += SAMPLE_INTERVAL_PX)
      heightPx = Math.max(heightPx, measureAt(widthPx));
    return { minWidthPx, heightPx };
  });
  const heights = { narrow: measureAt(328), wide: measureAt(680) };
  container.style.width = "";
  return { heights, heightSteps };
}
