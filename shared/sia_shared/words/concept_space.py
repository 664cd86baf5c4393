"""The concept space (Vompras and Conrad, section 3): weighted links among concepts and words.

The hierarchy gives some links. The others are counts over what people confirmed or described.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import Literal, get_args

from sia_shared.domain.annotation import Annotation, Template
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.wire.semantics import Link, TemplateField

Counts = Mapping[str, Mapping[str, int]]
"""By concept, how many annotations gave each key of `links`."""

FIELDS: tuple[TemplateField, ...] = get_args(TemplateField)
SEEN, WITH = "seen", "with"


def links(concepts: Sequence[str], template: Template | None) -> list[tuple[str, str]]:
    """What one annotation adds to the counts: pairs of a concept and a key, each once."""
    words = dict.fromkeys(f"{field} {plain(text)}" for field, text in entries(template))
    pairs = [(iri, key) for iri in concepts for key in (SEEN, *words)]
    return pairs + [(iri, f"{WITH} {other}") for iri, other in permutations(concepts, 2)]


def related(iri: str, taxonomy: Taxonomy, counts: Counts) -> list[Link]:
    """The concept's neighbours, the most strongly linked first."""
    parents = taxonomy.concepts[iri].parents
    family: dict[Literal["broader", "narrower", "sibling"], list[str]] = {
        "sibling": [each for parent in parents for each in taxonomy.children[parent]],
        "broader": list(parents),
        "narrower": taxonomy.children.get(iri, []),
    }
    lineage = set(taxonomy.ancestors(iri))
    found = []
    for other, relation in {each: kind for kind in family for each in family[kind]}.items():
        if other != iri and not (concept := taxonomy.concepts[other]).retired:
            weight = overlap(lineage, set(taxonomy.ancestors(other)))
            found.append(Link(iri=other, label=concept.label, relation=relation, weight=weight))
    for kind, other, weight in _learned(iri, counts):
        if kind == WITH and other in taxonomy.concepts:
            concept = taxonomy.concepts[taxonomy.current(other)]
            if not concept.retired:
                label = concept.label
                found.append(
                    Link(iri=concept.iri, label=label, relation="appears with", weight=weight)
                )
    return sorted(found, key=lambda link: (-link.weight, link.label))


def word_weights(iri: str, taxonomy: Taxonomy, counts: Counts) -> dict[tuple[str, str], float]:
    """How strongly words, by field, go with a concept. An ancestor's count less, the further up."""
    lineage = set(taxonomy.ancestors(iri))
    weights: dict[tuple[str, str], float] = {}
    for ancestor in taxonomy.ancestors(iri):
        nearness = overlap(lineage, set(taxonomy.ancestors(ancestor)))
        for field, text, weight in _learned(ancestor, counts):
            if field != WITH:
                weights[field, text] = max(weights.get((field, text), 0), nearness * weight)
    return weights


def overlap(a: set[str], b: set[str]) -> float:
    """Dice's coefficient. On two concepts' ancestors in a tree, it is Wu and Palmer's measure."""
    return 2 * len(a & b) / (len(a) + len(b))


def concepts_in(annotation: Annotation) -> list[str]:
    labels = (label for part in (annotation, *annotation.regions) for label in part.labels)
    return list(dict.fromkeys(each.concept.iri for each in labels if each.concept))


def entries(template: Template | None) -> list[tuple[TemplateField, str]]:
    texts = ((field, text) for field in FIELDS for text in getattr(template or Template(), field))
    return [(field, text) for field, text in texts if text.strip()]


def template_of(entries: Iterable[tuple[str, str]]) -> Template:
    """The template that holds these pairs of a field and a text, each once."""
    fields: dict[str, tuple[str, ...]] = {}
    for field, text in dict.fromkeys((field, text.strip()) for field, text in entries):
        fields[field] = (*fields.get(field, ()), text)
    return Template(**fields)


def plain(text: str) -> str:
    """One spelling for entries that differ in case or spacing."""
    return " ".join(text.lower().split())


def _learned(iri: str, counts: Counts) -> Iterator[tuple[str, str, float]]:
    """Each link's kind, target and share of the concept's annotations, smoothed by one."""
    own = counts.get(iri, {})
    for key, count in own.items():
        if key != SEEN and count > 0:
            kind, _, target = key.partition(" ")
            yield kind, target, count / (max(own.get(SEEN, 0), count) + 1)
