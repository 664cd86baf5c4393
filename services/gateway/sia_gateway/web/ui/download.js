// A menu of downloads. They are fetched and then saved, since a link cannot send the API key.

import { getBlob, inCollection, route } from "../api/http.js";
import { button, h, set } from "./dom.js";
import { icon } from "./icons.js";
import { baseName } from "./words.js";

const FORMATS = {
  jsonl: ["JSON Lines", "jsonl"],
  csv: ["CSV", "csv"],
  coco: ["COCO", "coco.json"],
  jsonld: ["Web Annotation", "jsonld"],
};

export function annotationDownloads({ id, file }) {
  const [path, name] = [route("annotations", id), baseName(file)];
  return downloads([
    ["MPEG-7", `${name}.xml`, () => getBlob(`${path}/mpeg7`)],
    ["XMP sidecar", `${name}.xmp`, () => getBlob(path, { format: "xmp" })],
    ...inEachFormat(name, path),
  ]);
}

/** Every annotation that matches the query, as one file. */
export const searchDownloads = (name, q) =>
  downloads(inEachFormat(name, inCollection(name, "annotations"), { q }));

/** Each item is a label, a file name and a function that fetches the file. */
export function downloads(items) {
  const save = async (download, fetchFile) => {
    const href = URL.createObjectURL(await fetchFile());
    h("a", { href, download }).click();
    setTimeout(URL.revokeObjectURL, 60_000, href);
    menu.open = false;
  };
  const buttons = items.map(([label, ...file]) =>
    button(label, () => save(...file), { kind: "quiet" }),
  );
  const summary = h("summary.button", icon("download"), "Download");
  const menu = h("details.menu", summary, h("div", buttons));
  return set(menu, {
    onkeydown: (event) => {
      if (event.key !== "Escape") return;
      menu.open = false;
      summary.focus();
    },
  });
}

const inEachFormat = (name, path, params) =>
  Object.entries(FORMATS).map(([format, [label, suffix]]) => [
    label,
    `${name}.${suffix}`,
    () => getBlob(path, { ...params, format }),
  ]);

for (const type of ["pointerdown", "focusin"]) {
  addEventListener(type, ({ target }) => {
    const menu = document.querySelector(".menu[open]");
    if (menu && !menu.contains(target)) menu.open = false;
  });
}
