"""How far the held-out photos show that the keyword lists are incomplete.

Incomplete lists show as a ceiling: however strong the evidence, only so many cases are listed.
Weak evidence has a ceiling too, so the lists are taken to be as complete as the trials allow.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from sia_ranker.several.scale import LISTED, Cases, Prior, Scale
from sia_ranker.space.distances import Array

LOWEST, STEP = 0.3, 0.05
ANY_STRENGTH = Prior(np.array([0.0, 1.0]), np.array([5.0, 2.0]))
"""So loose that complete lists and weaker evidence get a fair hearing."""
LUCK = 1.0
"""The log likelihood by which the true completeness often trails the likeliest."""
FALSE_GAIN, FALSE_GAIN_EACH = 4.0, 0.025
"""What a ceiling may gain on complete lists if the evidence finds no keyword: in all, and for
each keyword. The more of them it finds, the less."""


def shown_completeness(chances: Array, said: Array, lengths: Sequence[int]) -> float:
    """The highest completeness that explains the trials about as well as any does.

    `chances` are cross-validated, and `lengths` count each held-out photo's keywords.
    """
    odds = logit(chances.clip(1e-9, 1 - 1e-9))
    cases = Cases(np.column_stack([np.ones(len(odds)), odds]), np.zeros(len(odds), int), said)
    shares = np.arange(1, _lowest(lengths) - 1e-9, -STEP)
    best = Scale.fitted(ANY_STRENGTH, cases)
    surprises = [best.surprise]
    for share in shares[1:].tolist():
        if (scale := Scale.fitted(ANY_STRENGTH, cases, share)).surprise >= best.surprise:
            break
        surprises.append((best := scale).surprise)
    missed = 1 - best(cases.columns, cases.labels)[said == LISTED]
    doubt = LUCK + missed.sum() * (FALSE_GAIN / max(len(missed), 1) + FALSE_GAIN_EACH)
    return float(np.interp(best.surprise + doubt, surprises[::-1], shares[: len(surprises)][::-1]))


def _lowest(lengths: Sequence[int]) -> float:
    """The least completeness that lists of these lengths can have.

    A photo that lacks one keyword is an example because it has another. If such photos were
    common, some would have both. So lists of one keyword each show nothing missing.
    """
    listed, in_company = sum(lengths), sum(each for each in lengths if each > 1)
    return listed / (listed + in_company * (1 / LOWEST - 1)) if listed else 1
