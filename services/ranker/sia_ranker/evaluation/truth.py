"""What a labelled photo shows in each facet, from the folders that it is filed under."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sia_shared.domain.taxonomy import Facet, Folder, Taxonomy, fold


@dataclass(frozen=True)
class Truth:
    """`concepts` is empty for a stranger. To name anything in `lineage` is to be right."""

    concepts: tuple[str, ...] = ()
    lineage: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, concepts: Collection[str], branch: Taxonomy, kinds: Collection[str] = ()
    ) -> "Truth":
        """`kinds` are known to lie above whatever else it shows. Implied concepts are dropped."""
        implied = {up for iri in concepts for up in branch.ancestors(iri)[1:]}
        above = {up for iri in kinds for up in branch.ancestors(iri)}
        exact = tuple(iri for iri in dict.fromkeys(concepts) if iri not in implied)
        return cls(exact, frozenset({*concepts, *implied, *above}))


def truths(folders: Sequence[Folder], taxonomy: Taxonomy) -> dict[Facet, Truth]:
    """For each facet that the folders say anything of.

    A folder that names no concept makes a stranger: in the facet of the folders above it, or in
    every facet if those tell none.
    """
    placed = [_place(folder, taxonomy) for folder in folders if folder]
    found = {}
    for facet in taxonomy.facets:
        own = [(iri, exact) for iri, exact in placed if iri and taxonomy.facet_of(iri) == facet]
        if own or any(iri is None for iri, _ in placed):
            concepts = [iri for iri, exact in own if exact and iri != facet.root]
            kinds = [iri for iri, _ in own]
            found[facet] = Truth.of(concepts, taxonomy.within(facet), kinds)
    return found


def _place(folder: Folder, taxonomy: Taxonomy) -> tuple[str | None, bool]:
    """The folder's concept and True, or else the nearest above it and False."""
    if concept := taxonomy.concept_of(folder):
        return concept, True
    if facets := [f for f in taxonomy.declared if (fold(f.name),) == tuple(map(fold, folder))]:
        return facets[0].root, False
    above = _place(folder[:-1], taxonomy)[0] if folder[:-1] else None
    facet = taxonomy.facet_of(above) if above else None
    scope = taxonomy.within(facet) if facet else taxonomy
    if not (named := scope.named(folder[-1])):
        return above, False
    below = [iri for iri in named if above in taxonomy.ancestors(iri)]
    return taxonomy.current(below[0] if len(below) == 1 else scope.find(folder[-1])), True
