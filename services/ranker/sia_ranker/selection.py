"""Choosing the weights, the pull and the subspaces by how well held-out examples are voted for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sia_ranker.calibration import RIVALS, Trials, fit_temperature
from sia_ranker.distances import Array
from sia_ranker.features import most_telling
from sia_ranker.folds import Fold, spread
from sia_ranker.metric import Comparisons, Metric
from sia_ranker.vote import average_retrieval_rank
from sia_ranker.weights import (
    MODERATE_PRUNING,
    PRUNINGS,
    Pairs,
    in_proportion,
    sample_pairs,
    tree_weights,
)

QUERIES = 150
"""Of each fold, at most."""
PULL, LOOSE_PULL = 0.85, 0.4
"""The looser suits concepts whose examples look several ways."""

Compared = Sequence[tuple[Fold, Comparisons]]


@dataclass(frozen=True)
class Choice:
    metric: Metric
    descriptor_accuracy: dict[str, float]
    tree_score: float | None


@dataclass(frozen=True)
class _Result:
    metric: Metric
    right: Array
    losses: Array

    def beats(self, other: "_Result") -> bool:
        """Right more often, by more than chance would explain."""
        gains = self.right.astype(int) - other.right
        return bool(gains.sum() > 1.5 * np.sqrt(np.abs(gains).sum()))


def try_out(metric: Metric, fold: Fold, compared: Comparisons) -> Trials:
    labels, truth = fold.index.examples.labels, fold.queries.labels[:, None]
    direct, cosines = metric.to_examples(compared), metric.cosines(compared)
    pulled = metric.pulled(direct, metric.to_prototypes(compared), labels)
    tally = average_retrieval_rank(pulled, labels)
    nearest = np.sort(tally.distances)[:, :RIVALS]
    return Trials(
        positions=fold.positions,
        answerable=fold.answerable,
        winners=tally.labels[:, 0],
        right=tally.labels[:, 0] == truth[:, 0],
        distances=np.pad(nearest, ((0, 0), (0, RIVALS - nearest.shape[1])), constant_values=np.inf),
        cosines=cosines.max(axis=1),
        other_distances=np.where(tally.labels == truth, np.inf, tally.distances).min(axis=1),
        other_cosines=np.where(np.arange(cosines.shape[1]) == truth, -1, cosines).max(axis=1),
        other_examples=np.where(labels == truth, np.inf, direct).min(axis=1),
    )


def choose(default: Metric, folds: Sequence[Fold]) -> Choice:
    """Starts from `default`, and leaves it only for what the held-out examples show is better."""
    names = list(default.example_scales)
    folds = [fold.take(fold.answerable) for fold in folds if fold.answerable.any()]
    folds = [fold.take(spread(len(fold.queries), QUERIES)) for fold in folds]
    if not folds:
        return Choice(default, {}, None)
    compared = [(fold, fold.compare(names)) for fold in folds]
    pairs = _pairs(default, compared)

    singles = {name: _result(replace(default, weights={name: 1.0}), compared) for name in names}
    weightings = [tree_weights(pairs.tree(pruning)) for pruning in PRUNINGS]
    weightings = [each for at, each in enumerate(weightings) if each not in weightings[:at]]
    mixed = [_result(replace(default, weights=each), compared) for each in weightings if each]

    best = _result(default, compared)
    rival = max([*singles.values(), *mixed], key=lambda r: (r.right.sum(), -r.losses.sum()))
    best = rival if rival.beats(best) else best
    rival = _result(replace(best.metric, pull=LOOSE_PULL), compared)
    best = rival if rival.beats(best) else best
    compared = [(fold, fold.compare(best.metric.weights, subspaces=True)) for fold in folds]
    rival = _result(replace(best.metric, subspaces=True), compared)
    best = rival if rival.beats(best) else best

    accuracy = {name: round(float(result.right.mean()), 4) for name, result in singles.items()}
    return Choice(best.metric, accuracy, pairs.score(MODERATE_PRUNING))


def usual_weights(names: Sequence[str]) -> dict[str, float]:
    return in_proportion(dict.fromkeys(most_telling(names), 1))


def _result(metric: Metric, compared: Compared) -> _Result:
    trials = Trials.joined([try_out(metric, *each) for each in compared])
    _, losses = fit_temperature(trials.distances, trials.right, np.inf)
    return _Result(metric, trials.right, losses)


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
