import { adoptStyles } from "../figure/styles.ts";
import { fitFigureHeight } from "./fit-height.ts";

/** Fills embed.html with the figure in its address, and tells the page around it what it needs to know. */
export function fillFrame(): void {
  adoptStyles(document, "body{margin:0}");
  const figure = document.createElement("retry-storm-lab");
  const follow = (): void => figure.setAttribute("scenario", location.hash || "#");
  follow();
  addEventListener("hashchange", follow);
  document.body.append(figure);
  // Whoever framed the figure wrote its address, so these tell them nothing private.
  const post = (message: object): void => parent.postMessage({ source: "retry-storm-lab", ...message }, "*");
  let postedHeight = 0;
  const fitToFrame = (): void => {
    const height = fitFigureHeight(figure, innerHeight);
    if (height !== postedHeight) post({ height });
    postedHeight = height;
  };
  // In a task of its own: resizing the figure inside its observer's callback is reported as an error.
  new ResizeObserver(() => setTimeout(fitToFrame)).observe(figure);
  addEventListener("resize", fitToFrame);
  figure.addEventListener("result", (event) => post({ result: (event as CustomEvent).detail }));
}
