"""Chooses which names to trust, and how much each descriptor counts."""

from collections.abc import Sequence

import numpy as np

from sia_ranker.fitting.folds import spread
from sia_ranker.fitting.naming import PRESUMPTION
from sia_ranker.fitting.selection import usual_weights, with_factors
from sia_ranker.fitting.weights import in_proportion
from sia_ranker.index.examples import Example
from sia_ranker.index.metric import Weights
from sia_ranker.several.evidence import Witnesses
from sia_ranker.several.scale import Cases, Prior, Scale
from sia_ranker.several.trials import Trials
from sia_ranker.several.weighing import COSINE, WITH_NAME, WITHOUT_NAME, columns
from sia_ranker.space.distances import Array
from sia_ranker.space.features import features, plain
from sia_shared.domain.descriptors import NAMING
from sia_shared.wire.reports import Tuning

MEANINGFUL = -4.0
"""A name is trusted if it has these log odds on its own examples. An unrelated one has about -7."""
SAMPLE, COMPETITORS = 16, 8
EXPLAINED = 0.6
"""While descriptors are compared, so much of what other concepts explain is taken off a cosine."""
EARNED = 3.0
"""The log likelihood that each further descriptor must add, which luck seldom does."""


def distrusted_names(witnesses: Witnesses, photos: Sequence[Example]) -> frozenset[str]:
    """The concepts whose names do not describe their examples, as codes and people's names do not.

    One or two examples say little, so each name is also judged by how the facet's others fare.
    """
    namer, taught, odds = witnesses.namer, witnesses.taught, {}
    if namer is None:
        return frozenset()
    for iri in sorted(taught.labels.keys() & namer.names.rows.keys()):
        own = taught.photos_of(taught.labels[iri])
        images = [photos[at].vectors for at in own[spread(len(own), SAMPLE)]]
        mean = features(NAMING, plain(NAMING, images)).mean(axis=0)
        iris = [iri, *sorted(set(namer.likeliest(mean, COMPETITORS)) - {iri})]
        odds[iri] = float(namer.odds(mean, iris, witnesses.apart(iris))[0]), len(images)
    presumed = min(len(namer.names.concepts) - len(odds), PRESUMPTION)
    usual = sum(min(each, 0) for each, _ in odds.values()) / max(len(odds) + presumed, 1)
    return frozenset(
        iri for iri, (own, size) in odds.items() if own * size + usual < MEANINGFUL * (size + 1)
    )


def descriptor_weights(trials: Trials, common: Array, trusted: Array, tuning: Tuning) -> Weights:
    """One for each descriptor that is not silenced: those under which the trials are likeliest.

    They start out equal among the learned descriptors. The others must earn a place.
    """
    names, usual = tuning.audible, usual_weights(tuning.audible)
    prior = WITH_NAME if trusted.any() else WITHOUT_NAME
    rest = columns(trials, common, dict.fromkeys(names, 0.0))[:, :COSINE]
    rest[~trusted, -1] = 0
    evidence = trials.cosines - EXPLAINED * trials.explained

    def fitted(chosen: Sequence[str]) -> tuple[Weights, float]:
        start = [prior.weights[COSINE] * usual.get(name, 0) for name in chosen]
        spreads = np.full(len(chosen), prior.spreads[COSINE] / 2)
        own = Prior(np.r_[prior.weights[:COSINE], start], np.r_[prior.spreads[:COSINE], spreads])
        rows = np.hstack([rest, evidence[:, [names.index(name) for name in chosen]]])
        scale = Scale.fitted(own, Cases(rows, trials.labels, trials.said))
        found = zip(chosen, scale.weights[COSINE:].round(3).tolist(), strict=True)
        return in_proportion({name: w for name, w in found if w > 0} or usual), scale.surprise

    weights, surprise = fitted([*usual])
    if len(names) > len(usual):
        wider, less = fitted(names)
        if surprise - less > EARNED * max(len(wider.keys() - usual.keys()), 1):
            weights = wider
    weights = with_factors(weights, names, tuning)
    return {name: weights.get(name, 0.0) for name in names}
