"""Explaining away: a photo of a cow fits "horse" too, but only as far as the two are alike."""

from collections.abc import Sequence

import numpy as np

from sia_ranker.answering.hierarchy import Hierarchy
from sia_ranker.space.distances import Array


def explained(scores: Array, directions: Array, apart: Array) -> Array:
    """For each concept, the most of its score that any one other concept accounts for.

    `scores` are an image's components along the concepts' unit `directions`. `apart` says for each
    pair how far the second may account for the first, from 0 to 1.
    """
    alike = np.maximum(directions @ directions.T, 0)
    return np.asarray((alike * apart * np.maximum(scores, 0)).max(axis=1, initial=0))


def unrelated(iris: Sequence[str], hierarchy: Hierarchy) -> Array:
    """For each pair of concepts, whether they differ and neither is above the other."""
    place = {iri: at for at, iri in enumerate(iris)}
    related = np.eye(len(iris), dtype=bool)
    for at, iri in enumerate(iris):
        related[at, [place[up] for up in hierarchy.ancestors(iri) if up in place]] = True
    return np.asarray(~(related | related.T))
