// The knowledge tree beside the chosen concept.

import { link, note } from "../address.js";
import { Concepts } from "../api/concepts.js";
import { fill, h } from "../ui/dom.js";
import { heading } from "../ui/parts.js";
import { empty, later } from "../ui/states.js";
import { tree } from "../ui/tree.js";
import { counted } from "../ui/words.js";
import { conceptDetail } from "./concept.js";

export async function knowledge({ collection: { name }, params }) {
  const concepts = await Concepts.of(name);
  if (!concepts.root) {
    const add = h(
      "a.button.primary",
      { href: link("learn", name) },
      "Add examples or a vocabulary",
    );
    return [
      heading("Knowledge tree"),
      empty({ icon: "tree", title: `${name} has no concepts yet` }, add),
    ];
  }
  const detail = h("div");
  const first = concepts.byIri.get(params.get("concept")) ?? concepts.root;
  const show = (node) =>
    fill(
      detail,
      later(() => conceptDetail(name, node)),
    );
  const { element, filter } = tree(concepts, first, (node) => {
    note({ concept: node.iri });
    show(node);
  });
  const input = h("input", {
    type: "search",
    placeholder: "Filter concepts",
    "aria-label": "Filter concepts",
    oninput: () => filter(input.value),
  });
  show(first);
  return [
    heading(
      "Knowledge tree",
      `${counted(concepts.all.length, "concept")} in ${name}. The counts include everything below a concept.`,
    ),
    h("div.knowledge", h("section.panel", { "aria-label": "Concepts" }, input, element), detail),
  ];
}
