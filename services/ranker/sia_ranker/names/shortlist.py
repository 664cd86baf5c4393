"""Finds the few texts that may fit an image among very many, without reading them all."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sia_ranker.space.distances import Array, as_bytes, cosine_distances, unit
from sia_ranker.space.features import BLOCK

AXES = 256
LENGTH = 256
"""How many texts are shortlisted."""


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Each text as a byte for each of the `axes` along which the texts differ most.

    `codes` are of unit vectors, which had these `lengths`.
    """

    axes: Array
    codes: Array
    lengths: Array

    @classmethod
    def of(cls, vectors: Array) -> Self:
        sample = vectors[:: len(vectors) // BLOCK + 1].astype(np.float32)
        centre = sample.mean(axis=0)
        axes = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, -AXES:]
        # A fixed rotation spreads the variance over all the bytes, so that none is clipped.
        turn = np.random.default_rng(0).standard_normal((AXES, AXES), np.float32)
        axes = axes @ np.linalg.qr(turn)[0]
        blocks = np.array_split(vectors, len(vectors) // BLOCK + 1)
        points = np.concatenate([(block.astype(np.float32) - centre) @ axes for block in blocks])
        return cls(axes, as_bytes(unit(points)), np.linalg.norm(points, axis=1))

    def __call__(self, image: Array) -> Array:
        """The positions of the texts that seem to fit best, in rising order."""
        cosines = 1 - cosine_distances(as_bytes(unit(image @ self.axes)), self.codes)
        return np.sort((cosines * self.lengths).argpartition(-LENGTH)[-LENGTH:])
