"""The overall distance: a weighted sum of the descriptors' normalised distances (equation 3.4)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sia_ranker.index.index import Comparison
from sia_ranker.index.prototypes import USUAL_SIZE
from sia_ranker.space.distances import Array
from sia_ranker.space.features import most_telling
from sia_ranker.space.normalize import Gaussian

Weights = dict[str, float]
Comparisons = Mapping[str, Comparison]


def weighted_sum(weights: Weights, normalized: Mapping[str, Array]) -> Array:
    """Equation 3.4."""
    first, *rest = (weight * normalized[name] for name, weight in weights.items())
    return sum(rest, first)


@dataclass(frozen=True)
class Metric:
    """Distances are stretched so that identical images are 0 apart, and a typical pair 1.

    `weights` has no zeros. `pull` is how far each example is moved toward its prototype, and
    `subspaces` whether the prototypes' feature weights take part. `naming` is the distance that
    each unit of a name's objection adds to its concept, and `rarity` the distance added for being
    e times rarer than the commonest concept.
    """

    weights: Weights
    example_scales: dict[str, Gaussian]
    prototype_scales: dict[str, Gaussian]
    pull: float
    subspaces: bool = False
    naming: float = 0.0
    rarity: float = 0.0

    @property
    def orthogonal(self) -> float:
        """The distance to a prototype at a cosine of zero."""
        return float(self._overall(dict.fromkeys(self.weights, np.ones(())), self.prototype_scales))

    def to_examples(self, compared: Comparisons) -> Array:
        return self._overall({n: compared[n].examples for n in self.weights}, self.example_scales)

    def to_negatives(self, compared: Comparisons) -> Array:
        distances = {name: compared[name].negatives for name in self.weights}
        any_one = next(iter(distances.values()))
        return self._overall(distances, self.example_scales) if any_one.size else any_one

    def to_prototypes(self, compared: Comparisons, objections: Array | None = None) -> Array:
        """Rarity and the names' objections go with the prototypes, and so reach every example."""
        distances = {name: compared[name].prototypes for name in self.weights}
        overall = self._overall(distances, self.prototype_scales)
        if self.rarity:
            sizes = compared[next(iter(self.weights))].sizes + USUAL_SIZE
            overall += self.rarity / self.pull * np.log(sizes.max() / sizes)
        return overall if objections is None else overall + self.naming / self.pull * objections

    def pulled(self, to_examples: Array, to_prototypes: Array, labels: Array) -> Array:
        return (1 - self.pull) * to_examples + (self.pull * to_prototypes).take(labels, axis=1)

    def cosines(self, compared: Comparisons) -> Array:
        """Likeness to each prototype before whitening, which can make a stranger look familiar."""
        names = most_telling(self.weights)
        evenly = dict.fromkeys(names, 1 / len(names))
        return weighted_sum(evenly, {name: compared[name].cosines for name in names})

    def shares(
        self, compared: Comparisons, query: int, label: int, objections: Array | None
    ) -> Weights:
        """Each descriptor's part, and the name's, in bringing one query near a concept."""
        parts = {}
        for name, weight in self.weights.items():
            distance = self.prototype_scales[name](compared[name].prototypes[query, label])
            parts[name] = weight * max(0.5 - float(distance), 1e-6)
        if objections is not None:
            against = objections[query]
            lead = max(float(against.sum() / len(against) - against[label]), 0)
            parts["name"] = self.naming * lead * self._span(self.prototype_scales)[1]
        total = sum(parts.values())
        return {name: round(part / total, 3) for name, part in parts.items()}

    def _overall(self, distances: dict[str, Array], scales: dict[str, Gaussian]) -> Array:
        total = weighted_sum(self.weights, {n: scales[n](each) for n, each in distances.items()})
        identical, span = self._span(scales)
        return np.asarray((total - identical) / span)

    def _span(self, scales: dict[str, Gaussian]) -> tuple[float, float]:
        """The weighted sum for identical images, and how much more it is for a typical pair."""
        identical = sum(weight * scales[n].of_identical for n, weight in self.weights.items())
        return identical, sum(self.weights.values()) / 2 - identical
