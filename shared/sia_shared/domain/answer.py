"""The ranker's decision about one facet of an image or region, as it travels and is stored."""

from msgspec import Struct

from sia_shared.domain.annotation import Reason, Rival, Verdict


class Vote(Struct, frozen=True, array_like=True):
    """`avr` is None for a concept that has only a name."""

    concept: str
    probability: float
    avr: float | None


class Neighbour(Struct, frozen=True, array_like=True):
    example: str
    concept: str
    rank: int
    distance: float


class Answer(Struct, frozen=True, omit_defaults=True):
    """Concepts are IRIs. `votes` holds the best five, whatever the verdict."""

    verdict: Verdict
    concept: str | None
    confidence: float
    votes: tuple[Vote, ...]
    neighbours: tuple[Neighbour, ...]
    shares: dict[str, float]
    priority: float
    """How much a person's label would teach. The review queue puts the highest first."""
    familiarity: float
    """How like the examples the image is. Discovery looks among the lowest."""
    reason: Reason = "unfamiliar"
    """Why it is `unknown`, if it is."""
    rival: Rival | None = None
    present: tuple[Vote, ...] = ()
    """In a facet of several, every label that is given. The first, the likeliest, is `concept`."""
