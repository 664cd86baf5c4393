"""From pixels to the descriptors that are asked for."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from sia_extractor import classic, learned
from sia_shared.domain.descriptors import CLASSIC, SUBJECT
from sia_shared.domain.vectors import Vectors


def describe(
    pixels: NDArray[np.uint8], names: Collection[str], *, example: bool = False, boxed: bool = False
) -> Vectors:
    """`example` and `boxed` choose the views that the networks are shown."""
    vectors = classic.describe(pixels) if set(names) & set(CLASSIC) else {}
    if set(names) & set(SUBJECT):
        vectors |= classic.describe_subject(pixels)
    for name in models(names):
        vectors[name] = learned.describe(pixels, name, example=example, boxed=boxed)
    return vectors


def models(names: Collection[str]) -> list[str]:
    return [name for name in names if name not in CLASSIC and name not in SUBJECT]
