"""Choosing the weights, the pull and the subspaces by how well held-out examples are voted for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from sia_ranker.fitting.folds import Fold, sampled
from sia_ranker.fitting.trials import tally
from sia_ranker.fitting.weights import (
    MODERATE_PRUNING,
    PRUNINGS,
    Pairs,
    in_proportion,
    sample_pairs,
    tree_weights,
)
from sia_ranker.index.metric import Comparisons, Metric, Weights
from sia_ranker.space.distances import Array
from sia_ranker.space.features import most_telling
from sia_shared.domain.descriptors import SUBJECT
from sia_shared.wire.reports import Tuning

PULL, LOOSE_PULL = 0.9, 0.4
"""The looser suits concepts whose examples look several ways."""
SIGNIFICANT = 2
"""Standard errors."""

Compared = Sequence[tuple[Fold, Comparisons]]


@dataclass(frozen=True)
class Choice:
    """`proposals` are the weights of the two smaller trees, and the best descriptor alone."""

    metric: Metric
    descriptor_accuracy: dict[str, float]
    tree_score: float | None
    proposals: tuple[Weights, ...] = ()


@dataclass(frozen=True)
class _Result:
    metric: Metric
    right: Array

    @classmethod
    def of(cls, metric: Metric, compared: Compared) -> "_Result":
        right = [tally(metric, f, each).labels[:, 0] == f.queries.labels for f, each in compared]
        return cls(metric, np.concatenate(right))

    @property
    def accuracy(self) -> float:
        return round(float(self.right.mean()), 4)

    def beats(self, other: "_Result") -> bool:
        """Right more often, by more than chance would explain."""
        gains = self.right.astype(int) - other.right
        return bool(gains.sum() > SIGNIFICANT * np.sqrt(np.abs(gains).sum()))

    def unless_beaten_by(self, rival: "_Result") -> "_Result":
        return rival if rival.beats(self) else self


def usual_weights(names: Sequence[str]) -> Weights:
    return in_proportion(dict.fromkeys(most_telling(n for n in names if n not in SUBJECT), 1))


def with_factors(weights: Weights, names: Sequence[str], tuning: Tuning) -> Weights:
    """A strengthened descriptor counts as having at least an even share, even if it had none."""
    even, factors = 1 / len(names), {name: tuning.factor(name) for name in sorted(names)}
    return in_proportion(
        {n: f * max(weights.get(n, 0), even if f > 1 else 0) for n, f in factors.items()}
    )


def choose(usual: Metric, folds: Sequence[Fold]) -> Choice:
    """Leaves the usual metric only for what the held-out examples show to be better."""
    names = list(usual.example_scales)
    if not (folds := sampled(folds)):
        return Choice(usual, {}, None)
    compared = [(fold, fold.compare(names)) for fold in folds]

    def weighted(weights: Weights) -> _Result:
        return _Result.of(replace(usual, weights=weights), compared)

    pairs = _pairs(usual, compared)
    trees = [weighted(tree_weights(pairs.tree(each)) or usual.weights) for each in PRUNINGS]
    best = weighted(usual.weights).unless_beaten_by(max(trees, key=attrgetter("accuracy")))

    alone = replace(usual, naming=0.0)
    singles = {name: _Result.of(replace(alone, weights={name: 1.0}), compared) for name in names}
    best = _no_worse_than_any(singles, best, weighted)

    best = best.unless_beaten_by(_Result.of(replace(best.metric, pull=LOOSE_PULL), compared))
    compared = [(fold, fold.compare(best.metric.weights, subspaces=True)) for fold in folds]
    best = best.unless_beaten_by(_Result.of(replace(best.metric, subspaces=True), compared))
    accuracies = {name: single.accuracy for name, single in singles.items()}
    proposals = (
        *(tree.metric.weights for tree in trees[:2]),
        {max(names, key=accuracies.__getitem__): 1.0},
    )
    return Choice(best.metric, accuracies, pairs.score(MODERATE_PRUNING), proposals)


def _no_worse_than_any(
    singles: dict[str, _Result], best: _Result, weighted: Callable[[Weights], _Result]
) -> _Result:
    """Leans toward the best single descriptor until the mixture is as good.

    Among so many, one may well be lucky. So a lead that chance could explain earns only half the
    weight, and none for a descriptor outside the mixture.
    """
    mixture = best.metric.weights
    credible = [n for n, one in singles.items() if n in mixture or one.beats(best)]
    champion = max(credible, key=lambda name: singles[name].accuracy)
    for kept in (0.5, 0.25, 0.0) if singles[champion].beats(best) else (0.5,):
        if best.accuracy < singles[champion].accuracy:
            leaning = {n: kept * mixture.get(n, 0) + (1 - kept) * (n == champion) for n in singles}
            best = weighted(in_proportion(leaning))
    return best


def _pairs(metric: Metric, compared: Compared) -> Pairs:
    """Each pair is a held-out example and one in the index."""
    similar = np.concatenate(
        [(f.queries.labels[:, None] == f.index.examples.labels).ravel() for f, _ in compared]
    )
    chosen = sample_pairs(similar, ~similar)
    distances = {}
    for name, scale in metric.example_scales.items():
        pulled = [
            metric.pulled(
                scale(each[name].examples),
                metric.prototype_scales[name](each[name].prototypes),
                fold.index.examples.labels,
            ).ravel()
            for fold, each in compared
        ]
        distances[name] = np.concatenate(pulled)[chosen]
    return Pairs.of(distances, similar[chosen])
