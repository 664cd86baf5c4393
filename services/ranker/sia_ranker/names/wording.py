"""The sentences that stand for a collection's concepts and for their rivals."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from sia_ranker.names.relatives import describes, relatives
from sia_shared.domain.taxonomy import Concept, Taxonomy
from sia_shared.words import iris, wordnet


@dataclass(frozen=True)
class Wording:
    """A concept's `sentence`. It is `general` if it has kinds, and `lacking` if it is a rival."""

    iri: str
    label: str
    sentence: str
    general: bool
    lacking: bool = False


def wordings(taxonomy: Taxonomy) -> list[Wording]:
    """One for each concept in use but the root, then one for each of their WordNet relatives."""
    live = [c for _, c in sorted(taxonomy.concepts.items()) if c.parents and not c.retired]
    general = {parent for concept in live for parent in concept.parents}
    leaves = [concept for concept in live if concept.iri not in general]
    made_up, root = taxonomy.made_up_root, taxonomy.concepts[taxonomy.root].label
    if made_up:
        root = re.sub(r"[\d\W_]+", " ", root).strip()
        root = root if describes(root, leaves) else ""

    def own(concept: Concept) -> Wording:
        parent = concept.parents[0]
        kind = root if parent == taxonomy.root else taxonomy.concepts[parent].label
        sentence = _sentence(concept.label, kind)
        return Wording(concept.iri, concept.label, sentence, concept.iri in general)

    def rival(sense: wordnet.Synset) -> Wording:
        # Worded like the concepts, so that neither side gains by its wording.
        kind = wordnet.synset(sense.parents[0]).label if len(general) > 1 else root
        sentence = _sentence(sense.label, kind)
        return Wording(iris.of_synset(sense.id), sense.label, sentence, sense.size > 1, True)

    senses = map(wordnet.synset, relatives(leaves, [taxonomy.concepts[taxonomy.root], *live]))
    return [*map(own, live), *map(rival, senses)]


def texts(taxonomy: Taxonomy, taught: Collection[str] = ()) -> list[str]:
    """Every sentence to encode, those of the concepts that have examples first."""
    ordered = sorted(wordings(taxonomy), key=lambda each: each.iri not in taught)
    return list(dict.fromkeys(each.sentence for each in ordered))


def _sentence(name: str, kind: str) -> str:
    sentence = f"{name}, a type of {kind}." if kind else name
    return re.sub(r"[\s_\-]+", " ", sentence).lower()
