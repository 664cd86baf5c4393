"""Small JPEGs for showing and keeping. They are made from pixels, so they carry no metadata."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def jpeg(pixels: NDArray[np.uint8], side: int) -> bytes:
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((side, side))
    image.save(file, "JPEG", quality=90)
    return file.getvalue()
