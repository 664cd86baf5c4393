"""What a network makes of an image: a descriptor, or a vector for each patch."""

import numpy as np
from numpy.typing import NDArray

from sia_extractor.learned import own
from sia_extractor.learned.networks import NETWORKS
from sia_extractor.learned.store import session
from sia_shared.domain.descriptors import is_own


def describe(
    pixels: NDArray[np.uint8], name: str, *, example: bool = False, boxed: bool = False
) -> NDArray[np.float16]:
    """A learned descriptor: a unit row a view. An example's first row is the query's.

    `boxed` pixels were cut to their subject already, so none of them is cropped away.
    """
    if is_own(name):
        return own.model(name).describe(pixels, boxed=boxed)
    network = NETWORKS[name]
    first, *others = network.views
    views = [first.of_box() if boxed else first, *(others if example else ())]
    rows = [session(name).run(**view.shown(pixels, network.patch)) for view in views]
    return np.array(rows, np.float16)


def patches(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Rows x columns of unit vectors that cover the image. Patches of one thing are alike."""
    network = NETWORKS["regions"]
    shown = network.views[0].shown(pixels, network.patch)
    rows, columns = (side // network.patch for side in shown["pixels"].shape[:2])
    return session("regions").run(**shown)[1:].reshape(rows, columns, -1)
