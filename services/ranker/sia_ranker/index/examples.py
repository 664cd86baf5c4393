"""An image known to show a concept, or known not to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sia_ranker.space.distances import Array
from sia_shared.domain.vectors import Vectors


@dataclass(frozen=True)
class Example:
    """`concept` is an IRI. A negative keeps images like it from that concept.

    Examples of one picture, such as its keywords, have the same `photo`, unless that is empty.
    Those cut from one file, whatever their boxes, have the same `picture`. One is `boxed` if it
    shows only a box of that.
    """

    id: str
    concept: str
    vectors: Vectors
    file: str = ""
    negative: bool = False
    photo: str = ""
    picture: str = ""
    boxed: bool = False


def wholes(examples: Sequence[Example]) -> Array:
    """For each box, the position of its whole picture if that is an example too. Else its own."""
    whole = {each.picture: at for at, each in enumerate(examples) if not each.boxed}
    places = [whole.get(e.picture, at) if e.boxed else at for at, e in enumerate(examples)]
    return np.array(places, np.intp)
