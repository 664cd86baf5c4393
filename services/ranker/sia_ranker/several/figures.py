"""Scores a concept's probabilities against the truth."""

import numpy as np

from sia_ranker.space.distances import Array


def average_precision(scores: Array, truth: Array, present: int | None = None) -> float:
    """The mean precision at each photo that shows the concept, from the highest score down.

    Photos with the same score count together. `present` is how many photos show the concept, if
    some of them have no score: those count as never found.
    """
    order = np.argsort(-scores, kind="stable")
    hits, falling = np.asarray(truth, bool)[order], -scores[order]
    reached = np.searchsorted(falling, falling[hits], side="right")
    return float((hits.cumsum()[reached - 1] / reached).sum() / max(present or hits.sum(), 1))
