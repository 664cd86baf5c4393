"""The class hierarchy (thesis 3.1.1): loose concepts joined under one root, with no cycle."""

from collections.abc import Collection
from functools import cache

from msgspec.structs import replace

from sia_shared.domain.taxonomy import Concept, Taxonomy, reachable
from sia_shared.words import iris, wordnet

Concepts = dict[str, Concept]


def assemble(concepts: Concepts, collection: str, strays: Collection[str] = ()) -> Taxonomy:
    """The one top concept is the root; failing that, a new one named after the collection.

    `strays` go under the root that the other concepts give, if they give one.
    """
    concepts = _without_cycles(_with_wordnet_ancestry(concepts, collection))
    concepts = {iri: _below_live(concept, concepts) for iri, concept in concepts.items()}
    tops = [iri for iri, concept in concepts.items() if not concept.parents and not concept.retired]
    tops = [iri for iri in tops if iri not in strays] or tops
    if len(tops) == 1 and any(tops[0] in concept.parents for concept in concepts.values()):
        root = tops[0]
    else:
        root = iris.COLLECTIONS + iris.slug(collection)
        concepts.setdefault(root, iris.named_concept(root, collection))
    for iri, concept in concepts.items():
        concepts[iri] = replace(concept, parents=() if iri == root else concept.parents or (root,))
    return Taxonomy(root, dict(sorted(concepts.items())))


def _with_wordnet_ancestry(concepts: Concepts, collection: str) -> Concepts:
    """Gives WordNet concepts that have no parent their ancestors, up to where they all meet."""

    @cache
    def parents(iri: str) -> tuple[str, ...]:
        if iri in concepts and concepts[iri].parents:
            return concepts[iri].parents
        id = iris.synset_in(iri)
        return tuple(sorted(map(iris.of_synset, wordnet.synset(id).parents))) if id else ()

    lineages = [
        reachable(iri, parents)
        for iri, concept in concepts.items()
        if not concept.parents and iris.synset_in(iri)
    ]
    if not lineages:
        return concepts
    anchors = {*concepts, *_meeting_point(lineages, collection)}
    above = {iri for lineage in lineages for iri in lineage}
    kept = {iri for iri in above if not anchors.isdisjoint(reachable(iri, parents))}
    grafted = dict(concepts)
    for iri in kept:
        concept = concepts.get(iri) or iris.wordnet_concept(iris.synset_in(iri) or "")
        grafted[iri] = replace(concept, parents=tuple(p for p in parents(iri) if p in kept))
    return grafted


def _meeting_point(lineages: list[list[str]], collection: str) -> list[str]:
    """The common ancestor that the collection is named after, else the narrowest, if any."""
    common = set(lineages[0]).intersection(*lineages[1:])
    ids = [id for iri in sorted(common) if (id := iris.synset_in(iri))]
    ids = [id for id in ids if id in wordnet.senses(collection)] or ids
    return [iris.of_synset(id) for id in sorted(ids, key=lambda id: wordnet.synset(id).size)[:1]]


def _without_cycles(concepts: Concepts) -> Concepts:
    """Drops each link that closes a cycle, which in OWL is only a way to say "equivalent"."""
    done: Concepts = {}
    for start in sorted(concepts):
        trail = {} if start in done else {start: iter(concepts[start].parents)}
        while trail:
            iri = next(reversed(trail))
            parent = next(trail[iri], None)
            if parent is None:
                trail.popitem()
                parents = tuple(each for each in concepts[iri].parents if each in done)
                done[iri] = replace(concepts[iri], parents=parents)
            elif parent not in done and parent not in trail:
                trail[parent] = iter(concepts[parent].parents)
    return done


def _below_live(concept: Concept, concepts: Concepts) -> Concept:
    """A concept in use takes the parents of a retired parent, which is then never answered."""

    def through_retired(iri: str) -> tuple[str, ...]:
        return concepts[iri].parents if iri == concept.iri or concepts[iri].retired else ()

    if concept.retired:
        return concept
    above = reachable(concept.iri, through_retired)[1:]
    return replace(concept, parents=tuple(sorted(p for p in above if not concepts[p].retired)))
