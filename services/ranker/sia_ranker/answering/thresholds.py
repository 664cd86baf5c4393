"""The thresholds that an audit adds to a facet's own: a layer over its answers."""

import math
from dataclasses import dataclass, field

from msgspec.structs import replace

from sia_shared.domain.answer import Answer, Vote

BESIDE_FAMILIARITY, ALONE = 0.03, 0.1
"""The weight of a label's certainty in its strength. Either way, matches get about 0.3 to 0.9."""


def strength(answer: Answer, vote: Vote, several: bool) -> float:
    """How well a label should stand up to checking.

    Probability tells concepts from each other, and familiarity tells them from what was never
    taught. Only an answer by examples, of a facet of one answer, has a familiarity to go by.
    """
    certainty = -math.log(1.001 - vote.probability)
    if several or vote.avr is None:
        return ALONE * certainty
    return answer.familiarity + BESIDE_FAMILIARITY * certainty


def matches(answer: Answer) -> tuple[Vote, ...]:
    """The labels that an answer gives as a `match`."""
    return answer.present or (answer.votes[:1] if answer.verdict == "match" else ())


@dataclass(frozen=True)
class Thresholds:
    """A match must be stronger than its concept's entry in `own`, or else than `usual`."""

    usual: float = -math.inf
    own: dict[str, float] = field(default_factory=dict)

    def passes(self, concept: str, strength: float) -> bool:
        return strength > self.own.get(concept, self.usual)

    def applied(self, answer: Answer) -> Answer:
        """The answer without the matches that are too weak. If none is left, it is `unknown`."""
        given, several = matches(answer), bool(answer.present)
        kept = tuple(v for v in given if self.passes(v.concept, strength(answer, v, several)))
        if kept == given:
            return answer
        if kept:
            return replace(
                answer, concept=kept[0].concept, confidence=kept[0].probability, present=kept
            )
        return replace(
            answer, verdict="unknown", concept=None, confidence=0.0, present=(), reason="undecided"
        )
