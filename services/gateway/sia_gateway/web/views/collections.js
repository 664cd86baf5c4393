// Every collection.

import { go, link } from "../address.js";
import { collections } from "../api/collections.js";
import { inCollection, run } from "../api/http.js";
import { ask } from "../ui/dialog.js";
import { form, h, submit } from "../ui/dom.js";
import { chooser } from "../ui/drop.js";
import { pagesOf } from "../ui/gallery.js";
import { icon } from "../ui/icons.js";
import { field, heading } from "../ui/parts.js";
import { thumbnail } from "../ui/preview.js";
import { empty, toast } from "../ui/states.js";
import { number } from "../ui/words.js";
import { NAME_HINT, nameInput } from "./learn.js";

const COVER = 4;

export async function collectionList() {
  const make = () => h("a.button.primary", { href: link("new") }, icon("plus"), "New collection");
  const restore = chooser("Import", importArchive, { icon: "upload", input: { accept: ".zip" } });
  const text =
    "A collection is one domain: its concepts, their examples, and the photos annotated with them.";
  if (!collections.all.length)
    return [
      heading("Collections", null, restore),
      empty({ icon: "layers", title: "No collections yet", text }, make()),
    ];
  return [
    heading("Collections", text, restore, make()),
    h("ul.collections", await Promise.all(collections.all.map(summary))),
  ];
}

async function summary({ name, profile, starter, examples, annotations, unreviewed }) {
  const latest = await pagesOf(name, { order: "newest", limit: COVER })();
  const cover = Array.from({ length: COVER }, (_, place) => latest.annotations[place]);
  const count = (amount, label) => h("span", h("strong", number(amount)), h("small", label));
  return h(
    "li",
    h(
      "a.panel",
      { href: link("report", name) },
      h(
        "div.cover",
        cover.map((each) => (each ? thumbnail(each) : h("span"))),
      ),
      h(
        "div.row.apart",
        h("h2", name),
        h("span.badge.unknown", starter ? `starter, ${profile}` : profile),
      ),
      h(
        "div.counts",
        count(examples, "examples"),
        count(annotations, "photos"),
        count(unreviewed, "to review"),
      ),
    ),
  );
}

async function importArchive([{ file }]) {
  const input = nameInput(file.name.replace(/\.zip$/i, ""));
  const name = await ask("Import an archive", (answer) => {
    const send = async () => {
      input.readOnly = true;
      // A message on the page would lie behind the dialog.
      await run("PUT", inCollection(input.value, "archive"), { body: file }).catch((error) => {
        answer();
        throw error;
      });
      toast(`Imported ${input.value}`);
      answer(input.value);
    };
    return form(
      ".stack",
      send,
      field("Name", input, NAME_HINT),
      h("div.row.end", submit("Import")),
    );
  });
  if (name) go(link("report", name));
}
