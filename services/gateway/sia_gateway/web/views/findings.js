// What learning found that a person may want to act on.

import { conceptLink } from "../address.js";
import { button, h } from "../ui/dom.js";
import { facts, panel, table } from "../ui/parts.js";
import { hasPhoto } from "../ui/preview.js";
import { percent } from "../ui/words.js";
import { exampleCard } from "./concept.js";

const CONFUSIONS = 11;

export function confusions(name, { confused }, concepts) {
  const named = (iri) => h("a", { href: conceptLink(name, iri) }, concepts.label(iri));
  const rows = confused
    .slice(0, CONFUSIONS)
    .map((each) => [named(each.concept), named(each.taken_for), each.count]);
  return panel(
    "Most confused",
    rows.length
      ? table("Most confused", ["Concept", "Taken for", "Times"], rows)
      : h("p.muted", "No held-out example was taken for another concept."),
  );
}

export function doubts(name, { mislabelled, conflicts, duplicates }, concepts) {
  const pair =
    (text) =>
    ({ first, second }) => [text, first, second];
  const cases = [
    ...mislabelled.map(({ example, looks_like, probability }) => [
      `Looks like ${concepts.label(looks_like)} (${percent(probability)})`,
      example,
    ]),
    ...conflicts.map(pair("The same photo under two concepts")),
    ...duplicates.map(pair("The same photo twice")),
  ].filter(([, ...examples]) => examples.every(hasPhoto));
  const item = ([text, ...examples]) =>
    h(
      "li",
      h(
        "ul.row",
        examples.map((each) => exampleCard(name, each)),
      ),
      h(
        "div",
        h("strong", text),
        examples.map(({ file }) => h("small", file)),
      ),
    );
  return cases.length > 0 && panel("Examples worth a second look", h("ul.doubts", cases.map(item)));
}

/** `override` is told which concept a folder means. */
export function vocabularyNotes({ ambiguous, unmatched, wordnet, removed, notes }, override) {
  const choices = ({ folder, candidates }) => [
    folder,
    candidates.length
      ? h(
          "div.row",
          candidates.map(({ id, path }) =>
            button(path.slice(-2).join(" › "), () => override(folder, id), { kind: "chip" }),
          ),
        )
      : "Nothing is near it",
  ];
  const sections = [
    ["Left out until you pick which concept the folder means", ambiguous.map(choices)],
    [
      "Not in the vocabulary, so added. Pick a near concept if it is the same",
      unmatched.map(choices),
    ],
    // A folder that carries its own id has left nothing to check.
    [
      "Found in WordNet",
      wordnet
        .filter(({ folder, id }) => !folder.includes(id))
        .map((each) => [
          each.folder,
          `${each.label}${each.guess ? " (a guess)" : ""}: ${each.definition}`,
        ]),
    ],
    [
      "Removed concepts",
      removed.map(({ label, replaced_by }) => [
        label,
        replaced_by ? `Replaced by ${replaced_by}` : "Not replaced",
      ]),
    ],
  ].filter(([, pairs]) => pairs.length);
  return (
    sections.length + notes.length > 0 &&
    panel(
      "Vocabulary",
      notes.map((note) => h("p", note)),
      sections.map(([title, pairs]) => [h("h3", title), facts(pairs)]),
    )
  );
}
