// The verdict on an image or a region, its candidates, and what the ontology knows of it.

import { conceptLink } from "../address.js";
import { button, h, kbd } from "../ui/dom.js";
import { ancestry, badge, facts, meter, panel, properties } from "../ui/parts.js";
import { labelOf, percent, sentence, verdictText } from "../ui/words.js";

export function answer(finding, region, { say, find, undo, adopt }) {
  const { concept, candidates } = finding;
  const rival = finding.source === "machine" && finding.explanation?.rival;
  return panel(
    null,
    h(
      "div.headline",
      h("div.row", badge(finding), region !== null && h("small", `Region ${region + 1}`)),
      h("h2", labelOf(finding)),
      h("p.muted", verdictText(finding)),
    ),
    h(
      "div.judgements",
      button("Confirm", () => say(concept, true), {
        icon: "check",
        key: "C",
        kind: "primary",
        disabled: !concept,
      }),
      button("Reject", () => say(concept, false), { icon: "cross", key: "R", disabled: !concept }),
      button("Find other", find, { icon: "search", key: "F" }),
      button("Undo", undo, { icon: "undo", key: "U", disabled: !undo }),
    ),
    rival?.lacking && button(`Add “${rival.label}” and teach it`, () => adopt(rival)),
    candidates.length > 0 && [
      h("h3", "Candidates ", h("small", "pick one to teach it")),
      h(
        "ol.candidates",
        candidates.map((each, place) => h("li", candidate(each, `${place + 1}`, finding, say))),
      ),
    ],
  );
}

function candidate(each, key, { concept, rejected }, say) {
  const name = h(
    rejected.includes(each.iri) ? "s" : each.iri === concept?.iri ? "strong" : "span",
    each.label,
  );
  const content = [kbd(key), name, h("small", percent(each.probability)), meter(each.probability)];
  const title =
    each.avr === null
      ? "It has no examples, only its name"
      : `Average rank of its nearest examples: ${each.avr}`;
  return button(content, () => say(each, true), { kind: "quiet", title, "aria-keyshortcuts": key });
}

export function meaning(name, concept) {
  if (!concept) return null;
  const path = concept.path.with(
    -1,
    h("a", { href: conceptLink(name, concept.iri) }, concept.label),
  );
  return panel(
    "What the ontology knows",
    ancestry(path),
    concept.definition && h("p", sentence(concept.definition)),
    facts(properties(concept)),
  );
}
