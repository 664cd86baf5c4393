"""Learns a facet of several: prototypes from its examples, and their weights from held-out ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sia_ranker.answering.calibration import (
    COPIES,
    STRANGE,
    floor,
    limit,
)
from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.fitting.duplicates import originals
from sia_ranker.fitting.folds import WHITENING_SAMPLE, spread
from sia_ranker.fitting.selection import usual_weights
from sia_ranker.index.examples import Example
from sia_ranker.names.table import NO_NAMES, Names
from sia_ranker.several.album import Album, photo_of
from sia_ranker.several.calibration import calibrate, raised_thresholds
from sia_ranker.several.evidence import Witnesses
from sia_ranker.several.findings import fit_report
from sia_ranker.several.judge import Rules
from sia_ranker.several.model import Tagger
from sia_ranker.several.naming import Namer
from sia_ranker.several.selection import descriptor_weights, distrusted_names
from sia_ranker.several.taught import Taught
from sia_ranker.several.trials import Trials, groups, try_out
from sia_ranker.several.weighing import columns, commonness
from sia_ranker.space.distances import Array
from sia_ranker.space.features import UNRELATED, is_learned, joined
from sia_shared.domain.descriptors import NAMING
from sia_shared.domain.taxonomy import Taxonomy
from sia_shared.errors import BadInput
from sia_shared.wire.reports import FitReport, Tuning

CLASSIC_DISTANCE = 0.3
"""One minus the cosine of two photos' histograms, usually."""
FARTHEST = 0.9
"""How far an image may be from the examples, until held-out ones show what is usual."""


def fit(
    examples: Sequence[Example], taxonomy: Taxonomy, tuning: Tuning, names: Names = NO_NAMES
) -> tuple[Tagger, FitReport]:
    """The same model whatever the order of the examples. Those of retired concepts are ignored.

    There need be no examples if there are names, and the profile can compare images with them.
    """
    hierarchy = Hierarchy(taxonomy, ())
    live = (each for each in examples if hierarchy.ancestors(each.concept))
    ordered = sorted(live, key=lambda each: (each.negative, each.concept, each.id))
    names = names if NAMING in tuning.audible else NO_NAMES
    if not names.concepts and all(each.negative for each in ordered):
        raise BadInput("the collection has no examples to learn from")

    album, telling = Album.empty(tuning.audible).plus(ordered), [*usual_weights(tuning.audible)]
    firsts: dict[str, Example] = {}
    photos = [each for each in ordered if firsts.setdefault(photo_of(each), each) is each]
    taught, namer = Taught.of(album, hierarchy), Namer(names) if names.concepts else None
    typical = {name: _typical(album, name) for name in telling}
    witnesses = Witnesses(album, taught, typical, hierarchy, namer)
    twins = _originals(photos, telling)
    tried = try_out(witnesses, photos, groups(photos, twins) if photos else twins)
    # A concept's only photo is never tried, so the photos that lack it would bias the scales.
    alone = taught.sizes[tried.labels] == 1
    trials, lone = tried.take(~alone), tried.take(alone)

    distrusted = distrusted_names(witnesses, photos)
    named = np.array([iri in names.rows and iri not in distrusted for iri in taught.concepts], bool)
    trusted, common = named[trials.labels], commonness(taught.sizes, taught.count)
    weights = descriptor_weights(trials, common, trusted, tuning)
    rows = columns(trials, common, weights)
    weighing, outcome = calibrate(trials, rows, trusted, witnesses, tuning.precision)
    chances = weighing(columns(lone, common, weights), lone.labels, named[lone.labels])
    mistakes = replace(outcome, trials=lone, chances=chances, below=np.zeros(len(chances)))
    raised = {
        taught.concepts[label]: least
        for each in (outcome, mistakes)
        for label, least in raised_thresholds(each, tuning.precision).items()
    }

    used = tuple(name for name, weight in weights.items() if weight or name in telling)
    rules = Rules({n: weights[n] for n in used}, weighing, distrusted, raised, *_reaches(trials))
    model = Tagger(album.only(used), taught.only(used), typical, rules, outcome.least, names)
    return model, fit_report(model, tuning, outcome, photos, twins)


def _typical(album: Album, name: str) -> float:
    """The distance between two of the photos. With few, it leans on what is usual elsewhere."""
    usual = 1 - UNRELATED.get(name, 0) if is_learned(name) else CLASSIC_DISTANCE
    if not (count := min(len(album.keys), WHITENING_SAMPLE)):
        return usual
    centre = album.means(name, spread(len(album.keys), count)).mean(axis=0)
    return float((count * (1 - centre @ centre) + 2 * usual) / (count + 1))


def _originals(photos: Sequence[Example], telling: Sequence[str]) -> Array:
    """One network tells duplicates as well as several do, in less memory."""
    if not photos:
        return np.empty(0, np.intp)
    names = telling[:1] if is_learned(telling[0]) else telling
    return originals(joined(names, [each.vectors for each in photos]))


def _reaches(trials: Trials) -> tuple[float, float, float]:
    """The distances of a copy, of the usual image and of the farthest.

    A copy gets every keyword for certain, so it must be far nearer than unlike photos come.
    """
    copy = float(np.clip(floor(trials.unlike, 0.02) / 2, *COPIES))
    if len(trials.nearest) < 2:
        return copy, copy, FARTHEST
    return copy, float(np.median(trials.nearest)), -limit(-trials.nearest, STRANGE)
