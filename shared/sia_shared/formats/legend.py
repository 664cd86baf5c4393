"""What a collection can say of an image, for formats that must know it before the first answer."""

from collections import Counter
from dataclasses import dataclass

from sia_shared.domain.taxonomy import Facet, Taxonomy


@dataclass(frozen=True, kw_only=True)
class Question:
    """A facet. `concepts` gives each possible answer's IRI a name that no other has."""

    name: str
    several: bool
    concepts: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Legend:
    """A collection's facets, and the names of its concepts' properties."""

    facets: tuple[Question, ...] = ()
    properties: tuple[str, ...] = ()

    @property
    def names(self) -> dict[str, str]:
        """Every facet's concepts."""
        return {iri: name for facet in self.facets for iri, name in facet.concepts.items()}


def legend_of(taxonomy: Taxonomy) -> Legend:
    answers = _answers(taxonomy)
    names = _distinct_names(taxonomy, list(answers))
    properties = {name for concept in taxonomy.concepts.values() for name in concept.properties}
    facets = tuple(
        Question(
            name=facet.name,
            several=facet.several,
            concepts={iri: name for iri, name in names.items() if answers[iri] == facet},
        )
        for facet in taxonomy.facets
    )
    return Legend(facets=facets, properties=tuple(sorted(properties)))


def _answers(taxonomy: Taxonomy) -> dict[str, Facet]:
    """The concepts that can be given as a label, each with its facet."""
    # Only a real root, in a collection that was given no facet, can be an answer.
    roots = {facet.root for facet in taxonomy.declared}
    return {
        iri: facet
        for iri, concept in taxonomy.concepts.items()
        if not concept.retired and iri not in roots and taxonomy.resolve(iri).lineage
        if (facet := taxonomy.facet_of(iri))
    }


def _distinct_names(taxonomy: Taxonomy, iris: list[str]) -> dict[str, str]:
    """Each concept's label, in order of name. Namesakes get their parent's too, or else the IRI."""
    concepts = [taxonomy.resolve(iri) for iri in iris]
    names = {each.iri: each.label for each in concepts}
    with_parent = {each.iri: f"{each.label} ({each.path[-2:][0]})" for each in concepts}
    with_iri = {each.iri: f"{each.label} ({each.iri})" for each in concepts}
    for longer in (with_parent, with_iri):
        uses = Counter(names.values())
        names = {iri: longer[iri] if uses[name] > 1 else name for iri, name in names.items()}
    return dict(sorted(names.items(), key=lambda item: item[1].casefold()))
