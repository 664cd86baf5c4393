"""Follows a collection's own concepts into a new facet whose column repeats them."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sia_annotator.ontology.facets import are_mostly_known
from sia_shared.domain.taxonomy import ONLY_FACET, Concept, Folder, Taxonomy, fold


def taken_over(
    listed: Iterable[Folder], taxonomy: Taxonomy, facets: Collection[str]
) -> dict[Folder, Folder]:
    """The labels of the new facets that take over the facet `concept`, with what each means.

    `article/Shirt` means `article/Tops/Shirt` if that is where the shirts were, so the hierarchy
    stays. `facets` has the folded names of those now asked for.
    """
    present = {fold(facet.name): facet for facet in taxonomy.facets}
    if ONLY_FACET not in present or ONLY_FACET in facets:
        return {}
    plain, columns = taxonomy.within(present[ONLY_FACET]), defaultdict(list)
    for folder in listed:
        if folder[1:] and fold(folder[0]) in facets and fold(folder[0]) not in present:
            columns[fold(folder[0])].append(folder)

    def namesakes(label: Folder) -> list[Concept]:
        """Less those that are gone, as the facet's own are once it has been rolled back."""
        found = (plain.concepts[iri] for iri in plain.named(label[-1]))
        return [each for each in found if not taxonomy.concepts[taxonomy.current(each.iri)].retired]

    def meaning(label: Folder) -> Folder:
        homes = [f for each in namesakes(label) for f in each.folders]
        tail = list(map(fold, label[1:]))
        homes = [f for f in homes if list(map(fold, f[-len(tail) :])) == tail]
        homes = [f for f in homes if fold(f[0]) not in facets]
        return (label[0], *homes[0]) if len(homes) == 1 else label

    return {
        label: meaning(label)
        for labels in columns.values()
        if are_mostly_known(labels, lambda label: bool(namesakes(label)))
        for label in labels
    }
