"""The normalised cut: splitting patches into two groups that have little in common."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

Mask = NDArray[np.bool_]
Field = NDArray[np.float32]

ALIKE = 0.25
"""Patches are linked if their cosine is above this."""
WEAK_LINK = np.float32(1e-5)
CLEAN_CUT = 0.5
"""A cut that costs more than this usually runs through one thing."""
GROUND_CONTACT = 1.3
"""The ground has more border than this. A square that stands on the border has 1."""
REACH = 0.5
"""In a spatial cut, links fade over this share of the side of a square as large as the group."""


def objectness(patches: Field) -> Field:
    """Positive in the foreground, negative in the background.

    In a scene the first cut often takes only the sky or a wall. A second then takes the ground.
    """
    first = inner_side(patches, np.ones(patches.shape[:2], bool))
    second = inner_side(patches, first > 0)
    inner, outer = second > 0, second < 0
    is_ground = _border_contact(outer) > max(GROUND_CONTACT, 1.5 * _border_contact(inner))
    if is_ground and _cost(patches[inner], patches[outer]) < CLEAN_CUT:
        return np.where(first > 0, second, first)
    return first


def inner_side(patches: Field, group: Mask) -> Field:
    """Cuts the group by look. The side with less of itself on the image's border is positive."""
    vectors = patches[group]
    sides = np.zeros(group.shape, np.float32)
    sides[group] = _cut((vectors @ vectors.T > ALIKE).astype(np.float32))
    border = _on_border(group)
    outer = (sides[border] > 0).sum() * group.sum() > (sides > 0).sum() * border.sum()
    return -sides if outer else sides


def halves(patches: Field, group: Mask) -> tuple[Mask, Mask]:
    """Cuts by place as well as by look, since two animals' heads are more alike than either's
    head and back."""
    vectors, places = patches[group], np.argwhere(group).astype(np.float32)
    squared = np.square(places[:, None] - places).sum(axis=2)
    nearness = np.exp(-squared / (2 * REACH**2 * len(places)))
    first = np.zeros_like(group)
    first[group] = _cut(np.maximum(vectors @ vectors.T, 0) ** 2 * nearness) > 0
    return first, group & ~first


def spread(patches: Field, labels: Field, trust: Field) -> Field:
    """Values that agree among alike patches, and stay near each label as far as it is trusted."""
    vectors = patches.reshape(-1, patches.shape[-1])
    links = np.maximum(vectors @ vectors.T, 0) ** 6
    np.fill_diagonal(links, 0)
    system = np.diag(links.sum(axis=1) + trust.ravel()) - links
    values = np.linalg.solve(system, (trust * labels).ravel())
    return values.reshape(labels.shape).astype(np.float32)


def enlarge(field: Field, shape: tuple[int, ...]) -> Mask:
    """Where the field is positive, in an image of this shape."""
    return np.asarray(cv2.resize(field, (shape[1], shape[0]))) > 0


def _on_border(group: Mask) -> Mask:
    border = group.copy()
    border[1:-1, 1:-1] = False
    return border


def _border_contact(group: Mask) -> float:
    return float(_on_border(group).sum() / np.sqrt(max(group.sum(), 1)))


def _cost(one: Field, other: Field) -> float:
    """The links between two groups as a share of all the links of each, summed."""
    between = (one @ other.T > ALIKE).sum()
    return float(sum(between / (between + (each @ each.T > ALIKE).sum()) for each in (one, other)))


def _cut(links: Field) -> Field:
    """The second eigenvector of the normalised graph, about its mean. Its sign gives the side."""
    if len(links) < 2:
        return np.zeros(len(links), np.float32)
    links = links + WEAK_LINK
    scale, second = links.sum(axis=1) ** -0.5, len(links) - 2
    _, vectors = eigh(links * scale * scale[:, None], subset_by_index=[second, second])
    sides = vectors[:, 0] * scale
    return np.asarray(sides - sides.mean(), np.float32)
