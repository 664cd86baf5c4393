"""What fitting a facet of several tells the user: how its held-out photos were labelled."""

from collections.abc import Sequence

import numpy as np

from sia_ranker.fitting.findings import LISTED as MOST
from sia_ranker.fitting.findings import example_ref, rate
from sia_ranker.index.examples import Example
from sia_ranker.several.calibration import Outcome
from sia_ranker.several.figures import average_precision
from sia_ranker.several.model import Tagger
from sia_ranker.several.naming import Namer
from sia_ranker.several.scale import FULLEST, LISTED, MISSING, presence
from sia_ranker.several.weighing import NAME
from sia_ranker.space.distances import Array
from sia_shared.domain.descriptors import SECOND_LOOK
from sia_shared.wire.reports import (
    Duplicate,
    FitReport,
    SeveralReport,
    Suspect,
    Tuning,
    WeakConcept,
)

WEAK, JUDGED = 0.75, 3
"""A concept is weak under this average precision, if so many held-out photos list it."""
OVERLOOKED = 0.7
"""The probability, given its list, from which a photo is said to lack a keyword."""


def fit_report(
    model: Tagger,
    tuning: Tuning,
    outcome: Outcome,
    photos: Sequence[Example],
    originals: Array,
) -> FitReport:
    """`photos` has an example for each photo, and `originals` the first that each duplicates."""
    album, rules, taught = model.album, model.rules, model.taught
    trusted = taught.labels.keys() & model.names.rows.keys() - rules.distrusted
    twins = [
        Duplicate(first=example_ref(photos[first]), second=example_ref(photos[at]))
        for at, first in enumerate(originals.tolist())
        if at != first and not photos[at].negative and not _one_picture(photos[at], photos[first])
    ]
    return FitReport(
        profile=tuning.profile,
        concepts=len(np.unique(album.labels[~album.negative])),
        examples=int((~album.negative).sum()),
        negatives=int(album.negative.sum()),
        held_out=len(outcome.trials.photos),
        accuracy=None,
        descriptor_accuracy={},
        weights={name: round(rules.weights.get(name, 0.0), 4) for name in tuning.descriptors},
        tree_score=None,
        subspaces=False,
        confused=(),
        mislabelled=(),
        duplicates=tuple(twins[:MOST]),
        conflicts=(),
        named=sum(not e.general and e.iri not in taught.labels for e in model.names.concepts),
        rivals=len(Namer(model.names).rivals) if model.names.concepts else 0,
        name_weight=round(float(rules.weighing.with_name.weights[NAME]), 4) if trusted else 0.0,
        second_looks=1.0 if tuning.profile in SECOND_LOOK else None,
        several=_figures(model, outcome, photos),
    )


def _one_picture(one: Example, other: Example) -> bool:
    return bool(one.picture) and one.picture == other.picture


def _figures(model: Tagger, outcome: Outcome, photos: Sequence[Example]) -> SeveralReport:
    trials, given, concepts = outcome.trials, outcome.given, model.taught.concepts
    listed, chances, right = trials.said == LISTED, outcome.chances, outcome.right
    keywords = {(place, label) for place, own in enumerate(trials.keywords) for label in own}
    thresholds = np.array([model.rules.raised.get(iri, outcome.least) for iri in concepts])
    found = (chances >= thresholds[trials.labels]) & listed
    hits = set(zip(trials.places[found].tolist(), trials.labels[found].tolist(), strict=True))
    sizes = np.bincount(np.concatenate([np.empty(0, np.intp), *trials.wanted]))
    precisions = {}
    for label in sorted({label for _, label in keywords}):
        own = trials.labels == label
        precisions[label] = average_precision(chances[own], listed[own], int(sizes[label]))
    weak = [at for at, each in precisions.items() if each < WEAK and sizes[at] >= JUDGED]
    lacking = presence(chances, trials.said, min(outcome.completeness, FULLEST))
    overlooked = np.flatnonzero(given & (trials.said == MISSING) & (lacking >= OVERLOOKED))
    return SeveralReport(
        photos=model.taught.count,
        threshold=round(outcome.least, 4),
        precision=rate(listed[given]),
        likely_precision=rate(right[given]),
        recall=rate([each in hits for each in keywords]),
        mean_average_precision=rate(np.array([*precisions.values()])),
        completeness=round(outcome.completeness, 2) if listed.any() else None,
        weak=tuple(
            WeakConcept(
                concept=concepts[at],
                examples=int(model.taught.sizes[at]),
                average_precision=round(precisions[at], 4),
            )
            for at in sorted(weak, key=precisions.__getitem__)[:MOST]
        ),
        overlooked=tuple(
            Suspect(
                example=example_ref(photos[trials.photos[trials.places[row]]]),
                looks_like=concepts[trials.labels[row]],
                probability=round(float(lacking[row]), 4),
            )
            for row in overlooked[np.argsort(-lacking[overlooked], kind="stable")[:MOST]]
        ),
        distrusted=len(model.rules.distrusted),
    )
