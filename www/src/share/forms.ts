/** What the dialog offers for each way of sharing. */

import { element } from "../figure/dom.ts";
import type { Picture } from "../generated/types.ts";
import { download, type PictureFormat, pictureBlob } from "./pictures.ts";
import { hugoShortcode, hugoTemplate, iframe, link, markdownImage, type Shared, script } from "./snippets.ts";

export const FORMS = ["Link", "Script", "Iframe", "Hugo", "PNG", "SVG"] as const;
export type Form = (typeof FORMS)[number];

/** Tells the author what just happened. */
type Say = (message: string) => void;

const hint = (text: string): HTMLElement => element("p", { class: "hint" }, text);

function button(label: string, action: () => void): HTMLElement {
  const made = element("button", { type: "button", class: "action" }, label);
  made.addEventListener("click", action);
  return made;
}

function copyable(label: string, text: string, rows: number, say: Say): HTMLElement {
  const box = element("textarea", { readonly: "", rows: String(rows), spellcheck: "false" }, text);
  box.addEventListener("focus", () => box.select());
  const copy = button("Copy", async () => {
    try {
      await navigator.clipboard.writeText(text);
      say("Copied.");
    } catch {
      box.focus();
      say("The browser did not allow copying. The text is selected: press Ctrl+C or Cmd+C.");
    }
  });
  copy.setAttribute("aria-label", `Copy: ${label}`);
  return element(
    "div",
    { class: "copyable" },
    element("label", { class: "field" }, element("span", {}, label), box),
    copy,
  );
}

export function textForm(form: Form, shared: Shared, viewState: string, say: Say): HTMLElement[] {
  const labLink = [link(shared), viewState].filter(Boolean).join("&");
  if (!shared.site && form === "Link") {
    return [
      hint(
        "Anyone with the offline file can add this to the end of its address. The command line takes it in place of a file.",
      ),
      copyable("Link's fragment", labLink, 3, say),
    ];
  }
  if (!shared.site)
    return [hint("A live figure loads from a hosted lab. Give its address above, or use a PNG or SVG.")];
  if (form === "Link") {
    return [
      hint(
        "The link holds the whole scenario, so it gives the same result for everyone. Nothing is stored on a server.",
      ),
      copyable("Link", labLink, 3, say),
    ];
  }
  if (form === "Script") {
    return [
      hint("For a page whose HTML you can edit. It follows the page's width and theme."),
      copyable("Script snippet", script(shared), 4, say),
    ];
  }
  if (form === "Iframe") {
    return [
      hint("For a host that allows frames but not scripts."),
      copyable("Iframe snippet", iframe(shared), 4, say),
    ];
  }
  return [
    copyable("Once, as layouts/shortcodes/retry-storm-lab.html", hugoTemplate(shared), 2, say),
    copyable("In your post", hugoShortcode(shared), 2, say),
  ];
}

export function pictureForm(
  format: PictureFormat,
  picture: Picture,
  file: string,
  shared: Shared,
  say: Say,
): HTMLElement[] {
  const name = format.toUpperCase();
  const save = button(`Download ${name}`, async () => download(file, await pictureBlob(picture, format)));
  const copy = button(`Copy ${name}`, async () => {
    try {
      if (format === "svg") await navigator.clipboard.writeText(picture.svg);
      else
        await navigator.clipboard.write([new ClipboardItem({ "image/png": pictureBlob(picture, format) })]);
      say("Copied.");
    } catch {
      say("The browser did not allow copying. Download it instead.");
    }
  });
  return [
    element("div", { class: "row" }, hint("For a host that allows no scripts."), copy, save),
    copyable("Alt text", picture.alt, 1, say),
    copyable(
      shared.site ? "Markdown, linked to the live figure" : "Markdown",
      markdownImage(shared, picture.alt, file),
      1,
      say,
    ),
  ];
}
