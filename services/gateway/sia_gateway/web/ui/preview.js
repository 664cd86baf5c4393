// Previews. An <img> cannot send the API key, so they are fetched: only those near the screen,
// and a few at a time. The gateway makes them JPEGs, whatever the upload was.

import { getBlob, inCollection, route } from "../api/http.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

const AT_ONCE = 3;
const KEPT = 500;

/** Promises of blob URLs by path, the least recently used first. */
const urls = new Map();
const paths = new WeakMap();
const inSight = new Set();
let fetching = 0;

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries)
      inSight[isIntersecting ? "add" : "delete"](target);
    fetchMore();
  },
  { rootMargin: "300px" },
);

export const thumbnail = ({ id }) => lazy(`${route("annotations", id, "preview")}?size=thumbnail`);

export const exampleThumbnail = (name, id) => lazy(inCollection(name, "examples", id, "preview"));

/** A file that the gateway does not keep. Not every browser can show every format. */
export function localThumbnail(file) {
  const image = h("img", { src: URL.createObjectURL(file), alt: "" });
  image
    .decode()
    .catch(() => image.replaceWith(icon("photo")))
    .finally(() => URL.revokeObjectURL(image.src));
  return h("span.preview", image);
}

export const hasPhoto = (example) => !example.id.startsWith("starter-");

/** Fetched at once, so that calling it early readies the next photo of a queue. */
export function large({ id, file }) {
  const frame = h("span.preview");
  load(frame, route("annotations", id, "preview"), file);
  return frame;
}

function lazy(path) {
  const frame = h("span.preview");
  if (urls.has(path)) load(frame, path);
  else {
    paths.set(frame, path);
    observer.observe(frame);
  }
  return frame;
}

function fetchMore() {
  for (const frame of inSight) {
    if (fetching === AT_ONCE) return;
    inSight.delete(frame);
    observer.unobserve(frame);
    if (!frame.isConnected) continue;
    fetching++;
    load(frame, paths.get(frame)).then(() => {
      fetching--;
      fetchMore();
    });
  }
}

async function load(frame, path, alt = "") {
  try {
    frame.append(h("img", { src: await urlOf(path), alt, draggable: false }));
  } catch (error) {
    urls.delete(path);
    frame.title = `No preview: ${error.message}`;
    frame.append(icon("photo"));
  }
}

function urlOf(path) {
  const url = urls.get(path) ?? getBlob(path).then(URL.createObjectURL);
  urls.delete(path);
  urls.set(path, url);
  if (urls.size > KEPT) {
    const [[oldest, stale]] = urls;
    urls.delete(oldest);
    stale.then(URL.revokeObjectURL);
  }
  return url;
}
