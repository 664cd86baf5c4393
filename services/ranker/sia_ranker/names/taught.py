"""What the names of concepts with examples say of an image.

Each name is judged by its concept's prototype. One that does not fit its own examples, because it
means nothing or the wrong thing, is forgiven as much on other images and counts for less.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sia_ranker.index.index import Index
from sia_ranker.names.table import Names, fits, together
from sia_ranker.space.distances import Array, as_rows
from sia_shared.domain.descriptors import LOGIT_BIAS, LOGIT_SCALE, NAMING

HALF_TRUSTED = 4.0
"""A name counts half if another fits its concept's prototype better by so much."""
SHORTFALL, SURPRISE = 0.05, 0.15
"""The familiarity lost for each unit that a name fits worse than usual, and that rivals gain."""
BLOCK = 512


@dataclass(frozen=True)
class Reading:
    """The fits of the taught concepts' `own` names and of the `rivals`, a row for each image."""

    own: Array
    rivals: Array


@dataclass(frozen=True, eq=False)
class TaughtNames:
    """A row for each concept of an index. Those that are not `named` lack a text or examples."""

    texts: Array
    named: Array
    prototypes: Array
    sizes: Array
    rivals: Array
    no_fit: float

    @classmethod
    def of(cls, index: Index, names: Names) -> Self:
        prototypes = index.prototypes[NAMING]
        rows = np.array([names.rows.get(iri, -1) for iri in index.concepts], np.intp)
        named = (rows >= 0) & (prototypes.sizes > 0)
        texts = np.zeros_like(prototypes.means)
        texts[named] = names.vectors[rows[named]]
        return cls(
            texts, named, prototypes.means, prototypes.sizes, names.rival_vectors, names.no_fit
        )

    def fits(self, images: Array) -> Array:
        """Of each name to each image. A concept that is not named fits like "none of these"."""
        return np.where(self.named, fits(images, self.texts), self.no_fit)

    def read(self, images: Array) -> Reading:
        """The images are rows, or come `singly`."""
        return Reading(as_rows(self.fits(images)), as_rows(fits(images, self.rivals)))

    def objections(self, own: Array) -> Array:
        """How far each name's fit falls behind the best for each image, beyond what is forgiven."""
        excess = np.maximum(self._gaps(own) - self._forgiven, 0)
        return np.asarray(excess * self.named / (1 + self._forgiven / HALF_TRUSTED), np.float32)

    def misfits(self, reading: Reading, labels: Array) -> Array:
        """How much less each image is like its concept than the examples are, going by names.

        An untaught relative looks much like the examples, but the name fits it worse than it fits
        them, and rivals fit it better. A few examples say little of what is usual.
        """
        own = reading.own[np.arange(len(labels)), labels]
        known = self.sizes[labels] / (self.sizes[labels] + 1)
        usual = known * self._usual[labels] + (1 - known) * self._typical
        surprise = _surprise(reading.rivals, own) - known * self._usual_surprise[labels]
        return np.asarray(SHORTFALL * (usual - own) + SURPRISE * surprise)

    @cached_property
    def trusted(self) -> Array:
        """Which names fit their own examples, and about as well as any other name does."""
        return np.asarray(
            self.named & (self._forgiven < HALF_TRUSTED) & (self._usual > self.no_fit)
        )

    def _gaps(self, own: Array) -> Array:
        return np.asarray(own.max(axis=1, where=self.named, initial=-100, keepdims=True) - own)

    @cached_property
    def _usual(self) -> Array:
        """The fit of each name to its own prototype."""
        return np.asarray(np.vecdot(self.prototypes, self.texts) * LOGIT_SCALE + LOGIT_BIAS)

    @cached_property
    def _usual_surprise(self) -> Array:
        return _surprise(fits(self.prototypes, self.rivals), self._usual)

    @cached_property
    def _typical(self) -> float:
        return float(np.median(self._usual[self.trusted])) if self.trusted.any() else self.no_fit

    @cached_property
    def _forgiven(self) -> Array:
        gaps = [
            self._gaps(self.fits(self.prototypes[start : start + BLOCK])).diagonal(start)
            for start in range(0, len(self.texts), BLOCK)
        ]
        return np.asarray(np.maximum(np.concatenate([np.empty(0), *gaps]), 0))


def _surprise(rivals: Array, own: Array) -> Array:
    """The lead of the best rivals' fits over a name's, fading to zero as they fall behind.

    Doubling the fits lets one rival that fits well count for more than many that fit poorly.
    """
    return np.asarray(np.logaddexp(together(2 * rivals) - 2 * own, 0) / 2)
