"""A facet's names as vectors, and how well each fits an image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sia_ranker.names.shortlist import Shortlist
from sia_ranker.names.wording import Wording
from sia_ranker.space.distances import Array
from sia_shared.domain.descriptors import DESCRIPTORS, LOGIT_BIAS, LOGIT_SCALE, NAMING

SYNONYM = 0.97
"""A rival whose text has this cosine with a concept's is another name for it."""
READ_WHOLE = 2048
"""Up to so many names are all compared with an image. Of more, a shortlist is."""
NO_FIT = -7.0
"""The fit of "none of these". Photos fit their names better, and other domains' names worse."""
NO_QUALITY = -11.0
"""The same among qualities, whose names leave most of a photo unsaid and so fit it less."""


def fits(images: Array, texts: Array) -> Array:
    """SigLIP 2's log odds that each text (a column) describes each image (a row)."""
    return np.asarray(images @ texts.T * LOGIT_SCALE + LOGIT_BIAS)


def together(fits: Array) -> Array:
    """The fit of "any of these", along the last axis. Of no names at all, it is minus infinity."""
    best = fits.max(axis=-1, initial=-1e9, keepdims=True)
    with np.errstate(divide="ignore"):
        return np.asarray(best[..., 0] + np.log(np.exp(fits - best).sum(axis=-1)))


@dataclass(frozen=True, eq=False)
class Names:
    """The concepts and the rivals whose sentences have been encoded, each with a row of vectors."""

    concepts: tuple[Wording, ...]
    vectors: Array
    rivals: tuple[Wording, ...]
    rival_vectors: Array

    @classmethod
    def of(cls, wordings: Sequence[Wording], texts: Mapping[str, Array]) -> Self:
        """`texts` gives the unit vectors of sentences. One that it lacks is left out."""
        encoded = [each for each in wordings if each.sentence in texts]
        concepts = tuple(each for each in encoded if not each.lacking)
        rivals = list({each.sentence: each for each in encoded if each.lacking}.values())
        vectors, theirs = _stacked(concepts, texts), _stacked(rivals, texts).astype(np.float32)
        if rivals:
            distinct = (theirs @ vectors.T).max(axis=1, initial=0) < SYNONYM
            rivals, theirs = [rivals[at] for at in np.flatnonzero(distinct)], theirs[distinct]
        return cls(concepts, vectors, tuple(rivals), theirs)

    def fitting(self, image: Array) -> tuple[Array, Array]:
        """The rows of the concepts that may fit an image, and their fits."""
        if len(self.concepts) <= READ_WHOLE:
            return np.arange(len(self.concepts)), fits(image, self._floats)
        rows = self._shortlist(image)
        return rows, fits(image, self.vectors[rows].astype(np.float32))

    @property
    def no_fit(self) -> float:
        """The fit of "none of these"."""
        return NO_QUALITY if self.concepts and self.concepts[0].quality else NO_FIT

    @property
    def wordings(self) -> tuple[Wording, ...]:
        return (*self.concepts, *self.rivals)

    @cached_property
    def rows(self) -> dict[str, int]:
        """By IRI."""
        return {each.iri: row for row, each in enumerate(self.concepts)}

    @cached_property
    def general(self) -> Array:
        return np.array([each.general for each in self.concepts], bool)

    @cached_property
    def _floats(self) -> Array:
        return self.vectors.astype(np.float32)

    @cached_property
    def _shortlist(self) -> Shortlist:
        return Shortlist.of(self.vectors)


def _stacked(chosen: Sequence[Wording], texts: Mapping[str, Array]) -> Array:
    rows = np.array([texts[each.sentence] for each in chosen], np.float16)
    return rows.reshape(-1, DESCRIPTORS[NAMING].length)


NO_NAMES = Names.of((), {})
