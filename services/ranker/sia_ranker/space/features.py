"""Descriptor vectors as points that can be averaged and compared by cosine."""

from collections.abc import Iterable, Sequence

import numpy as np

from sia_ranker.space.distances import TAMURA_WEIGHTS, Array, unit
from sia_shared.domain.descriptors import DESCRIPTORS, NAMING
from sia_shared.domain.vectors import Vectors

BLOCK = 4096
"""How many images are turned into floats at a time."""
UNRELATED = {NAMING: 0.4}
"""The cosine of two images with nothing in common, for descriptors where it is far from zero."""


def is_learned(name: str) -> bool:
    return DESCRIPTORS[name].family == "learned"


def most_telling(names: Iterable[str]) -> list[str]:
    """The learned descriptors among these, or else all of them."""
    names = list(names)
    return [name for name in names if is_learned(name)] or names


def plain(name: str, images: Sequence[Vectors]) -> Array:
    """A row for each image: its vector, or that of its first view."""
    length = DESCRIPTORS[name].length
    rows = [image[name].reshape(-1)[:length] for image in images]
    return np.array(rows).reshape(-1, length)


def features(name: str, vectors: Array) -> Array:
    """Unit vectors. Histograms are square-rooted first, so that no full bin drowns the rest."""
    values = vectors.astype(np.float32)
    if name == "tamura":
        values *= TAMURA_WEIGHTS
    return unit(values if is_learned(name) else np.sign(values) * np.sqrt(np.abs(values)))


def likeness(name: str, cosines: Array) -> Array:
    """Cosines on one scale for all descriptors: 1 for the same image, near 0 for unrelated ones."""
    unrelated = UNRELATED.get(name)
    return (cosines - unrelated) / (1 - unrelated) if unrelated else cosines


def views(name: str, images: Sequence[Vectors]) -> tuple[Array, Array]:
    """The features of every view, image after image, and how many views each image has."""
    length = DESCRIPTORS[name].length
    rows = [image[name].reshape(-1, length) for image in images]
    counts = np.array([len(each) for each in rows], np.intp)
    return features(name, np.concatenate([np.empty((0, length), np.float32), *rows])), counts


def joined(names: Sequence[str], images: Sequence[Vectors]) -> Array:
    """One unit vector for each image, whose cosines are the mean of the descriptors' cosines."""
    return unit(np.hstack([features(name, plain(name, images)) for name in names]))


def totals(rows: Array, groups: Array, count: int) -> Array:
    """The sum of the rows in each of `count` groups."""
    order = np.argsort(groups, kind="stable")
    present, starts = np.unique(groups[order], return_index=True)
    sums = np.zeros((count, rows.shape[1]))
    for group, members in zip(present, np.split(order, starts[1:]), strict=False):
        sums[group] = rows[members].sum(axis=0, dtype=np.float64)
    return sums
