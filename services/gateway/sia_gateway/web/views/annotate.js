// Drop photos in, and watch the results arrive.

import { current, go, link, photoLink } from "../address.js";
import { collections } from "../api/collections.js";
import { photosAmong } from "../api/files.js";
import { getBlob, inCollection } from "../api/http.js";
import { Upload } from "../api/upload.js";
import { button, h } from "../ui/dom.js";
import { chooser, dropzone } from "../ui/drop.js";
import { gallery, pagesOf } from "../ui/gallery.js";
import { heading, option } from "../ui/parts.js";
import { empty, later, toast } from "../ui/states.js";
import { counted } from "../ui/words.js";
import { arrivals } from "./arrivals.js";

const SAMPLE = "shepherd.jpg";
const SAMPLE_URL = `samples/${SAMPLE}`;

/** By collection. An upload goes on while other views are shown. */
const uploadsTo = new Map();
let findRegions = false;

export async function annotate({ collection, signal }) {
  const { name, examples, annotations } = collection;
  const upload = uploadsTo.get(name);
  const title = heading(
    "Annotate",
    `Each photo is compared with the ${counted(examples, "example")} of ${name}.`,
  );
  if (!examples && !annotations && !upload) {
    const text = "About six photos of each concept are enough.";
    const add = h("a.button.primary", { href: link("learn", name) }, "Add examples");
    return [
      heading("Annotate"),
      empty({ icon: "layers", title: `${name} has no examples yet`, text }, add),
    ];
  }
  const regions = h("input", {
    type: "checkbox",
    checked: findRegions,
    onchange: () => (findRegions = regions.checked),
  });
  const zone = dropzone(
    "Drop photos or a folder",
    "JPEG, PNG, HEIC, TIFF, camera raw and more. Pasting works too.",
    option(regions, "Find regions"),
    chooser("Choose a folder", annotateDropped, {
      icon: "folder",
      input: { webkitdirectory: true },
    }),
    chooser("Choose photos", annotateDropped, {
      icon: "photo",
      kind: "primary",
      input: { multiple: true },
    }),
  );
  zone.classList.toggle("roomy", !annotations && !upload);
  if (!upload) return [title, zone, annotations ? latest(name) : firstSteps(collection)];
  const clear = () => {
    uploadsTo.delete(name);
    go(link("annotate", name));
  };
  return [title, zone, arrivals(upload, signal, { clear, retry: (photos) => send(name, photos) })];
}

export async function annotateDropped(files) {
  if (!collections.chosen) return toast("make a collection first", "error");
  const photos = await photosAmong(files);
  if (!photos.length) return toast("there is no photo among those files", "error");
  if (photos.length < files.length)
    toast(`Passed over ${counted(files.length - photos.length, "other file")}`);
  await send(collections.chosen.name, photos);
}

async function send(name, photos) {
  if (!uploadsTo.get(name)?.running)
    uploadsTo.set(name, new Upload(`Annotating in ${name}`, inCollection(name, "annotations")));
  const upload = uploadsTo.get(name);
  const sent = upload.add(photos, { regions: findRegions });
  go(link("annotate", name));
  await sent;
  const only = upload.total === 1 && upload.results[0].annotation;
  if (only && current().view === "annotate" && current().name === name) {
    uploadsTo.delete(name);
    go(photoLink(only));
  } else await collections.load();
}

function latest(name) {
  return h(
    "section.stack",
    h("h2", "Latest"),
    later(() => gallery(pagesOf(name, { order: "newest" }))),
  );
}

function firstSteps({ name, starter }) {
  if (!starter) return null;
  const trySample = async () => send(name, [{ path: SAMPLE, file: await getBlob(SAMPLE_URL) }]);
  return h(
    "div.columns",
    h(
      "section.panel.invitation",
      h("img", { src: SAMPLE_URL, alt: "" }),
      h(
        "div.stack",
        h("h2", "No photo at hand?"),
        h("p.muted", "This starter collection knows 120 dog breeds."),
        button("Try the sample dog", trySample),
      ),
    ),
    h(
      "section.panel.invitation",
      h(
        "div.stack",
        h("h2", "Teach it your own concepts"),
        h(
          "p.muted",
          "A folder for each concept, with about six photos in it. There is no training run.",
        ),
        h("a.button", { href: link("new") }, "Make a collection"),
      ),
    ),
  );
}
