// Discovery: groups of unfamiliar photos, each of which a name turns into a concept.

import { conceptLink } from "../address.js";
import { collections } from "../api/collections.js";
import { inCollection, run } from "../api/http.js";
import { button, fill, form, h, submit } from "../ui/dom.js";
import { smallGallery, tickCard } from "../ui/gallery.js";
import { panel } from "../ui/parts.js";
import { pickConcept } from "../ui/picker.js";
import { empty, later } from "../ui/states.js";
import { counted } from "../ui/words.js";
import { reviewHeading } from "./review.js";

export async function groups({ collection: { name } }) {
  const discover = async () => {
    const { result } = await run("POST", inCollection(name, "discoveries"));
    if (result.groups.length)
      return result.groups.map((each, place) => group(name, each, place + 1));
    const text =
      "A group appears when several photos look like each other and unlike the examples.";
    return empty({ icon: "layers", title: "No new concepts in sight", text });
  };
  return [
    reviewHeading(
      "groups",
      name,
      "Unfamiliar photos that look alike. Name a group, and it becomes a concept.",
    ),
    later(discover, "Looking for groups"),
  ];
}

function group(name, { annotations: ids, size, versions, proposal }, number) {
  const members = new Set(ids);
  const input = h("input", {
    type: "text",
    required: true,
    placeholder: "Name this concept",
    value: proposal?.label ?? "",
    "aria-label": `Name of group ${number}`,
  });
  const under = h("span", "Place under…");
  let parent;

  function member(id) {
    const box = { checked: true, label: `Photo ${ids.indexOf(id) + 1} of group ${number}` };
    return tickCard({ id }, box, (checked) => members[checked ? "add" : "delete"](id));
  }

  async function chooseParent() {
    parent = await pickConcept(name, "Which concept is it a kind of?");
    under.textContent = parent ? `Under ${parent.label}` : "Place under…";
  }

  async function create() {
    const json = { name: input.value, parent: parent?.iri, annotations: [...members], versions };
    const { result } = await run("POST", inCollection(name, "concepts"), { json });
    const made = h("a", { href: conceptLink(name, result.iri) }, json.name);
    fill(
      section,
      h(
        "p",
        { role: "status" },
        made,
        ` is now a concept, with ${counted(members.size, "example")}.`,
      ),
    );
    await collections.load();
  }

  const section = panel(
    [
      `Group ${number} `,
      h(
        "small",
        `${counted(size, "photo")}, the most typical first. All become its examples, unless you untick them.`,
      ),
    ],
    smallGallery(ids, member),
    form(
      ".row",
      create,
      input,
      button(under, chooseParent, { icon: "tree" }),
      submit("Make it a concept"),
    ),
  );
  return section;
}
