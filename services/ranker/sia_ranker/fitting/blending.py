"""Weighs descriptors, names and rarity for a facet, by the likelihood of held-out examples.

The networks see what a thing is, which suits most collections. A facet may ask something else, such
as its colour, so it leaves the usual weights on less evidence than `selection` asks for.
"""

from collections.abc import Sequence
from dataclasses import replace

from sia_ranker.fitting.folds import Fold, sampled
from sia_ranker.fitting.naming import reweighted
from sia_ranker.fitting.selection import Choice
from sia_ranker.fitting.trials import Surprise
from sia_ranker.fitting.weights import blend
from sia_ranker.index.metric import Metric

SHARES = (0.5, 0.8)
"""How far the weights go toward a proposal. The rest tells a photo from others of its colour."""
MARGIN = 1.0
"""The log likelihood that a blend must gain over the usual weights."""
RARITIES = (0.0, 0.03, 0.06, 0.1, 0.15, 0.2)
RARITY_COST = 15
"""The log likelihood that each unit of the weight of rarity must gain."""


def blended(usual: Metric, choice: Choice, folds: Sequence[Fold], *, typical: bool) -> Metric:
    """The likeliest of the usual weights and their blends with each of the choice's proposals.

    Rarity counts only if the examples are `typical` of the uploads.
    """
    if not (folds := sampled(folds)):
        return usual
    usual = replace(choice.metric, weights=usual.weights)
    blends = [blend(usual.weights, each, share) for each in choice.proposals for share in SHARES]
    used = {name for weights in (usual.weights, *blends) for name in weights}
    surprise = Surprise(folds, used, subspaces=usual.subspaces)

    def with_rarity(metric: Metric) -> Metric:
        named = reweighted(metric, surprise)

        def loss(rarity: float) -> float:
            return surprise(replace(named, rarity=rarity)) + RARITY_COST * rarity

        return replace(metric, rarity=min(RARITIES, key=loss)) if typical else metric

    def loss(metric: Metric) -> float:
        return surprise(reweighted(metric, surprise)) + MARGIN * (metric is not usual)

    usual = with_rarity(usual)
    best = min([usual, *(replace(usual, weights=each) for each in blends)], key=loss)
    return best if best is usual else with_rarity(best)
