"""Finding new concepts among unfamiliar images by subspace clustering (Vompras and Conrad, 4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.feature_extraction import FeatureHasher

from sia_ranker.fitting.folds import spread
from sia_ranker.space.distances import Array, unit
from sia_ranker.space.features import joined, most_telling
from sia_shared.domain.labels import Standing
from sia_shared.domain.vectors import Vectors

GROUPS = 10
SMALLEST = 3
UNFAMILIAR = 0.25
"""The share of the images that is looked at, and any as strange, within `POOL`'s bounds."""
POOL = (100, 2000)
LOOSEST = 0.85
"""A group's mean distance is at most this share of the typical one."""
HINT = 0.25
"""The share of their distance that two images lose by having the same description."""
DOUBT = 20
"""A group's feature weights are drawn toward the pool's as if by so many images."""


@dataclass(frozen=True)
class Group:
    """`members` are positions, the most typical first. `cohesion` is their mean cosine."""

    members: tuple[int, ...]
    cohesion: float


def familiarity_of(standing: Standing) -> float:
    """Infinite for a match. Least for an image that is like no concept, or that was rejected."""
    answer, label = standing.answer, standing.labels[0]
    if label.verdict == "match":
        return np.inf
    unfamiliar = (answer.verdict, answer.reason) == ("unknown", "unfamiliar")
    return -np.inf if unfamiliar or standing.review.rejected else answer.familiarity


def discover(
    images: Sequence[Vectors],
    familiarity: Sequence[float],
    hints: Sequence[frozenset[str]],
    descriptors: Sequence[str],
) -> list[Group]:
    """The clearest groups first. `hints` holds the words of each image's confirmed description.

    An image whose familiarity is infinite is in none.
    """
    if len(pool := _least_familiar(np.asarray(familiarity, float))) < SMALLEST:
        return []
    points = joined(most_telling(descriptors), [images[at] for at in pool])
    anyhow = [images[at] for at in spread(len(images), POOL[1])]
    centre = joined(most_telling(descriptors), anyhow).mean(axis=0)
    closer = 1 - HINT * _shared_words([hints[at] for at in pool])

    groups = []
    for members in _in_subspaces(points, closer, _seeds(points, closer, 1 - centre @ centre)):
        cosines = points[members] @ points[members].T
        typical = members[np.argsort(-cosines.sum(axis=1), kind="stable")]
        cohesion = cosines[np.triu_indices(len(members), 1)].mean()
        groups.append(Group(tuple(pool[typical].tolist()), round(float(cohesion), 4)))
    return groups


def _least_familiar(familiarity: Array) -> Array:
    """The positions of the images to look at. Equally familiar ones have an equal chance."""
    order = np.lexsort((np.random.default_rng(0).random(len(familiarity)), familiarity))
    last = familiarity[order[: max(POOL[0], int(UNFAMILIAR * len(order)))]].max(initial=-np.inf)
    chosen = order[(familiarity[order] <= last) & (familiarity[order] < np.inf)]
    return np.sort(chosen[spread(len(chosen), POOL[1])])


def _shared_words(hints: Sequence[frozenset[str]]) -> Array:
    """The cosine of every two sets of words."""
    words = FeatureHasher(input_type="string", alternate_sign=False).transform(hints)
    shared = (words @ words.T).toarray()
    sizes = np.sqrt(np.maximum(shared.diagonal(), 1))
    return np.asarray(shared / np.outer(sizes, sizes), np.float32)


def _seeds(points: Array, closer: Array, overall: float) -> list[Array]:
    """The best disjoint branches of an average-linkage tree: those both large and tight.

    `overall` is the mean distance among all the images, since the points may be all of one kind.
    """
    distances = squareform(np.maximum(1 - points @ points.T, 0) * closer, checks=False)
    typical = max(distances.mean(), overall, 1e-3)
    members = [np.array([at]) for at in range(len(points))]
    summed = [0.0] * len(points)
    merits = {}
    for left, right, height, size in linkage(distances, "average"):
        a, b = int(left), int(right)
        members.append(np.concatenate([members[a], members[b]]))
        summed.append(summed[a] + summed[b] + height * len(members[a]) * len(members[b]))
        looseness = summed[-1] / (size * (size - 1) / 2) / typical
        if size >= SMALLEST and looseness <= LOOSEST:
            merits[len(members) - 1] = np.log(size) * (1 - looseness)

    seeds, taken = [], np.zeros(len(points), bool)
    for branch in sorted(merits, key=lambda branch: -merits[branch]):
        if not taken[members[branch]].any():
            seeds.append(members[branch])
            taken[members[branch]] = True
    return seeds[:GROUPS]


def _in_subspaces(points: Array, closer: Array, seeds: list[Array]) -> list[Array]:
    """Each image goes to the group it is nearest in that group's subspace, if within its reach.

    A group's subspace weighs most the features on which its members agree.
    """
    if not seeds:
        return []
    overall = points.var(axis=0) + 1e-6
    distances, reached = [], []
    for seed in seeds:
        weights = (len(seed) * points[seed].var(axis=0) + DOUBT * overall) ** -0.5
        weighted = unit(points * weights)
        away = (1 - weighted @ unit(weighted[seed].mean(axis=0))) * closer[seed].mean(axis=0)
        # The members helped to place the centre, so a newcomer like them lies this much farther.
        within = away < away[seed].mean() * (len(seed) + 1) / (len(seed) - 1)
        within[seed] = True
        distances.append(away)
        reached.append(within)
    nearest = np.where(reached, distances, np.inf).argmin(axis=0)
    groups = [np.flatnonzero((nearest == at) & within) for at, within in enumerate(reached)]
    return [group for group in groups if len(group) >= SMALLEST]
