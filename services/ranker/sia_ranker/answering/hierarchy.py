"""Falling back on an ancestor when no single concept is likely enough."""

from collections import defaultdict
from collections.abc import Sequence

from sia_ranker.space.distances import Array
from sia_shared.domain.taxonomy import Taxonomy


class Hierarchy:
    """A taxonomy seen from the concepts of an index, which are known by their positions."""

    def __init__(self, taxonomy: Taxonomy, concepts: Sequence[str]) -> None:
        self.taxonomy, self._concepts = taxonomy, concepts
        live = {iri for iri, concept in taxonomy.concepts.items() if not concept.retired}
        self.retired = [label for label, iri in enumerate(concepts) if iri not in live]
        self._ancestors = {
            label: [each for each in taxonomy.ancestors(iri) if each in live]
            for label, iri in enumerate(concepts)
            if iri in live
        }
        self._below = defaultdict(list)
        for label, ancestors in self._ancestors.items():
            for ancestor in ancestors:
                self._below[ancestor].append(label)

    def below(self, label: int) -> list[int]:
        """The concept and its descendants."""
        return self._below[self._concepts[label]]

    def broader(self, winner: int, chances: Array, precision: float) -> tuple[str, float]:
        """The winner's most specific ancestor that is likely enough, and its probability.

        The winner counts as one if concepts lie below it. "None of these" belongs to the root.
        """
        likely = [
            (len(self._below[iri]), -len(self.taxonomy.ancestors(iri)), iri, chance)
            for iri in self._ancestors[winner]
            if iri != self.taxonomy.root
            and (iri != self._concepts[winner] or len(self._below[iri]) > 1)
            and (chance := float(chances[self._below[iri]].sum())) >= precision
        ]
        return min(likely)[2:] if likely else (self.taxonomy.root, 1.0)
