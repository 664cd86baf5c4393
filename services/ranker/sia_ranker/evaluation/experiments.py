"""The thesis's experiments (chapter 4), by its method as written: no whitening, no prototypes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from sia_ranker.answering.vote import ANSWER_SET, average_retrieval_rank, best_match, max_occurrence
from sia_ranker.fitting.folds import sample_runs
from sia_ranker.fitting.weights import (
    MODERATE_PRUNING,
    Pairs,
    in_proportion,
    sample_pairs,
    tree_weights,
)
from sia_ranker.index.examples import Example
from sia_ranker.index.metric import Weights, weighted_sum
from sia_ranker.space.distances import Array, distances, scannable
from sia_ranker.space.features import plain
from sia_ranker.space.normalize import Gaussian, by_maximum, linear
from sia_shared.domain.vectors import Vectors
from sia_shared.wire.evaluation import Curve, Experiments

SAMPLE = 600
"""The examples that the statistics and the trees are made from."""
BATCH = 16
PLACES = 3

Normalization = dict[str, Callable[[Array], Array]]


def run_experiments(
    names: Sequence[str], examples: Sequence[Example], queries: Sequence[tuple[Vectors, str]]
) -> Experiments:
    """Each query's concept must have an example."""
    examples = sorted(examples, key=lambda example: (example.concept, example.id))
    concepts, labels = np.unique([example.concept for example in examples], return_inverse=True)
    truth = np.searchsorted(concepts, [concept for _, concept in queries])[:, None]
    rows = _rows(names, [example.vectors for example in examples])

    sample = sample_runs(len(examples), SAMPLE)
    sampled = {name: each[sample] for name, each in rows.items()}
    among = _between(sampled, sampled)
    normalizations = _normalizations(among)
    pairs = {kind: _pairs(each, among, labels[sample]) for kind, each in normalizations.items()}
    trees = {kind: each.tree(MODERATE_PRUNING) for kind, each in pairs.items()}
    equal = in_proportion(dict.fromkeys(names, 1))
    weights = {kind: tree_weights(tree) or equal for kind, tree in trees.items()}

    answers: dict[str, list[Array]] = defaultdict(list)
    for start in range(0, len(queries), BATCH):
        own = _between(_rows(names, [image for image, _ in queries[start : start + BATCH]]), rows)
        overall = {
            kind: _overall(weights[kind], each, own) for kind, each in normalizations.items()
        }
        overall["equal weights"] = _overall(equal, normalizations["gaussian"], own)
        for name, each in (own | overall).items():
            answers[name].append(best_match(each, labels)[:, :ANSWER_SET].copy())
        answers["max occurrence"].append(max_occurrence(overall["gaussian"], labels)[:, :PLACES])
        answers["avr"].append(
            average_retrieval_rank(overall["gaussian"], labels).labels[:, :PLACES]
        )
    hits = {name: np.concatenate(parts) == truth for name, parts in answers.items()}
    hits["combined"] = hits["best match"] = hits["gaussian"]

    def curves(*titles: str) -> tuple[Curve, ...]:
        return tuple(curve(title, hits[title], np.bincount(labels)[truth]) for title in titles)

    votes = {vote: _places(hits[vote]) for vote in ("best match", "max occurrence", "avr")}
    return Experiments(
        top1=votes["avr"][0],
        descriptors=curves(*names, "combined"),
        tree=trees["gaussian"],
        tree_score=pairs["gaussian"].score(MODERATE_PRUNING),
        weights={name: round(weights["gaussian"].get(name, 0.0), 4) for name in names},
        normalizations=curves("equal weights", *normalizations),
        votes=votes,
    )


def curve(name: str, hits: Array, relevant: Array) -> Curve:
    """Equation 4.1. `hits` has a row of answers for each query, `relevant` its count of them."""
    found = hits.cumsum(axis=1)
    precision = found / np.arange(1, hits.shape[1] + 1)
    return Curve(name=name, precision=_means(precision), recall=_means(found / relevant))


def _places(hits: Array) -> tuple[float, ...]:
    first = hits & (hits.cumsum(axis=1) == 1)
    return _means(np.pad(first, ((0, 0), (0, PLACES)))[:, :PLACES])


def _means(columns: Array) -> tuple[float, ...]:
    return tuple(columns.mean(axis=0).round(4).tolist())


def _rows(names: Sequence[str], images: Sequence[Vectors]) -> dict[str, Array]:
    return {name: scannable(name, plain(name, images)) for name in names}


def _between(queries: dict[str, Array], rows: dict[str, Array]) -> dict[str, Array]:
    return {n: np.array([distances(n, query, rows[n]) for query in queries[n]]) for n in rows}


def _normalizations(among: dict[str, Array]) -> dict[str, Normalization]:
    return {
        "maximum": dict.fromkeys(among, by_maximum),
        "linear": {n: partial(linear, least=0, most=each.max()) for n, each in among.items()},
        "gaussian": {
            n: Gaussian.of(each[np.tri(len(each), k=-1) > 0]) for n, each in among.items()
        },
    }


def _pairs(normalization: Normalization, among: dict[str, Array], labels: Array) -> Pairs:
    similar = labels[:, None] == labels
    chosen = sample_pairs(np.tril(similar, -1), np.tril(~similar, -1))
    normalized = {name: normalization[name](each)[chosen] for name, each in among.items()}
    return Pairs.of(normalized, similar[chosen])


def _overall(weights: Weights, normalization: Normalization, own: dict[str, Array]) -> Array:
    return weighted_sum(weights, {name: normalization[name](own[name]) for name in weights})
