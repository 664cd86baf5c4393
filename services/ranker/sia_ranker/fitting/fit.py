"""Learning a model from examples: statistics, weights and calibration, with no training run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sia_ranker.answering.calibration import calibrate
from sia_ranker.answering.model import Model
from sia_ranker.fitting.duplicates import originals, scenes
from sia_ranker.fitting.findings import fit_report
from sia_ranker.fitting.folds import build_index, folds, spread, thinned
from sia_ranker.fitting.gate import first_look
from sia_ranker.fitting.naming import PRESUMED, Merit, merit_of, with_names
from sia_ranker.fitting.selection import PULL, Choice, choose, usual_weights
from sia_ranker.fitting.trials import try_out
from sia_ranker.fitting.weights import in_proportion
from sia_ranker.index.examples import Example
from sia_ranker.index.index import Index
from sia_ranker.index.metric import Metric
from sia_ranker.index.prototypes import Prototypes
from sia_ranker.index.shelf import Shelf
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.names.taught import TaughtNames
from sia_ranker.space.features import is_learned, joined, most_telling
from sia_ranker.space.normalize import Gaussian
from sia_ranker.space.whiten import Whitening
from sia_shared.domain.descriptors import DESCRIPTORS, NAMING, SECOND_LOOK
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import BadInput
from sia_shared.wire.reports import FitReport, Tuning

STATISTICS_SAMPLE = 100


def fit(
    examples: Sequence[Example], taxonomy: Taxonomy, tuning: Tuning, names: Names = NO_NAMES
) -> tuple[Model, FitReport]:
    """The same model whatever the order of the examples. Those of retired concepts are ignored.

    There need be no examples if there are names, and the profile can compare images with them.
    """
    live = {iri for iri, concept in taxonomy.concepts.items() if not concept.retired}
    ordered = sorted((e for e in examples if e.concept in live), key=lambda e: (e.concept, e.id))
    positives = [example for example in ordered if not example.negative]
    negatives = [example for example in ordered if example.negative]
    descriptors = tuning.audible
    names = names if NAMING in descriptors else NO_NAMES
    if not positives and not names.concepts:
        raise BadInput("the collection has no examples to learn from")

    concepts = tuple(dict.fromkeys(example.concept for example in positives))
    untaught = sum(not e.general and e.iri in live for e in names.concepts) - sum(
        iri in names.rows and not names.general[names.rows[iri]] for iri in concepts
    )
    if positives:
        shelf = Shelf.of(positives, concepts, descriptors)
        images = [example.vectors for example in positives]
        firsts = originals(joined(most_telling(descriptors), images))
        groups = scenes(joined(["csd"], images), shelf.labels)[firsts[firsts]]
        held_out = list(folds(positives, shelf, concepts, groups))
        index = build_index(positives, shelf, concepts)
        choice = choose(_usual_metric(thinned(index), shelf), held_out)
    else:
        (index, choice), firsts, held_out = _untaught(descriptors), np.empty(0, np.intp), []

    metric, merit = _with_factors(choice.metric, tuning), Merit(0.0, None)
    if names.concepts and positives:
        merit = merit_of(TaughtNames.of(index, names), shelf, untaught)
        held_out = [replace(fold, names=TaughtNames.of(fold.index, names)) for fold in held_out]
        metric = with_names(metric, merit.worth, len(positives) / len(concepts), held_out)
    elif names.concepts:
        metric = with_names(metric, PRESUMED, 1, [])
    trials = try_out(metric, held_out)
    limits = calibrate(trials, tuning.precision, metric)
    first, settled = (None, 0.0) if untaught else first_look(metric, tuning, held_out, trials)

    used = {NAMING, *metric.weights, *(first.metric.weights if first else ())}
    index = index.only(n for n in index.prototypes if n in used)
    model = Model(tuning.profile, tuning.descriptors, index.plus(negatives), metric, limits, first)
    model = model.with_names(names)
    report = fit_report(model, positives, choice, trials, firsts)
    return model, replace(
        report,
        named=untaught,
        rivals=len(names.rivals) if metric.naming else 0,
        name_accuracy=merit.accuracy,
        second_looks=round(1 - settled, 4) if tuning.profile in SECOND_LOOK else None,
    )


def _untaught(descriptors: Sequence[str]) -> tuple[Index, Choice]:
    """An index with no examples, and plain cosines for those that feedback will bring."""
    weights = usual_weights(descriptors)
    prototypes = {}
    for name in weights:
        nothing = np.empty((0, DESCRIPTORS[name].length), np.float32)
        prototypes[name] = Prototypes.empty(
            Whitening.none(nothing.shape[1]), nothing, nothing[:, 0]
        )
    scales = dict.fromkeys(weights, Gaussian.of(np.empty(0)))
    return Index.empty(prototypes), Choice(Metric(weights, scales, scales, PULL), {}, None)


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


def _with_factors(metric: Metric, tuning: Tuning) -> Metric:
    """A strengthened descriptor counts as having at least an even share, even if it had none."""
    even = 1 / len(metric.example_scales)
    weights = dict(metric.weights)
    for name in metric.example_scales:
        factor = tuning.factor(name)
        weights[name] = factor * max(weights.get(name, 0), even if factor > 1 else 0)
    return replace(metric, weights=in_proportion(dict(sorted(weights.items()))))
