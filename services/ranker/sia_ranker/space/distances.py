"""Each descriptor's own distance (thesis chapter 2), from one vector to many."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from sia_shared.domain.descriptors import DESCRIPTORS

Array = NDArray[Any]

# A column for each of Y, Cb and Cr, holding the weights of that channel's coefficients.
LAYOUT_WEIGHTS = (
    np.repeat(np.eye(3), [6, 3, 3], axis=0) * np.c_[[2, 2, 2, 1, 1, 1, 2, 1, 1, 4, 2, 2]]
).astype(np.float32)
TAMURA_WEIGHTS = np.array([1 / 32, 1 / 128] + [1] * 16, np.float32)
STEPS = 14
"""Byte values to the typical component of a unit vector. Nine times that is clipped."""

cv2.setNumThreads(1)  # The system scales by processes.


def scannable(name: str, vectors: Array) -> Array:
    """The form that `distances` takes: bytes where possible, since they are scanned fastest."""
    descriptor = DESCRIPTORS[name]
    if descriptor.distance == "cosine":
        return as_bytes(unit(vectors.astype(np.float32)))
    if np.dtype(descriptor.dtype).kind == "i":
        # Setting the positive and negative parts side by side keeps L1 as it is.
        return np.concatenate([vectors, -vectors], axis=-1).clip(0, 255).astype(np.uint8)
    return vectors.astype(descriptor.dtype)


def as_bytes(units: Array) -> Array:
    steps = units * (STEPS * units.shape[-1] ** 0.5) + 128.5
    return np.asarray(np.minimum(np.maximum(steps, 0), 255), np.uint8)


def distances(name: str, query: Array, rows: Array) -> Array:
    """From the query to each row, both `scannable`."""
    if not len(rows):
        return np.empty(0, np.float32)
    return _BY_KIND[DESCRIPTORS[name].distance](query, rows)


def unit(vectors: Array) -> Array:
    """Each row at length 1; zero stays zero."""
    length = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(length, 1e-12))


def singly(rows: Array) -> Array:
    """Each row as a matrix of its own, so that a product with it is the same in any batch.

    A product with the rows as one matrix is faster, but rounds differently with their number.
    """
    return rows[:, None]


def as_rows(products: Array) -> Array:
    """A row for each image again, if they were taken `singly`."""
    return products.reshape(len(products), products.shape[-1])


def _scan(query: Array, rows: Array, norm: int) -> Array:
    found, _ = cv2.batchDistance(rows, query[None], cv2.CV_32S, normType=norm, K=1)
    return found[:, 0].astype(np.float32)


def _l1(query: Array, rows: Array) -> Array:
    return _scan(query, rows, cv2.NORM_L1)


def cosine_distances(query: Array, rows: Array) -> Array:
    """One minus the cosine of unit vectors `as_bytes`: half their squared Euclidean distance."""
    return _scan(query, rows, cv2.NORM_L2SQR) / (2 * STEPS**2 * len(query))


def _tanimoto(query: Array, rows: Array) -> Array:
    """One minus equation 2.7, on histograms divided by their sums."""
    zero, own = np.zeros_like(query), query.astype(np.float32)
    own_total, totals = max(own.sum(), 1), np.maximum(_l1(zero, rows), 1)
    squares = _scan(zero, rows, cv2.NORM_L2SQR)
    products = (own @ own + squares - _scan(query, rows, cv2.NORM_L2SQR)) / 2
    shared = products / (own_total * totals)
    union = own @ own / own_total**2 + squares / totals**2 - shared
    return np.asarray(np.maximum(union - shared, 0) / np.maximum(union, 1e-12))


def _layout(query: Array, rows: Array) -> Array:
    """Equation 2.2: a weighted Euclidean distance for each channel, summed."""
    squares = (rows - query.astype(np.float32)) ** 2
    return np.asarray(np.sqrt(squares @ LAYOUT_WEIGHTS) @ np.ones(3, np.float32))


def _tamura(query: Array, rows: Array) -> Array:
    """L1, scaled so that coarseness and contrast do not swamp the direction histogram."""
    return np.asarray(np.abs(rows - query) @ TAMURA_WEIGHTS)


_BY_KIND: dict[str, Callable[[Array, Array], Array]] = {
    "l1": _l1,
    "layout": _layout,
    "tamura": _tamura,
    "tanimoto": _tanimoto,
    "cosine": cosine_distances,
}
