"""What the names of concepts say of an image that may show any number of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sia_ranker.fitting.folds import spread
from sia_ranker.names import wording
from sia_ranker.names.table import SYNONYM, Names, fits
from sia_ranker.names.wording import TYPE_OF, Wording, sentence
from sia_ranker.several.explaining import explained
from sia_ranker.space.distances import Array, unit
from sia_ranker.space.features import BLOCK
from sia_shared.domain.descriptors import LOGIT_SCALE
from sia_shared.domain.taxonomy import Taxonomy

EVERYDAY = (
    *("street:road", "forest:woodland", "kitchen:room", "beach:shore", "office:room"),
    *("mountain:landform", "shop:building", "garden:land", "bridge:structure", "river:stream"),
    *("church:building", "factory:plant", "stage:platform", "field:land", "cloud:weather"),
    *("wall:structure", "book:publication", "hammer:tool", "shoe:footwear", "lamp:furniture"),
    *("clock:instrument", "cake:food", "flower:plant", "fish:animal", "insect:animal"),
    *("lion:animal", "toy:plaything", "ball:equipment", "guitar:instrument", "map:document"),
    *("coin:money", "box:container", "flag:emblem", "statue:sculpture", "painting:art"),
    *("machine:device", "stone:rock", "candle:lamp", "crowd:gathering", "wedding:ceremony"),
    *("race:contest", "meeting:gathering", "storm:weather", "sign:notice", "hand:body_part"),
    *("coat:clothing", "vegetable:food", "tractor:vehicle"),
)
"""Things and their kinds. The mean of their texts stands for "anything", which a name must beat."""
BACKGROUND = "urn:sia:everyday:"
USUAL_LENGTH = 0.4
"""How far a text usually is from that mean. All are brought to it, so that no name is louder."""
BIAS, FIT, EXPLAINED, SHARED = -2.0, 0.18, 0.95, 0.8
"""A concept's log odds are the bias and its name's lift, plus so much of the name's plain fit,
less so much of the lift that another name explains, and so much of the other names' mean lift."""
PADDING = 8
"""That mean counts so many more names with no lift, since a few may well all be present."""
VAGUE = 1.0
"""Taken off for a general concept: a name such as "human interest" fits every photo a little."""
FEW_NAMES, CROWDING, RUNNERS_UP = 20, 0.3, 0.3
"""Among more names, more fit by chance. Odds fall by the first power of their number, and by up to
the second as well for a name that is behind the best."""
CLOSE, HANDICAP = 0.4, 1.0
"""A rival that is so alike a name takes its lead, less the handicap, off that name's log odds."""


def wordings(taxonomy: Taxonomy) -> list[Wording]:
    """Those of the concepts and their rivals, then everyday ones in the same forms."""
    own = [_phrased(each) for each in wording.wordings(taxonomy)]
    everyday = [
        _phrased(Wording(BACKGROUND + word, word, sentence(word, kind if typed else ""), None))
        for typed in sorted({_is_typed(each) for each in own})
        for word, kind in (each.split(":") for each in EVERYDAY)
    ]
    return [*own, *everyday]


def _is_typed(name: Wording) -> bool:
    return TYPE_OF in name.sentence


def _phrased(name: Wording) -> Wording:
    """A bare name finds small things better within a phrase."""
    return name if _is_typed(name) else replace(name, sentence=f"a photo of a {name.sentence}.")


@dataclass(frozen=True, eq=False)
class Namer:
    names: Names

    def likeliest(self, image: Array, count: int) -> list[str]:
        """So many concepts whose names fit an image best."""
        rows, found = self.names.fitting(image)
        best = rows[np.argsort(-found, kind="stable")[:count]]
        return [self.names.concepts[row].iri for row in best.tolist()]

    def odds(self, image: Array, iris: Sequence[str], apart: Array) -> Array:
        """The log odds that each concept is present, by its name alone. NaN if it has none."""
        rows = np.array([self.names.rows.get(iri, -1) for iri in iris], np.intp)
        named, odds = rows >= 0, np.full(len(iris), np.nan)
        rows = rows[named]
        texts = self.names.vectors[rows].astype(np.float32)
        directions = self._directions(rows)
        lifts = _lifts(image, directions)
        distinct = apart[np.ix_(named, named)] * (texts @ texts.T < SYNONYM)
        leads = np.maximum(_lifts(image, self.rivals) - lifts[:, None] - HANDICAP, 0)
        outdone = (leads * (directions @ self.rivals.T > CLOSE)).max(axis=1, initial=0)
        crowd = np.log(max(len(self.names.concepts) / FEW_NAMES, 1))
        luck = CROWDING * crowd + np.minimum(lifts.max(initial=0) - lifts, RUNNERS_UP * crowd)
        others = (_lifts(image, self._total) - lifts) / (len(self.names.concepts) + PADDING)
        alike = EXPLAINED * explained(lifts, directions, distinct) + SHARED * others
        prior = BIAS - VAGUE * self.names.general[rows]
        odds[named] = prior + FIT * fits(image, texts) + lifts - alike - outdone - luck
        return odds

    @cached_property
    def rivals(self) -> Array:
        """The directions of the concepts' relatives from WordNet."""
        forms = _forms(self.names.rivals)
        return unit(self.names.rival_vectors - self._anything[forms])[~self._everyday]

    def _directions(self, rows: Array) -> Array:
        return unit(self.names.vectors[rows] - self._anything[self._forms[rows]])

    @cached_property
    def _total(self) -> Array:
        """The sum of all the names' directions."""
        count = len(self.names.concepts)
        return np.asarray(count * self._directions(spread(count, BLOCK)).mean(axis=0))

    @cached_property
    def _forms(self) -> Array:
        return _forms(self.names.concepts)

    @cached_property
    def _everyday(self) -> Array:
        return np.array([each.iri.startswith(BACKGROUND) for each in self.names.rivals], bool)

    @cached_property
    def _anything(self) -> Array:
        """The mean everyday text in each form, since sentences of one form are alike.

        `Names` drops those that the vocabulary has too, so its own mean stands in for them.
        """
        own, forms = self.names.vectors, _forms(self.names.rivals)
        mean = own[:: len(own) // BLOCK + 1].mean(axis=0, dtype=np.float32)
        texts = (self.names.rival_vectors[self._everyday & (forms == form)] for form in (0, 1))
        return np.array([mean + (each - mean).sum(axis=0) / len(EVERYDAY) for each in texts])


def _forms(names: Sequence[Wording]) -> Array:
    return np.array([_is_typed(each) for each in names], np.intp)


def _lifts(image: Array, directions: Array) -> Array:
    """How much better than "anything" each name fits."""
    return np.asarray(directions @ image * (LOGIT_SCALE * USUAL_LENGTH))
