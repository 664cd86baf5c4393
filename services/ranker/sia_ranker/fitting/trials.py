"""How held-out examples fare under a metric: the evidence for every choice and every limit."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from sia_ranker.answering.calibration import (
    DILUTION,
    NEAREST,
    TEMPERATURES,
    TRIAL,
    Softmax,
    sureness,
)
from sia_ranker.answering.vote import Tally, average_retrieval_rank
from sia_ranker.fitting.folds import Fold
from sia_ranker.index.metric import Comparisons, Metric
from sia_ranker.space.distances import Array

BATCH = 256


def tally(metric: Metric, fold: Fold, compared: Comparisons) -> Tally:
    labels = fold.index.examples.labels
    to_prototypes = metric.to_prototypes(compared, fold.objections if metric.naming else None)
    pulled = metric.pulled(metric.to_examples(compared), to_prototypes, labels)
    return average_retrieval_rank(pulled, labels)


class Surprise:
    """Minus the log likelihood of held-out examples, under any metric of these descriptors.

    It is taken at the best temperature, and a mislabelled example can cost only so much.
    """

    def __init__(self, folds: Sequence[Fold], names: Collection[str], *, subspaces: bool) -> None:
        self._compared = [(fold, fold.compare(names, subspaces=subspaces)) for fold in folds]

    def __call__(self, metric: Metric) -> float:
        dilution = 1 + DILUTION * metric.naming
        softmaxes = [Softmax(each, np.inf, dilution) for each in TEMPERATURES[::3].tolist()]
        total = np.zeros(len(softmaxes))
        for fold, compared in self._compared:
            votes = tally(metric, fold, compared)
            distances, truth = (
                np.sort(votes.distances),
                votes.labels == fold.queries.labels[:, None],
            )
            total += [-np.log(softmax(distances)[truth] + 1e-3).sum() for softmax in softmaxes]
        return float(total.min())


def try_out(metric: Metric, folds: Iterable[Fold]) -> Array:
    """A `TRIAL` for every held-out example."""
    batches = (
        fold.take(np.arange(start, min(start + BATCH, len(fold.queries))))
        for fold in folds
        for start in range(0, len(fold.queries), BATCH)
    )
    return np.concatenate([np.empty(0, TRIAL), *(_trials(metric, batch) for batch in batches)])


def _trials(metric: Metric, fold: Fold) -> Array:
    compared = fold.compare(metric.weights, subspaces=metric.subspaces)
    votes, cosines = tally(metric, fold, compared), metric.cosines(compared)
    truth, nearest = fold.queries.labels[:, None], np.sort(votes.distances)[:, :NEAREST]
    foreign = fold.index.examples.labels != truth

    trials = np.empty(len(truth), TRIAL)
    trials["position"], trials["answerable"] = fold.positions, fold.answerable
    trials["winner"], trials["right"] = votes.labels[:, 0], votes.labels[:, 0] == truth[:, 0]
    trials["distances"] = np.inf
    trials["distances"][:, : nearest.shape[1]] = nearest
    trials["cosine"] = cosines.max(axis=1)
    trials["foreign_cosine"] = np.where(np.arange(cosines.shape[1]) == truth, 0, cosines).max(
        axis=1
    )
    away = np.where(foreign, metric.to_examples(compared), 1)
    trials["foreign_example"] = np.where(foreign.any(axis=1), away.min(axis=1), 0)
    others = np.sort(np.where(votes.labels == truth, np.inf, votes.distances))
    trials["foreign_sureness"] = sureness(others.clip(max=2))
    trials["misfit"] = np.nan
    if metric.naming and (names := fold.names):
        misfits = names.misfits(names.read(fold.images), trials["winner"])
        trials["misfit"] = np.where(names.trusted[trials["winner"]], misfits, np.nan)
    return trials
