"""The one decoder: a file's bytes become the upright sRGB pixels that a person sees."""

import io
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from sia_shared.annotation import Box, Metadata
from sia_shared.errors import BadInput


@dataclass(frozen=True)
class Picture:
    pixels: NDArray[np.uint8]
    metadata: Metadata


def decode(
    source: bytes | BinaryIO,
    *,
    page: int = 1,
    box: Box | None = None,
    max_pixels: int = 250_000_000,
    full_size: tuple[int, int] | None = None,
    side: int = 1024,
) -> Picture:
    try:
        stored = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
        image = ImageOps.exif_transpose(stored).convert("RGB")
    except OSError as error:
        raise BadInput(f"The image cannot be read: {error}") from error
    metadata = Metadata(width=image.width, height=image.height, format=stored.format or "")
    if box:
        image = image.crop((box[0], box[1], box[0] + box[2], box[1] + box[3]))
    image.thumbnail((side, side))
    return Picture(np.array(image), metadata)
