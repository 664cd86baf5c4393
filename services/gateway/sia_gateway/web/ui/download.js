// A menu of downloads. They are fetched and then saved, since a link cannot send the API key.

import { get, getBlob, inCollection, route } from "../api/http.js";
import { button, h, set } from "./dom.js";
import { icon } from "./icons.js";
import { baseName } from "./words.js";

let formats;

export const annotationDownloads = ({ id, file }) =>
  downloads(inEachFormat(baseName(file), route("annotations", id)));

/** Every annotation that matches the query, as one file. */
export const searchDownloads = (name, q) =>
  downloads(
    inEachFormat(name, inCollection(name, "annotations"), { q }, (format) => !format.per_image),
  );

/** `items` is a list, or the promise of one: a label, a file name, a function that fetches it. */
export function downloads(items) {
  const save = async (download, fetchFile) => {
    const href = URL.createObjectURL(await fetchFile());
    h("a", { href, download }).click();
    setTimeout(URL.revokeObjectURL, 60_000, href);
    menu.open = false;
  };
  const choice = ([label, ...file]) => button(label, () => save(...file), { kind: "quiet" });
  const choices = h("div");
  Promise.resolve(items).then((list) => choices.append(...list.map(choice)));
  const summary = h("summary.button", icon("download"), "Download");
  const menu = h("details.menu", summary, choices);
  return set(menu, {
    onkeydown: (event) => {
      if (event.key !== "Escape") return;
      menu.open = false;
      summary.focus();
    },
  });
}

async function inEachFormat(stem, path, params = {}, fits = () => true) {
  formats ??= await get(route("formats"));
  return formats
    .filter(fits)
    .map(({ name, label, suffix }) => [
      label,
      stem + suffix,
      () => getBlob(path, { ...params, format: name }),
    ]);
}

for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => {
    const menu = document.querySelector(".menu[open]");
    if (menu && !menu.contains(target)) menu.open = false;
  });
}
