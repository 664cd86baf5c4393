"""Fits the scales to the held-out photos, and sets the probability from which a label is given."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betainc

from sia_ranker.answering.calibration import FEW, first_left_out, least_by_name, least_probability
from sia_ranker.several.completeness import shown_completeness
from sia_ranker.several.evidence import Witnesses
from sia_ranker.several.judge import with_ancestors
from sia_ranker.several.scale import LISTED, Cases, presence
from sia_ranker.several.trials import Trials
from sia_ranker.several.weighing import Weighing
from sia_ranker.space.distances import Array

DOUBT = 8
"""No label may be over so many times as doubtful as the aim, however the others make up for it."""
PARTS = 3
"""The scales are cross-validated too, in so many parts."""
BAD_LUCK = 0.02
"""Labels are clearly under the aim if luck alone would make so many wrong less often than this."""
HIGHEST = 0.99
"""No threshold is raised past this, which a near copy of an example always reaches."""


@dataclass(frozen=True)
class Outcome:
    """For each row of the trials: its probability, and the highest of the concepts `below` it.

    `least` is the facet's threshold.
    """

    trials: Trials
    chances: Array
    below: Array
    completeness: float
    least: float

    @property
    def given(self) -> Array:
        """By `least` alone: a concept's own threshold is set to drop these very rows' mistakes."""
        return np.asarray((self.chances >= self.least) & (self.below < self.least))

    @property
    def right(self) -> Array:
        """The probability that each is present, now that its photo's list is known."""
        return presence(self.chances, self.trials.said, self.completeness)


def calibrate(
    trials: Trials, columns: Array, trusted: Array, whole: Witnesses, precision: float
) -> tuple[Weighing, Outcome]:
    """`columns` are the trials' evidence, and `trusted` marks the rows whose names count."""
    cases = Cases(columns, trials.labels, trials.said)
    chances = _cross_validated(cases, trials.folds, trusted, 1)
    complete = shown_completeness(chances, trials.said, [*map(len, trials.keywords)])
    if complete < 1:
        chances = _cross_validated(cases, trials.folds, trusted, complete)
    weighing = Weighing.fitted(cases, trusted, complete)
    below, lowest = _below(chances, trials, whole), round(max(1 - DOUBT * (1 - precision), 0.5), 6)
    outcome = Outcome(trials, np.maximum(chances, below), below, complete, lowest)
    return weighing, replace(outcome, least=_least(outcome, precision, named=bool(whole.namer)))


def _cross_validated(cases: Cases, folds: Array, trusted: Array, completeness: float) -> Array:
    """Each row's probability, by scales that were fitted without its photo."""
    chances = np.zeros(len(folds))
    for part in range(PARTS):
        if (own := folds % PARTS == part).any():
            others = Weighing.fitted(cases.take(~own), trusted[~own], completeness)
            chances[own] = others(cases.columns[own], cases.labels[own], trusted[own])
    return chances


def _least(outcome: Outcome, precision: float, *, named: bool) -> float:
    """The outcome's threshold, raised until its labels have the precision."""
    given, tried = outcome.given, (outcome.trials.said == LISTED).sum()
    if named and tried < 3 * FEW:
        return outcome.least  # the first examples of a concept must not make its name harder
    if tried < FEW:
        return least_by_name(precision)
    chances, right = outcome.chances[given], outcome.right[given]
    least = max(least_probability(chances, right, precision, DOUBT) + 1e-9, outcome.least)
    return _mended(least, chances, right, precision)


def raised_thresholds(outcome: Outcome, precision: float) -> dict[int, float]:
    """A threshold of its own for each concept whose labels are clearly under the aim.

    A label counts for its ancestors too, or they would be given in its place, and as wrongly.
    """
    rows = np.flatnonzero(outcome.chances >= outcome.least)
    labels, chances, right = outcome.trials.labels[rows], outcome.chances[rows], outcome.right[rows]
    mended = {
        label: _mended(outcome.least, chances[own], right[own], precision)
        for label in np.unique(labels).tolist()
        for own in [labels == label]
    }
    return {label: least for label, least in mended.items() if least > outcome.least}


def _mended(least: float, chances: Array, right: Array, precision: float) -> float:
    """The threshold. If its labels are clearly under the aim, one at which they reach it."""
    chances, right = chances[chances >= least], right[chances >= least]
    wrong = len(right) - right.sum()
    if wrong <= 1 or betainc(wrong, right.sum() + 1, 1 - precision) >= BAD_LUCK:
        return least
    left_out = first_left_out(chances, right, precision, chances.max())
    return max(min(left_out + 1e-9, HIGHEST), least)


def _below(chances: Array, trials: Trials, whole: Witnesses) -> Array:
    """For each row, the highest chance of a concept below it in the same photo."""
    below, hierarchy = np.zeros(len(chances)), whole.hierarchy
    for rows in np.split(np.arange(len(chances)), np.flatnonzero(np.diff(trials.places)) + 1):
        iris = [whole.taught.concepts[label] for label in trials.labels[rows].tolist()]
        parents: dict[str, float] = {}
        for iri, chance in zip(iris, chances[rows].tolist(), strict=True):
            for parent in hierarchy.taxonomy.concepts[iri].parents:
                parents[parent] = max(parents.get(parent, 0), chance)
        highest = with_ancestors(parents, hierarchy)
        below[rows] = [highest.get(iri, 0) for iri in iris]
    return below
