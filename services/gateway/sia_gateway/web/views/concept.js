// One concept: what the ontology says of it, its examples, and the photos annotated with it.

import { conceptLink, link, reload } from "../address.js";
import { conceptQuery } from "../api/concepts.js";
import { get, inCollection, run } from "../api/http.js";
import { confirmed } from "../ui/dialog.js";
import { button, h } from "../ui/dom.js";
import { gallery, pagesOf, smallGallery } from "../ui/gallery.js";
import { ancestry, facts, panel, properties } from "../ui/parts.js";
import { exampleThumbnail } from "../ui/preview.js";
import { later } from "../ui/states.js";
import { number, sentence } from "../ui/words.js";

const PHOTOS = 12;
const RELATED = 8;
const RELATIONS = {
  broader: "Broader",
  narrower: "Narrower",
  sibling: "Siblings",
  "appears with": "Appears with",
};

export async function conceptDetail(name, { iri, total }) {
  const { concept, synonyms, related, template } = await get(inCollection(name, "concept"), {
    concept: iri,
  });
  const relative = (each, place) => [
    place > 0 && " · ",
    h("a", { href: conceptLink(name, each.iri) }, each.label),
  ];
  const relatives = Object.entries(RELATIONS).map(([relation, title]) => {
    const links = related.filter((each) => each.relation === relation).slice(0, RELATED);
    return [title, links.length > 0 && links.map(relative)];
  });
  const written = Object.entries(template).map(([field, words]) => [
    sentence(field),
    words.join(", "),
  ]);
  const photos = () =>
    gallery(
      pagesOf(name, { q: conceptQuery(iri), order: "newest", limit: PHOTOS }),
      h("p.muted", "No photo has this concept yet."),
    );
  return [
    panel(
      null,
      h(
        "div.headline",
        concept.path.length > 1 && ancestry(concept.path),
        h("h2", concept.label),
        concept.definition && h("p", sentence(concept.definition)),
      ),
      facts([
        ["Also called", synonyms.join(", ")],
        ...properties(concept),
        ...written,
        ...relatives,
        ["IRI", h("code", iri)],
      ]),
    ),
    panel(
      ["Examples ", h("small", number(total.examples))],
      later(() => examples(name, iri, total.examples)),
    ),
    panel(["Annotated photos ", h("small", number(total.annotations))], later(photos)),
  ];
}

async function examples(name, concept, total) {
  const all = await get(inCollection(name, "examples"), { concept });
  const pictured = inTurn(all.filter((each) => each.has_image && !each.negative));
  const vectors = all.filter((each) => !each.has_image).length;
  if (!total)
    return h(
      "p.muted",
      "None yet. ",
      h("a", { href: link("learn", name) }, "Add a folder of examples"),
      ", or confirm a photo as this concept.",
    );
  return [
    pictured.length > 0 && smallGallery(pictured, (each) => exampleCard(name, each)),
    vectors > 0 &&
      h(
        "p.muted",
        "The starter collection holds its examples as vectors, without photos. Photos that you confirm appear here.",
      ),
  ];
}

/** One of each concept, then a second of each, so that the first page shows the whole range. */
function inTurn(examples) {
  const turns = [...Map.groupBy(examples, ({ concept }) => concept).values()].flatMap((group) => [
    ...group.entries(),
  ]);
  return turns.sort(([a], [b]) => a - b).map(([, example]) => example);
}

export function exampleCard(name, { id, file }) {
  const remove = async () => {
    if (
      !(await confirmed(
        "Remove this example?",
        `${name} will learn again without ${file}.`,
        "Remove",
      ))
    )
      return;
    await run("DELETE", inCollection(name, "examples", id));
    reload();
  };
  return h(
    "li.card",
    { title: file },
    exampleThumbnail(name, id),
    button(`Remove ${file}`, remove, { icon: "trash", kind: "icon" }),
  );
}
