"""An image known to show a concept, or known not to."""

from dataclasses import dataclass

from sia_shared.domain.vectors import Vectors


@dataclass(frozen=True)
class Example:
    """`concept` is an IRI. A negative keeps images like it from that concept.

    Examples of one picture, such as its keywords, have the same `photo`, unless that is empty.
    Those cut from one file, whatever their boxes, have the same `picture`.
    """

    id: str
    concept: str
    vectors: Vectors
    file: str = ""
    negative: bool = False
    photo: str = ""
    picture: str = ""
