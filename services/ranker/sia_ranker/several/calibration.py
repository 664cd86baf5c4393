"""Fits the scales to the held-out photos, and sets the probability from which a label is given."""

from dataclasses import dataclass, replace

import numpy as np

from sia_ranker.answering.calibration import FEW, least_by_name, least_probability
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


@dataclass(frozen=True)
class Outcome:
    """For each row of the trials: its probability, the highest of the concepts `below` it, and
    the `completeness` of the lists by its scale. Labels are given from `least`."""

    trials: Trials
    chances: Array
    below: Array
    completeness: Array
    least: float

    @property
    def given(self) -> Array:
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
    weighing, chances = Weighing.fitted(cases, trusted), np.zeros(len(columns))
    for part in range(PARTS):
        if (own := trials.folds % PARTS == part).any():
            others = Weighing.fitted(cases.take(~own), trusted[~own])
            chances[own] = others(columns[own], trials.labels[own], trusted[own])
    complete = np.where(
        trusted, weighing.with_name.completeness, weighing.without_name.completeness
    )
    below, lowest = _below(chances, trials, whole), round(max(1 - DOUBT * (1 - precision), 0.5), 6)
    outcome = Outcome(trials, np.maximum(chances, below), below, complete, lowest)
    return weighing, replace(outcome, least=_least(outcome, precision, named=bool(whole.namer)))


def _least(outcome: Outcome, precision: float, *, named: bool) -> float:
    """The outcome's threshold, raised until its labels have the precision."""
    given, tried = outcome.given, (outcome.trials.said == LISTED).sum()
    if named and tried < 3 * FEW:
        return outcome.least  # the first examples of a concept must not make its name harder
    if tried < FEW:
        return least_by_name(precision)
    left_out = least_probability(outcome.chances[given], outcome.right[given], precision, DOUBT)
    return max(left_out + 1e-9, outcome.least)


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
