"""Learning a model from examples: statistics, weights and calibration, with no training run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sia_ranker.answering.calibration import calibrate
from sia_ranker.answering.model import Model
from sia_ranker.fitting.duplicates import originals, scenes
from sia_ranker.fitting.findings import fit_report
from sia_ranker.fitting.folds import build_index, folds, spread, thinned
from sia_ranker.fitting.selection import PULL, choose, usual_weights
from sia_ranker.fitting.trials import try_out
from sia_ranker.fitting.weights import in_proportion
from sia_ranker.index.examples import Example
from sia_ranker.index.index import Index
from sia_ranker.index.metric import Metric
from sia_ranker.index.shelf import Shelf
from sia_ranker.space.features import is_learned, joined, most_telling
from sia_ranker.space.normalize import Gaussian
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import BadInput
from sia_shared.wire.reports import FitReport, Tuning

STATISTICS_SAMPLE = 100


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
    shelf = Shelf.of(positives, concepts, names)
    images = [example.vectors for example in positives]
    firsts = originals(joined(most_telling(names), images))
    groups = scenes(joined(["csd"], images), shelf.labels)[firsts[firsts]]
    held_out = list(folds(positives, shelf, concepts, groups))
    index = build_index(positives, shelf, concepts)

    choice = choose(_usual_metric(thinned(index), shelf), held_out)
    metric = _with_factors(choice.metric, tuning.factors)
    trials = try_out(metric, held_out)
    calibration = calibrate(trials, tuning.precision, metric.orthogonal)

    index = index.only(metric.weights)
    model = Model(tuning.profile, index.plus(negatives), metric, calibration)
    return model, fit_report(model, positives, choice, trials, firsts)


def _usual_metric(index: Index, shelf: Shelf) -> Metric:
    """The Gaussian statistics are of a sample of the examples against the other concepts."""
    sample = shelf.take(spread(len(shelf), STATISTICS_SAMPLE))
    compared = {name: index.compare(name, rows) for name, rows in sample.rows.items()}
    foreign = sample.labels[:, None] != np.arange(len(index.concepts))
    example_scales = {}
    for name, each in compared.items():
        # With one concept, a classic distance has no other scale than that between its examples.
        unscaled = not foreign.any() and not is_learned(name)
        pairs = each.examples > 0 if unscaled else foreign[:, index.examples.labels]
        example_scales[name] = Gaussian.of(each.examples[pairs])
    prototype_scales = {n: Gaussian.of(each.prototypes[foreign]) for n, each in compared.items()}
    return Metric(usual_weights(list(compared)), example_scales, prototype_scales, PULL)


def _with_factors(metric: Metric, factors: dict[str, float]) -> Metric:
    """A strengthened descriptor counts as having at least an even share, even if it had none."""
    even = 1 / len(metric.example_scales)
    weights = dict(metric.weights)
    for name, factor in factors.items():
        weights[name] = factor * max(weights.get(name, 0), even if factor > 1 else 0)
    return replace(metric, weights=in_proportion(dict(sorted(weights.items()))))
