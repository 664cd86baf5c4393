"""Small JPEGs for showing and keeping. They are made from pixels, so they carry no metadata."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sia_extractor import resize


def jpeg(pixels: NDArray[np.uint8], side: int) -> bytes:
    """At most `side` on the long side. Colour keeps its resolution, to be described again."""
    file = io.BytesIO()
    Image.fromarray(resize.fit(pixels, side)).save(file, "JPEG", quality=90, subsampling="4:4:4")
    return file.getvalue()
