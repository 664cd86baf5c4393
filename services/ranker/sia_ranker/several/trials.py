"""Holds photos out, and records the evidence that the other photos give about each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.fitting.duplicates import scenes
from sia_ranker.fitting.folds import FOLDS, spread
from sia_ranker.index.examples import Example, wholes
from sia_ranker.several.evidence import Evidence, Witnesses
from sia_ranker.several.scale import LISTED, MISSING, REJECTED
from sia_ranker.several.taught import Taught
from sia_ranker.space.distances import Array
from sia_ranker.space.features import joined

HELD_OUT = 1800
"""At most so many photos are tried."""


@dataclass(frozen=True)
class Trials:
    """`photos` were held out. For each, `nearest` is the distance to the nearest of the others,
    `unlike` to the nearest with a concept that it lacks, and `wanted` holds the labels that it
    lists and the others could teach. Its `keywords` are those less their ancestors.

    The other arrays have a row for each concept weighed in one of them: its place among the
    `photos`, its fold, what its examples `said`, and the `Evidence`.
    """

    photos: Array
    nearest: Array
    unlike: Array
    wanted: list[Array]
    keywords: list[list[int]]
    places: Array
    folds: Array
    said: Array
    labels: Array
    by_name: Array
    cosines: Array
    explained: Array
    near: Array

    def take(self, rows: Array) -> Self:
        names = "places", "folds", "said", "labels", "by_name", "cosines", "explained", "near"
        return replace(self, **{name: getattr(self, name)[rows] for name in names})


def groups(photos: Sequence[Example], originals: Array) -> Array:
    """A number for each photo, which its duplicates, its boxes and shots of its scene share."""
    places = np.arange(len(photos))
    labels = np.unique([each.concept for each in photos], return_inverse=True)[1]
    shot = scenes(joined(["csd"], [each.vectors for each in photos]), labels)
    first: dict[str | int, int] = {}
    cut = [first.setdefault(each.picture or at, at) for at, each in enumerate(photos)]
    links = np.tile(places, 3), np.concatenate([originals, shot, cut])
    graph = coo_array((np.ones(3 * len(photos)), links), (len(photos), len(photos)))
    return np.asarray(connected_components(graph, directed=False)[1])


def try_out(whole: Witnesses, photos: Sequence[Example], grouped: Array) -> Trials:
    """`photos` has an example for each photo of the album. A group is held out together."""
    rejections: dict[int, set[str]] = {}
    album, taught = whole.album, whole.taught
    for photo, label in zip(
        album.photos[album.negative], album.labels[album.negative], strict=True
    ):
        rejections.setdefault(int(photo), set()).add(album.concepts[label])

    # A box is far easier to name than its whole picture, and would set the scales too strictly.
    typical = wholes(photos) == np.arange(len(photos))
    held: list[int] = []
    nearest, unlike, wanted = [], [], []
    no_rows, no_table = np.empty(0, np.int32), np.empty((0, len(album.descriptors)), np.float32)
    rows = [(*[no_rows] * 5, no_table, no_table, no_rows)]
    for fold, photo, others in _held_out(whole, grouped, typical, [*rejections]):
        found, own = others.evidence(photos[photo].vectors), taught.labels_of(photo)
        allowed = whole.hierarchy.outside(found.concepts, rejections.get(photo, ()))
        said = np.where(allowed, np.where(np.isin(found.labels, own), LISTED, MISSING), REJECTED)
        kept = (found.labels >= 0) & (~allowed | taught.listed[photo])
        same = [np.full(kept.sum(), each) for each in (len(held), fold)]
        each_own = said, found.labels, found.by_name, found.cosines, found.explained, found.near
        rows.append((*same, *(column[kept] for column in each_own)))
        held.append(photo)
        wanted.append(own[others.taught.sizes[own] > 0])
        if taught.listed[photo]:
            nearest.append(found.distances[found.nearest[0]])
            unlike.append(_unlike(found, own, taught))
    columns = map(np.concatenate, zip(*rows, strict=True))
    keywords = [_most_exact(each.tolist(), taught.concepts, whole.hierarchy) for each in wanted]
    distances = np.array(nearest), np.array(unlike)
    return Trials(np.array(held, np.intp), *distances, wanted, keywords, *columns)


def _most_exact(labels: Sequence[int], concepts: Sequence[str], hierarchy: Hierarchy) -> list[int]:
    implied = {up for label in labels for up in hierarchy.ancestors(concepts[label])[1:]}
    return [label for label in labels if concepts[label] not in implied]


def _held_out(
    whole: Witnesses, grouped: Array, typical: Array, rejected: Sequence[int]
) -> Iterator[tuple[int, int, Witnesses]]:
    """Each photo to try, after its fold and before the witnesses that lack its group.

    A sample of the `typical` ones is held out, but rejections come first: they are few and sure.
    """
    album, dealt = whole.album, grouped % FOLDS
    first = np.array(rejected, np.intp)[spread(len(rejected), HELD_OUT // 4)]
    for fold in range(FOLDS):
        members = np.flatnonzero((dealt == fold) & typical)
        tried = members[spread(len(members), HELD_OUT // FOLDS)]
        tried = np.union1d(tried, first[dealt[first] == fold])
        rest = album.keeping(~np.isin(grouped, grouped[tried])[album.photos])
        if len(tried) and not rest.negative.all():
            taught = Taught.of(rest, whole.hierarchy, whole.taught.concepts)
            others = replace(whole, album=rest, taught=taught)
            yield from ((fold, photo, others) for photo in tried.tolist())


def _unlike(found: Evidence, own: Array, taught: Taught) -> float:
    """If none of the nearest photos has another concept, the distance to the last of them."""
    known = set(own.tolist())
    others = (at for at in found.nearest if not known.issuperset(taught.labels_of(at).tolist()))
    return float(found.distances[next(others, found.nearest[-1])])
