// Annotations as a grid of cards, a page at a time.

import { photoLink } from "../address.js";
import { get, inCollection } from "../api/http.js";
import { button, h } from "./dom.js";
import { badge } from "./parts.js";
import { thumbnail } from "./preview.js";
import { baseName, counted, labelOf, percent } from "./words.js";

export const PAGE = 48;
const SMALL_PAGE = 18;

export function card(annotation, ...extras) {
  const { source, concept, confidence, file } = annotation;
  return h(
    "li.card",
    h(
      "a",
      { href: photoLink(annotation), title: file },
      thumbnail(annotation),
      h(
        "span.caption",
        h("strong", labelOf(annotation)),
        source === "machine" && concept && h("small", percent(confidence)),
      ),
      h("span.caption", h("small", baseName(file)), badge(annotation)),
    ),
    extras,
  );
}

/** A card that is ticked or not as a whole. `change` is told which. */
export function tickCard(annotation, { checked, label }, change, ...caption) {
  const box = h("input", {
    type: "checkbox",
    checked,
    "aria-label": label,
    onchange: () => change(box.checked),
  });
  return h("li.card", h("label", { title: annotation.file }, box, thumbnail(annotation), caption));
}

/** Small cards for items that are all at hand, drawn a few rows at a time. */
export function smallGallery(items, draw) {
  const list = h("ul.gallery.small");
  const extend = () => {
    const from = list.childElementCount;
    list.append(...items.slice(from, from + SMALL_PAGE).map((each) => draw(each)));
    more.hidden = list.childElementCount === items.length;
  };
  const more = h("div.more", button("Show more", extend));
  extend();
  return [list, more];
}

/** Fetches the page of a collection's annotations that follows a cursor. */
export const pagesOf = (name, params) => (after) =>
  get(inCollection(name, "annotations"), { limit: PAGE, ...params, after });

/**
 * @param {(cursor?: string) => Promise<{annotations: object[], cursor: ?string}>} pageAfter
 * @param {Node} nothing what to show if there are no annotations
 */
export async function gallery(pageAfter, nothing, draw = card) {
  const list = h("ul.gallery");
  const total = h("p.muted");
  let cursor;
  const extend = async () => {
    const page = await pageAfter(cursor);
    list.append(...page.annotations.map((each) => draw(each)));
    cursor = page.cursor;
    if (page.total) total.textContent = counted(page.total, "photo");
    more.hidden = !cursor;
  };
  const more = h("div.more", button("Show more", extend));
  await extend();
  return list.childElementCount ? [total, list, more] : nothing;
}
