"""Learning a model from examples: statistics, weights and calibration, with no training run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sia_ranker.answering.calibration import calibrate
from sia_ranker.answering.model import Model
from sia_ranker.fitting.blending import blended
from sia_ranker.fitting.duplicates import originals, scenes
from sia_ranker.fitting.findings import fit_report
from sia_ranker.fitting.folds import Fold, build_index, folds, sampled, spread, thinned
from sia_ranker.fitting.gate import first_look
from sia_ranker.fitting.naming import PRESUMED, merit_of, reweighted, usual_weight
from sia_ranker.fitting.selection import PULL, choose, usual_weights, with_factors
from sia_ranker.fitting.trials import Surprise, try_out
from sia_ranker.index.examples import Example, wholes
from sia_ranker.index.index import Index
from sia_ranker.index.metric import Metric
from sia_ranker.index.prototypes import USUAL_SIZE, Prototypes
from sia_ranker.index.shelf import Shelf
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.names.taught import TaughtNames
from sia_ranker.space.distances import Array
from sia_ranker.space.features import is_learned, joined, most_telling
from sia_ranker.space.normalize import Gaussian
from sia_shared.domain.descriptors import DESCRIPTORS, NAMING, SECOND_LOOK, SUBJECT
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import BadInput
from sia_shared.wire.reports import FitReport, Tuning

STATISTICS_SAMPLE = 100


def fit(
    examples: Sequence[Example],
    taxonomy: Taxonomy,
    tuning: Tuning,
    names: Names = NO_NAMES,
    *,
    typical: bool = False,
) -> tuple[Model, FitReport]:
    """The same model whatever the order of the examples. Those of retired concepts are ignored.

    There need be no examples if there are names, and the profile can compare images with them.
    The examples are `typical` if each concept is about as common among them as among uploads.
    """
    live = {iri for iri, concept in taxonomy.concepts.items() if not concept.retired}
    ordered = sorted((e for e in examples if e.concept in live), key=lambda e: (e.concept, e.id))
    positives = [example for example in ordered if not example.negative]
    negatives = [example for example in ordered if example.negative]
    descriptors = tuning.audible
    names = names if NAMING in descriptors else NO_NAMES
    if not positives and not names.concepts:
        raise BadInput("the collection has no examples to learn from")

    taught = {example.concept for example in positives}
    untaught = sum(not e.general and e.iri in live and e.iri not in taught for e in names.concepts)
    faceted = bool(taxonomy.declared)
    study = (
        _study(positives, descriptors, names, untaught, faceted)
        if positives
        else _blank(descriptors)
    )

    choice = choose(study.usual, study.folds)
    metric = (
        blended(study.usual, choice, study.folds, typical=typical) if faceted else choice.metric
    )
    metric = replace(metric, weights=with_factors(metric.weights, descriptors, tuning))
    if metric.naming and (held_out := sampled(study.folds)):
        metric = reweighted(metric, Surprise(held_out, metric.weights, subspaces=metric.subspaces))
    trials = try_out(metric, study.folds)
    limits = calibrate(trials, tuning.precision, metric, wary=faceted)
    first, settled = (None, 0.0) if untaught else first_look(metric, tuning, study.folds, trials)

    used = {NAMING, *metric.weights, *(first.metric.weights if first else ())}
    index = study.index.only(name for name in study.index.prototypes if name in used)
    needed = tuple(name for name in tuning.descriptors if name in used or name not in SUBJECT)
    model = Model(tuning.profile, needed, index.plus(negatives), metric, limits, first, names)
    return model, replace(
        fit_report(model, positives, choice, trials, study.originals),
        named=untaught,
        name_accuracy=study.name_accuracy,
        second_looks=round(1 - settled, 4) if tuning.profile in SECOND_LOOK else None,
    )


@dataclass(frozen=True)
class _Study:
    """The examples indexed and dealt into folds, with the metric that choices start from."""

    index: Index
    usual: Metric
    folds: list[Fold]
    originals: Array
    name_accuracy: float | None = None


def _study(
    examples: Sequence[Example],
    descriptors: Sequence[str],
    names: Names,
    untaught: int,
    faceted: bool,
) -> _Study:
    concepts = tuple(dict.fromkeys(example.concept for example in examples))
    shelf = Shelf.of(examples, concepts, descriptors)
    images = [example.vectors for example in examples]
    firsts = originals(joined(most_telling(descriptors), images))
    groups = scenes(joined(["csd"], images), shelf.labels)[firsts[firsts]][wholes(examples)]
    held_out = list(folds(examples, shelf, concepts, groups))
    index = build_index(examples, shelf, concepts)
    usual = _usual_metric(thinned(index), shelf)
    if not names.concepts:
        return _Study(index, usual, held_out, firsts)
    merit = merit_of(TaughtNames.of(index, names), shelf, untaught)
    size = len(examples) / len(concepts)
    # The examples of one colour have little else in common, so many do not replace its name.
    usual = replace(
        usual, naming=usual_weight(merit.worth, min(size, USUAL_SIZE) if faceted else size)
    )
    held_out = [replace(fold, names=TaughtNames.of(fold.index, names)) for fold in held_out]
    return _Study(index, usual, held_out, firsts, merit.accuracy)


def _blank(descriptors: Sequence[str]) -> _Study:
    """An index with no examples, and plain cosines for those that feedback will bring."""
    weights = usual_weights(descriptors)
    index = Index.empty({name: Prototypes.blank(DESCRIPTORS[name].length) for name in weights})
    scales = dict.fromkeys(weights, Gaussian.of(np.empty(0)))
    usual = Metric(weights, scales, scales, PULL, naming=usual_weight(PRESUMED, 1))
    return _Study(index, usual, [], np.empty(0, np.intp))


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
