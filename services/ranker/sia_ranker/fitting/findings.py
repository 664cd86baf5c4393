"""What fitting tells the user about their examples."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from sia_ranker.answering.model import Model
from sia_ranker.fitting.selection import Choice
from sia_ranker.index.examples import Example
from sia_ranker.space.distances import Array
from sia_shared.wire.reports import Confusion, Duplicate, ExampleRef, FitReport, Suspect

LISTED = 20
SUSPICIOUS = 0.8


def rate(hits: Sequence[bool] | Array) -> float | None:
    return round(float(np.mean(hits)), 4) if len(hits) else None


def confusions(outcomes: Iterable[tuple[str, str]]) -> tuple[Confusion, ...]:
    """The commonest mistakes among pairs of a true concept and a first candidate."""
    counts = Counter(sorted(pair for pair in outcomes if pair[0] != pair[1]))
    return tuple(
        Confusion(concept=concept, taken_for=taken_for, count=count)
        for (concept, taken_for), count in counts.most_common(LISTED)
    )


def fit_report(
    model: Model, examples: Sequence[Example], choice: Choice, trials: Array, originals: Array
) -> FitReport:
    concepts, own = model.index.concepts, trials["answerable"]
    outcomes = zip(trials["position"][own], trials["winner"][own], strict=True)
    twins = [
        Duplicate(first=example_ref(examples[first]), second=example_ref(examples[at]))
        for at, first in enumerate(originals)
        if at != first
    ]
    return FitReport(
        profile=model.profile,
        concepts=len({example.concept for example in examples}),
        examples=len(examples),
        negatives=len(model.index.negatives),
        held_out=int(own.sum()),
        accuracy=rate(trials["right"][own]),
        descriptor_accuracy=choice.descriptor_accuracy,
        weights={n: round(model.metric.weights.get(n, 0.0), 4) for n in model.descriptors},
        rivals=len(model.names.rivals) if model.metric.naming else 0,
        name_weight=round(model.metric.naming, 4),
        rarity_weight=model.metric.rarity,
        tree_score=choice.tree_score,
        subspaces=model.metric.subspaces,
        confused=confusions((examples[at].concept, concepts[winner]) for at, winner in outcomes),
        mislabelled=_suspects(model, examples, trials),
        duplicates=tuple(t for t in twins if t.first.concept == t.second.concept)[:LISTED],
        conflicts=tuple(t for t in twins if t.first.concept != t.second.concept)[:LISTED],
    )


def _suspects(model: Model, examples: Sequence[Example], trials: Array) -> tuple[Suspect, ...]:
    chances = model.calibration.softmax(trials["distances"])[:, 0]
    suspects = np.flatnonzero(trials["answerable"] & ~trials["right"] & (chances >= SUSPICIOUS))
    return tuple(
        Suspect(
            example=example_ref(examples[trials["position"][at]]),
            looks_like=model.index.concepts[trials["winner"][at]],
            probability=round(float(chances[at]), 4),
        )
        for at in sorted(suspects, key=lambda at: -chances[at])[:LISTED]
    )


def example_ref(example: Example) -> ExampleRef:
    return ExampleRef(id=example.id, file=example.file, concept=example.concept)
