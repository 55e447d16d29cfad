/** A host that forbids scripts cannot resize its iframe, so the figure adapts to the height that it is given. */

/** A shorter plot has no room for its tick labels. */
const MIN_PLOT_HEIGHT_PX = 88;

/**
 * Shortens the plots of `figure` until it fits `availableHeightPx`, and if necessary puts them in more columns.
 * The frame scrolls only if that is not enough. Returns the height of the figure without these adjustments.
 */
export function fitFigureHeight(figure: HTMLElement, availableHeightPx: number): number {
  const container = figure.shadowRoot?.querySelector(".room") as HTMLElement;
  const measureHeight = (): number => Math.ceil(figure.getBoundingClientRect().height);
  const shortenPlots = (): void => {
    const plots = [...container.querySelectorAll(".rsl-plot")].map((plot) => plot.getBoundingClientRect());
    const excessPx = measureHeight() - availableHeightPx;
    if (!plots[0] || excessPx <= 0) return;
    const rowCount = new Set(plots.map(({ top }) => top)).size;
    const plotHeightPx = Math.max(MIN_PLOT_HEIGHT_PX, Math.floor(plots[0].height - excessPx / rowCount));
    container.style.setProperty("--fitted-plot-height", `${plotHeightPx}px`);
    container.classList.add("shortened");
  };

  // A scrollbar would narrow the figure while it is being measured.
  document.documentElement.style.overflow = "hidden";
  container.classList.remove("shortened", "dense");
  const naturalHeightPx = measureHeight();
  shortenPlots();
  if (measureHeight() > availableHeightPx) {
    container.classList.remove("shortened");
    container.classList.add("dense");
    shortenPlots();
  }
  document.documentElement.style.overflow = "";
  return naturalHeightPx;
}
