"""The sentences that stand for a collection's concepts and for their rivals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sia_ranker.names.relatives import PERSON, are_qualities, describes, relatives
from sia_shared.domain.taxonomy import Concept, Taxonomy, fold
from sia_shared.words import iris, wordnet

TYPE_OF = ", a type of "
SELF_SUFFICIENT = 2000
"""A vocabulary of more concepts than this is its own set of rivals."""


@dataclass(frozen=True, slots=True)
class Wording:
    """The `sentence` for a concept or a rival.

    `home` is the most specific concept of the collection that a photo of it would show: a concept
    is its own home, and a rival may have none. A concept is `general` if others lie below it.
    A `quality`, such as a colour, describes only one side of a photo.
    """

    iri: str
    label: str
    sentence: str
    home: str | None
    general: bool = False
    quality: bool = False

    @property
    def lacking(self) -> bool:
        """Whether it is a rival from WordNet, which the collection does not have."""
        return self.home != self.iri


def wordings(taxonomy: Taxonomy) -> list[Wording]:
    """One for each concept in use but the root, then one for each of their WordNet relatives.

    There are none if the concepts are only numbered, as in `class_01` and `class_02`.
    """
    root = taxonomy.concepts[taxonomy.root]
    live = [c for _, c in sorted(taxonomy.concepts.items()) if c.parents and not c.retired]
    general = {parent for concept in live for parent in concept.parents}
    leaves = [concept for concept in live if concept.iri not in general]
    if _only_numbered(leaves):
        return []
    # A facet's root asks a question. "Men, a type of gender" fits few photos of men's clothes.
    subject = root.label
    quality = any(not facet.several for facet in taxonomy.declared) and are_qualities(leaves)
    if taxonomy.made_up_root or taxonomy.declared:
        subject = _letters(subject) if describes(_letters(subject), leaves) else ""

    def worded(name: str, kind: str) -> str:
        if quality and subject and kind == subject:
            return sentence(f"{name} {kind}", "")
        return sentence(name, kind)

    def own(concept: Concept) -> Wording:
        parent = concept.parents[0]
        kind = subject if parent == root.iri else taxonomy.concepts[parent].label
        text = worded(concept.label, kind)
        return Wording(
            concept.iri, concept.label, text, concept.iri, concept.iri in general, quality
        )

    def rival(sense: wordnet.Synset) -> Wording:
        # Worded like the concepts, so that neither side gains by its wording.
        kind = wordnet.synset(sense.parents[0]).label if len(general) > 1 else subject
        home = _home(sense, [taxonomy.concepts[iri] for iri in sorted(general)], root)
        return Wording(iris.of_synset(sense.id), sense.label, worded(sense.label, kind), home)

    senses = relatives(leaves, [root, *live]) if len(live) <= SELF_SUFFICIENT else []
    if quality:  # A man may be a teacher too: kinds of people are no alternatives to each other.
        senses = [id for id in senses if PERSON not in wordnet.ancestors(id)]
    return [*map(own, live), *(rival(wordnet.synset(id)) for id in senses)]


def _home(sense: wordnet.Synset, general: Sequence[Concept], root: Concept) -> str | None:
    """The nearest concept that WordNet puts above a sense, or else a root that it cannot judge."""
    for above in wordnet.ancestors(sense.id)[1:]:
        for concept in general:
            id = iris.synset_in(concept.iri)
            if above in ((id,) if id else wordnet.senses(concept.label)):
                return concept.iri
    return None if iris.synset_in(root.iri) else root.iri


def _only_numbered(concepts: Sequence[Concept]) -> bool:
    stems = {fold(_letters(concept.label)) for concept in concepts}
    numbered = all(re.search(r"\d", concept.label) for concept in concepts)
    return numbered and len(stems) <= 1 and (len(concepts) > 1 or not any(stems))


def _letters(name: str) -> str:
    return re.sub(r"[\d\W_]+", " ", name).strip()


def sentence(name: str, kind: str) -> str:
    """The text that is encoded for a name, of this kind if one is given."""
    return re.sub(r"[\s_\-]+", " ", f"{name}{TYPE_OF}{kind}." if kind else name).lower()
