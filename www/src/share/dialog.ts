import { element } from "../figure/dom.ts";
import { type Figure, FigureView } from "../figure/figure-view.ts";
import { figureRoom } from "../figure/room.ts";
import { adoptFigureStyles, adoptStyles } from "../figure/styles.ts";
import type { FigureSettings, ScenarioDocument } from "../generated/types.ts";
import { isCancelled, Latest, type Runtime } from "../runtime/index.ts";
import { type Choices, choices, field } from "./choices.ts";
import { loadDraft, saveDraft } from "./drafts.ts";
import { FORMS, type Form, pictureForm, textForm } from "./forms.ts";
import { type FigureHeights, measureHeights } from "./heights.ts";
import { fileName, svgAddress } from "./pictures.ts";
import shareCss from "./share.css?inline";
import { isLocal, ownSite, siteAddress } from "./site.ts";
import type { Shared } from "./snippets.ts";

/** Kept from one opening of the dialog to the next. */
let typedSite: string | undefined;

/** URL parameters that open the lab as it is now, for a link that has only `variantNames`, or all if undefined. */
type EncodeViewState = (variantNames?: string[] | null) => string;

/** Opens the modal Share dialog, which removes itself when closed. Throws if the scenario is wrong. */
export function openShareDialog(
  runtime: Runtime,
  scenario: ScenarioDocument,
  settings: FigureSettings,
  encodeViewState: EncodeViewState,
): void {
  new ShareDialog(runtime, { scenario, settings }, encodeViewState).open();
}

class ShareDialog {
  readonly #runtime: Runtime;
  readonly #source: Figure;
  readonly #encodeViewState: EncodeViewState;
  readonly #choices: Choices;
  readonly #latest = new Latest();
  readonly #site = element("input", {
    type: "url",
    value: typedSite ?? ownSite(),
    placeholder: "https://",
    "aria-describedby": "site-hint",
  });
  readonly #siteHint = element("p", { class: "hint", id: "site-hint" });
  readonly #output = element("div", { class: "output" });
  readonly #status = element("p", { class: "status", role: "status" });
  readonly #live = element("div", { class: "live" });
  readonly #room = figureRoom(this.#live);
  readonly #still = element("img", { alt: "", hidden: "" });
  #view?: FigureView;
  #heights?: FigureHeights;
  #sliderValues: ReadonlyMap<string, number> | undefined;
  #form: Form;

  constructor(runtime: Runtime, figure: Figure, encodeViewState: EncodeViewState) {
    this.#runtime = runtime;
    this.#encodeViewState = encodeViewState;
    this.#source = figure;
    const draft = loadDraft(figure);
    this.#choices = choices(
      runtime.engine,
      { ...figure, settings: draft?.settings ?? figure.settings },
      draft?.text,
    );
    this.#sliderValues = draft?.sliderValues;
    this.#form = draft?.form ?? "Link";
  }

  open(): void {
    const close = element("button", { type: "button" }, "Close");
    const needsSite = !ownSite() || isLocal(ownSite());
    const preview = element(
      "div",
      { class: "preview", role: "group", "aria-label": "Preview", tabindex: "0" },
      this.#live,
      this.#still,
    );
    const dialog = element(
      "dialog",
      { class: "rsl-tokens", "aria-labelledby": "heading" },
      element("div", { class: "head" }, element("h2", { id: "heading" }, "Share this figure"), close),
      this.#choices.element,
      element(
        "div",
        { class: "result" },
        this.#forms(),
        needsSite &&
          element("div", { class: "site" }, field("Address of a hosted lab", this.#site), this.#siteHint),
        this.#output,
        preview,
      ),
    );
    const host = element("div", { class: "share-dialog" });
    const root = host.attachShadow({ mode: "open" });
    adoptFigureStyles(root);
    adoptStyles(root, shareCss);
    root.append(dialog);
    document.body.append(host);

    close.addEventListener("click", () => dialog.close());
    // The page's own shortcuts, such as undo, must not act behind the dialog.
    for (const name of ["keydown", "paste"])
      dialog.addEventListener(name, (event) => event.stopPropagation());
    dialog.addEventListener("close", () => {
      this.#latest.cancel();
      this.#view?.destroy();
      host.remove();
      saveDraft(this.#source, {
        text: this.#choices.readText(),
        settings: this.#choices.read().settings,
        sliderValues: this.#sliderValues,
        form: this.#form,
      });
    });
    this.#choices.element.addEventListener("input", () => void this.#refresh(true));
    this.#site.addEventListener("input", () => {
      typedSite = this.#site.value;
      void this.#refresh(true);
    });
    dialog.showModal();
    void this.#refresh(true);
  }

  #forms(): HTMLElement {
    const tabs = FORMS.map((form) => {
      const input = Object.assign(element("input", { type: "radio", name: "form" }), {
        checked: form === this.#form,
      });
      input.addEventListener("change", () => {
        this.#form = form;
        void this.#refresh(false);
      });
      return element("label", {}, input, form);
    });
    const group = element("div", { class: "forms", role: "radiogroup", "aria-label": "Share as" }, ...tabs);
    return element("div", { class: "bar" }, group, this.#status);
  }

  async #refresh(isChanged: boolean): Promise<void> {
    const signal = this.#latest.next();
    const say = (message: string): void => {
      this.#status.textContent = message;
    };
    say("");
    try {
      const chosen = this.#choices.read();
      const view = isChanged || !this.#view ? this.#createPreview(chosen) : this.#view;
      const figure = { ...chosen, scenario: view.scenario };
      const shared = this.#describeFigure(figure);
      const format = this.#form === "PNG" ? "png" : this.#form === "SVG" ? "svg" : null;
      this.#live.hidden = format !== null;
      this.#still.hidden = true;
      this.#view?.setActive(format === null);
      const viewState = this.#encodeViewState(figure.settings.variants);
      if (!format) return this.#output.replaceChildren(...textForm(this.#form, shared, viewState, say));

      this.#output.replaceChildren(element("p", { class: "hint" }, "Drawing…"));
      const theme = figure.settings.theme ?? "light";
      const picture = await this.#runtime.pool.call(
        "drawFigure",
        [figure.scenario, { ...figure.settings, theme }],
        { signal },
      );
      Object.assign(this.#still, { src: svgAddress(picture), alt: picture.alt, hidden: false });
      this.#output.replaceChildren(
        ...pictureForm(format, picture, fileName(figure.scenario, format), shared, say),
      );
    } catch (error) {
      if (isCancelled(error)) return;
      this.#output.replaceChildren(
        element("p", { class: "rsl-bad", role: "alert" }, (error as Error).message),
      );
    }
  }

  #createPreview(figure: Figure): FigureView {
    const labUrl = siteAddress(this.#site.value) || (location.href.split("#")[0] ?? "");
    const view = new FigureView(this.#runtime, figure, labUrl, this.#sliderValues);
    view.onSliderChange = () => void this.#refresh(false);
    this.#view?.destroy();
    this.#view = view;
    this.#sliderValues = view.sliderValues;
    this.#heights = undefined;
    this.#room.append(view.element);
    return view;
  }

  /** Returns the normalised address, or an empty string if the field is empty or invalid. */
  #validateSite(): string {
    const site = siteAddress(this.#site.value);
    const isInvalid = !site && this.#site.value.trim() !== "";
    this.#site.setAttribute("aria-invalid", String(isInvalid));
    this.#siteHint.classList.toggle("invalid", isInvalid);
    if (isInvalid) this.#siteHint.textContent = "Not a valid URL. Use one such as https://example.org/lab/.";
    else this.#siteHint.textContent = isLocal(site) ? "This address works only on this computer." : "";
    return site;
  }

  #describeFigure(figure: Figure): Shared {
    const site = this.#validateSite();
    this.#live.hidden = false;
    this.#heights ??= measureHeights(this.#room);
    const heights = this.#heights;
    const title = figure.scenario.name ?? "Retry Storm Lab";
    try {
      return {
        site,
        title,
        ...heights,
        fragment: this.#runtime.engine.encodeLink(figure.scenario, figure.settings),
      };
    } catch (error) {
      // A scenario too large for a link can still be a picture.
      if (this.#form !== "PNG" && this.#form !== "SVG") throw error;
      return { site: "", title, ...heights, fragment: "" };
    }
  }
}
