"""The ranker's decision about one image or region, as it travels and is stored."""

from msgspec import Struct

from sia_shared.domain.annotation import Verdict


class Vote(Struct, frozen=True, array_like=True):
    concept: str
    probability: float
    avr: float


class Neighbour(Struct, frozen=True, array_like=True):
    example: str
    concept: str
    rank: int
    distance: float


class Answer(Struct, frozen=True):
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
