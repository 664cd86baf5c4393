"""Learning a model from examples: statistics, weights and calibration, with no training run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sia_ranker.calibration import Trials, calibrate
from sia_ranker.distances import Array
from sia_ranker.duplicates import originals
from sia_ranker.examples import Example
from sia_ranker.features import joined, most_telling
from sia_ranker.findings import fit_report
from sia_ranker.folds import Fold, build_index, folds, spread, thinned
from sia_ranker.index import Index
from sia_ranker.metric import Metric
from sia_ranker.model import Model
from sia_ranker.normalize import Gaussian
from sia_ranker.selection import PULL, choose, try_out, usual_weights
from sia_ranker.shelf import Shelf
from sia_ranker.weights import in_proportion
from sia_shared.errors import BadInput
from sia_shared.reports import FitReport, Tuning
from sia_shared.taxonomy import Taxonomy

STATISTICS_SAMPLE = 100
BATCH = 256


def fit(examples: Sequence[Example], taxonomy: Taxonomy, tuning: Tuning) -> tuple[Model, FitReport]:
    """The same model whatever the order of the examples. Those of retired concepts are ignored."""
    live = {iri for iri, concept in taxonomy.concepts.items() if not concept.retired}
    ordered = sorted((e for e in examples if e.concept in live), key=lambda e: (e.concept, e.id))
    positives = [example for example in ordered if not example.negative]
    negatives = [example for example in ordered if example.negative]
    if not positives:
        raise BadInput("the collection has no examples to learn from")

    names = tuning.audible
    concepts = tuple(dict.fromkeys(example.concept for example in positives))
    firsts = originals(joined(most_telling(names), [example.vectors for example in positives]))
    shelf = Shelf.of(positives, concepts, names)
    held_out = list(folds(positives, shelf, concepts, firsts))
    index = build_index(positives, shelf, concepts)

    choice = choose(_usual_metric(thinned(index), shelf), held_out)
    metric = _with_factors(choice.metric, tuning.factors)
    trials = Trials.joined([part for fold in held_out for part in _try_all(metric, fold)])
    calibration = calibrate(trials, tuning.precision)

    index = index.only(metric.weights)
    model = Model(tuning.profile, index.plus(negatives), metric, calibration)
    return model, fit_report(model, positives, choice, trials, firsts)


def _usual_metric(index: Index, shelf: Shelf) -> Metric:
    """The Gaussian statistics are those of a sample of the examples against all the others."""
    sample = shelf.take(spread(len(shelf), STATISTICS_SAMPLE))
    others: Array = sample.ids[:, None] != index.examples.ids
    compared = {name: index.compare(name, rows) for name, rows in sample.rows.items()}
    return Metric(
        weights=usual_weights(list(compared)),
        example_scales={
            name: Gaussian.of(each.examples[others]) for name, each in compared.items()
        },
        prototype_scales={name: Gaussian.of(each.prototypes) for name, each in compared.items()},
        pull=PULL,
    )


def _with_factors(metric: Metric, factors: dict[str, float]) -> Metric:
    """A strengthened descriptor counts as having at least an even share, even if it had none."""
    even = 1 / len(metric.example_scales)
    weights = dict(metric.weights)
    for name, factor in factors.items():
        weights[name] = factor * max(weights.get(name, 0), even if factor > 1 else 0)
    return replace(metric, weights=in_proportion(dict(sorted(weights.items()))))


def _try_all(metric: Metric, fold: Fold) -> list[Trials]:
    count = len(fold.queries)
    batches = map(fold.take, np.array_split(np.arange(count), count // BATCH + 1))
    return [
        try_out(metric, batch, batch.compare(metric.weights, subspaces=metric.subspaces))
        for batch in batches
    ]
