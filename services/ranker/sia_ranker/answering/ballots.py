"""What the examples say of each image in a batch: the vote, and how far it can be trusted.

A NumPy call costs about as much for one image as for dozens, so each step takes the whole batch.
No step mixes its rows, and matrix products take them `singly`: a ballot is the same in any batch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from sia_ranker.answering.calibration import Calibration, sureness
from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.answering.overrule import RULED_OUT, overruled
from sia_ranker.answering.vote import average_retrieval_rank
from sia_ranker.index.index import Index
from sia_ranker.index.metric import Comparisons, Metric
from sia_ranker.names.taught import Reading, TaughtNames
from sia_ranker.space.distances import Array
from sia_shared.domain.answer import Neighbour

SHOWN = 5
"""How many candidates and neighbours an answer has."""


@dataclass(frozen=True)
class Ballot:
    """The vote of the examples on one image. The arrays start at the winner.

    `probabilities` hold if the image is of a taught concept, and `near` is the chance that it is,
    by distance alone. `distance` is to the nearest concept and `cosine` to the nearest prototype.
    `misfit` is by the winner's name, if that is trusted. The explanation is worked out only for a
    ballot that becomes an answer.
    """

    labels: Array
    avr: Array
    probabilities: Array
    near: float
    distance: float
    sureness: float
    cosine: float
    misfit: float | None
    neighbours: Callable[[], tuple[Neighbour, ...]]
    shares: Callable[[], dict[str, float]]


def ballots(
    index: Index,
    hierarchy: Hierarchy,
    metric: Metric,
    limits: Calibration,
    *,
    compared: Comparisons,
    named: tuple[TaughtNames, Reading] | None,
) -> list[tuple[Ballot | None, set[str]]]:
    """For each image, its ballot if there are examples, and the concepts that feedback rules out.

    With no examples to measure its reach by, a rejection holds for near copies alone.
    """
    labels = index.examples.labels
    direct, negatives = metric.to_examples(compared), metric.to_negatives(compared)
    rejected = [set[str]() for _ in direct]
    for image, at in zip(*(negatives < limits.copy).nonzero(), strict=True):
        rejected[image].add(index.concepts[index.negatives.labels[at]])
    if not index.examples:
        return [(None, each) for each in rejected]

    objections = named[0].objections(named[1].own) if named else None
    to_concepts = overruled(
        index,
        hierarchy,
        prototypes=metric.to_prototypes(compared, objections),
        examples=direct,
        negatives=negatives,
        copy=limits.copy,
    )
    for image, label in zip(*(to_concepts == RULED_OUT).nonzero(), strict=True):
        if label in labels:
            rejected[image].add(index.concepts[label])

    tally = average_retrieval_rank(metric.pulled(direct, to_concepts, labels), labels)
    # The vote decides the order, and the distances how steeply probability falls along it.
    winners, distances = tally.labels[:, 0], np.sort(np.ascontiguousarray(tally.distances))
    is_copy, sure = distances[:, 0] <= 0, sureness(distances)
    probabilities, near = limits.softmax.among(distances), limits.softmax(distances).sum(axis=1)
    cosines = np.where(is_copy, 1, metric.cosines(compared).max(axis=1))
    misfits: list[float | None] = [None] * len(direct)
    if named:
        names, reading = named
        trusted = names.trusted[winners] & ~is_copy
        misfits = np.where(trusted, names.misfits(reading, winners), np.array(None)).tolist()

    def ballot(image: int) -> Ballot:
        return Ballot(
            tally.labels[image],
            tally.avr[image],
            probabilities[image],
            near.item(image),
            distances.item(image, 0),
            sure.item(image),
            cosines.item(image),
            misfits[image],
            partial(_neighbours, index, direct[image]),
            partial(metric.shares, compared, image, winners[image], objections),
        )

    return [(ballot(image), each) for image, each in enumerate(rejected)]


def _neighbours(index: Index, distances: Array) -> tuple[Neighbour, ...]:
    nearest = distances.argpartition(min(SHOWN, len(distances)) - 1)[:SHOWN]
    ids, labels = index.examples.ids[nearest].tolist(), index.examples.labels[nearest].tolist()
    found = sorted(zip(distances[nearest].tolist(), ids, labels, strict=True))
    return tuple(
        Neighbour(example.decode(), index.concepts[label], rank, round(abs(distance), 4))
        for rank, (distance, example, label) in enumerate(found, 1)
    )
