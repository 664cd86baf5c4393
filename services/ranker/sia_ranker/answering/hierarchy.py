"""Falling back on an ancestor when no single concept is likely enough."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from sia_ranker.space.distances import Array
from sia_shared.domain.taxonomy import Taxonomy


class Hierarchy:
    """A taxonomy seen from the concepts of an index, which are known by their positions."""

    def __init__(self, taxonomy: Taxonomy, concepts: Sequence[str]) -> None:
        self.taxonomy, self._concepts = taxonomy, concepts
        self._ancestors: dict[str, list[str]] = {}
        gone = self.gone(concepts)
        self.retired = [label for label, iri in enumerate(concepts) if iri in gone]
        self._below = defaultdict(list)
        for label, iri in enumerate(concepts):
            for ancestor in self.ancestors(iri):
                self._below[ancestor].append(label)

    def gone(self, iris: Iterable[str]) -> set[str]:
        """Those that are retired, or not in the taxonomy at all."""
        known = self.taxonomy.concepts
        return {iri for iri in iris if iri not in known or known[iri].retired}

    def ancestors(self, iri: str) -> list[str]:
        """The concept and its ancestors that are in use. One that is gone has none."""
        if iri not in self._ancestors:
            every = [] if self.gone([iri]) else self.taxonomy.ancestors(iri)
            gone = self.gone(every)
            self._ancestors[iri] = [each for each in every if each not in gone]
        return self._ancestors[iri]

    def below(self, label: int) -> list[int]:
        """The concept and its descendants."""
        return self._below[self._concepts[label]]

    def outside(self, iris: Sequence[str], branches: Collection[str]) -> Array:
        """Which concepts are neither among the branches nor below one."""
        if not branches:
            return np.ones(len(iris), bool)
        return np.array([not any(up in branches for up in self.ancestors(i)) for i in iris], bool)

    def broader(self, chances: Mapping[str, float], precision: float) -> tuple[str, float] | None:
        """The most specific concept that is likely enough, with all below it, and its probability.

        It is neither the root nor a concept with nothing below it.
        """
        totals = defaultdict[str, float](float)
        for iri, chance in chances.items():
            for ancestor in self.ancestors(iri):
                totals[ancestor] += chance
        likely = [
            (len(self._below.get(iri, ())), -len(self.ancestors(iri)), iri, total)
            for iri, total in totals.items()
            if total >= precision and iri != self.taxonomy.root and self._is_general(iri)
        ]
        return min(likely)[2:] if likely else None

    def _is_general(self, iri: str) -> bool:
        children = self.taxonomy.children.get(iri, ())
        return any(not self.taxonomy.concepts[child].retired for child in children)
